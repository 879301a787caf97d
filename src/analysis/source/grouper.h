// Groups the rows of a `top` by line into functions, while an Annotation is built. It is private to
// this folder. The owner calls grouper_free, even if grouper_open failed.
#ifndef TRACED_ANALYSIS_SOURCE_GROUPER_H
#define TRACED_ANALYSIS_SOURCE_GROUPER_H

#include "analysis/source/annotation.h"

// All the items, each a line, that belong to one function.
typedef struct {
  ItemId first_item;
  uint32_t open;   // how many of its frames enclose the node that is being visited
  uint32_t place;  // in the Annotation's functions, from 1; 0 if it is not listed
  bool name_matches;
  bool file_matches;
  bool has_lines;
  Amount self;
  Amount total;
  Amount count;  // of slices
} Group;

typedef struct {
  Annotation *annotation;
  const Items *items;
  Interner keys;         // of the groups
  Buffer groups;         // Group, after an unused one
  Buffer group_of_item;  // an id array
  Buffer key;
  Error *error;
} Grouper;

// The annotation must have its `top`.
bool grouper_open(Grouper *grouper, Annotation *annotation, Error *error);

static inline Group *group_at(const Grouper *grouper, uint32_t id) {
  return BUFFER_ITEMS(Group, &grouper->groups) + id;
}

// Both return the unused group if there is none.

static inline Group *group_of(const Grouper *grouper, ItemId item) {
  return group_at(grouper, id_array_get(&grouper->group_of_item, item));
}

Group *find_group(Grouper *grouper, Frame function);

// The group's function, without any location in its name.
Frame group_frame(const Grouper *grouper, const Group *group);

// Returns the file's id in the annotation's texts, or 0 for no file.
uint32_t grouper_add_file(Grouper *grouper, Text file);

// Adds to the annotation's lines, which the caller checks. The group must be listed.
void grouper_add_line(Grouper *grouper, const Group *group, Text file, int64_t line, Tally cost);

void grouper_free(Grouper *grouper);

#endif

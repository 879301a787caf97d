// Regroups filtered stacks as pprof has them. A location is a function's line together with the
// lines that are inlined into it, and a path is a stack of locations. The owner sets the first
// three members, zeroes the rest, and calls paths_free.
#ifndef TRACED_EXPORT_PPROF_PATHS_H
#define TRACED_EXPORT_PPROF_PATHS_H

#include "analysis/filter.h"

typedef uint32_t LocationId;  // from 1
typedef uint32_t PathId;      // 0 is the empty path

#define NO_PATH UINT32_MAX

enum { LOCATIONS_IN_GROUP = 256 };

typedef struct {
  LocationId outer;  // what `item` is inlined into, or 0
  ItemId item;
} Location;

typedef struct {
  CallTree *tree;  // borrowed
  bool is_inverted;
  // Shortens very deep paths: each LOCATIONS_IN_GROUP callers become one location, as if inlined.
  bool groups_callers;
  PairTable locations;
  PairTable paths;  // pairs of parent and location
  Buffer extents;   // by path
  Buffer is_used;   // bool, by location
  Buffer items;     // ItemId: the frames of the group being made, leaf first

  // The path that was encoded last. The next one reuses the part that they share.
  Buffer encoded;
  Buffer prefixes;  // PathId, by depth
} Paths;

// Fills `by_node` with a PathId for each node of the tree. No frame counts as inlined.
bool paths_of_nodes(Paths *paths, Buffer *by_node, Error *error);

// Fills `by_stack` with a PathId for each stored stack, or NO_PATH if the filters drop it.
bool paths_of_stacks(Paths *paths, const Scope *scope, Buffer *by_stack, Error *error);

// Returns the packed location ids of a path, valid until the next call, and marks the locations as
// used. No path may be added after the first call.
Text paths_encode(Paths *paths, PathId path, Error *error);

static inline Location paths_location(const Paths *paths, LocationId id) {
  Pair pair = pair_table_get(&paths->locations, id);
  return (Location){pair.first, pair.second};
}

static inline bool paths_use_location(const Paths *paths, LocationId id) {
  return id < paths->is_used.size && BUFFER_ITEMS(bool, &paths->is_used)[id];
}

void paths_free(Paths *paths);

#endif

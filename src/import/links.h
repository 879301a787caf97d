// Follows the links of an archive to members that have been converted, since a stream cannot go
// back to read them again. A zeroed Links is empty, and its owner calls links_free.
#ifndef TRACED_IMPORT_LINKS_H
#define TRACED_IMPORT_LINKS_H

#include "base/interner.h"

typedef struct {
  Interner paths;  // each with its NUL
  Buffer members;  // by path id
  Buffer links;    // uint32_t: the path id of each link
} Links;

// `path` and `target` start at the archive's root. `part` is the member's number, and `file` its
// number in the archive's Bundle.
bool links_add_file(Links *links, const char *path, size_t part, Error *error);
bool links_add_companion(Links *links, const char *path, size_t file, Error *error);
bool links_add_link(Links *links, const char *path, const char *target, Error *error);

typedef struct {
  const char *path;
  const char *target;
  bool has_part;  // it leads to a file that was added
  bool has_companion;
  size_t part;  // or the file of a companion
} Link;

static inline size_t links_count(const Links *links) {
  return BUFFER_COUNT(uint32_t, &links->links);
}

// The result points into `links`.
Link links_follow(const Links *links, size_t index);

void links_free(Links *links);

#endif

// The members of an archive that wait for its end, because their binaries may come after them. A
// stream cannot go back, so each is copied to a file. A zeroed Deferred is empty, and its owner
// calls deferred_free, which removes the files.
#ifndef TRACED_IMPORT_DEFERRED_H
#define TRACED_IMPORT_DEFERRED_H

#include "base/warnings.h"
#include "input/stream.h"

typedef struct {
  Buffer members;
  Buffer strings;
} Deferred;

typedef struct {
  const char *name;
  const char *path;              // of the copy
  size_t index;                  // among the archive's parts
  const WarningTally *warnings;  // by kind, from decompressing it
} DeferredMember;

// Writes the rest of `content` to the member's path. It copies what `member` points to.
bool deferred_add(Deferred *deferred, DeferredMember member, Window *content, Error *error);

size_t deferred_count(const Deferred *deferred);

// The result points into `deferred`.
DeferredMember deferred_member(const Deferred *deferred, size_t position);

void deferred_free(Deferred *deferred);

#endif

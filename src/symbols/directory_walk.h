// Walks the files under a directory of symbols.
#ifndef TRACED_SYMBOLS_DIRECTORY_WALK_H
#define TRACED_SYMBOLS_DIRECTORY_WALK_H

#include <sys/stat.h>

#include "base/error.h"

typedef bool (*FileVisitor)(void *context, const char *path, const struct stat *status,
                            Error *error);

// Visits each regular file, hidden ones too, in the order of their names, and stops at the first
// failure. It skips what it cannot read, and links to directories. A link to a file is followed if
// it leads under --symbols, and by a command wherever it leads.
bool directory_walk(const char *directory, FileVisitor visit, void *context, Error *error);

#endif

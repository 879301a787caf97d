// Reads source files from disk: those under the directories of --code-path, and single paths. It
// opens only regular files, so that no FIFO or device can hold it up.
#ifndef TRACED_ANALYSIS_SOURCE_CODE_PATH_H
#define TRACED_ANALYSIS_SOURCE_CODE_PATH_H

#include "base/interner.h"
#include "base/progress.h"

// `path` is absolute, and its first `root_size` bytes are the directory that it was found under.
// `target` is where it leads, without links.
typedef bool (*CodeFileVisitor)(void *context, Text path, size_t root_size, const char *target,
                                Error *error);

// Visits the files under `directories` (const char *) whose base name is among `names`. The names
// are only compared with what the directories list, and never become paths. A link counts only if
// it leads to a file under one of the directories.
bool code_path_visit(const Buffer *directories, const Interner *names, Progress *progress,
                     CodeFileVisitor visit, void *context, Error *error);

// Replaces `text` with the contents of a file. `path` must not end in a link. Returns false without
// an error if it is no regular file, cannot be read, or is larger than --max-string-size.
bool code_file_read(const char *path, Buffer *text, Error *error);

#endif

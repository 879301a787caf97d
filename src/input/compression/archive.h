// Streams the members of a zip or tar archive, one after another. A file compressed with xz or
// bzip2 counts as an archive with one member. Damage is recorded as a warning, and ends the member
// or the archive. The owner calls archive_close.
#ifndef TRACED_INPUT_COMPRESSION_ARCHIVE_H
#define TRACED_INPUT_COMPRESSION_ARCHIVE_H

#include "base/warnings.h"
#include "input/compression/unpacked_size.h"

typedef struct Archive Archive;

// How deep archives may be nested in each other.
enum { MAX_ARCHIVE_DEPTH = 4 };

bool is_archive(Text head);

// Borrows its arguments. Unpacked bytes are added to `size`, including those of skipped members.
Archive *archive_open(Window *packed, UnpackedSize *size, Warnings *warnings, Error *error);

// Returns the next member that is not a hidden file, or NULL at the end and on failure. The caller
// closes it before asking for another. `name` is valid until then, and is NULL for xz and bzip2.
Stream *archive_next(Archive *archive, const char **name, Error *error);

// If the current member is a hard or symbolic link, which has no bytes, returns its target's path
// from the archive's root. Otherwise returns NULL.
const char *archive_link_target(const Archive *archive);

// Accepts NULL.
void archive_close(Archive *archive);

#endif

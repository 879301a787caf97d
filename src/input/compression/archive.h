// The files in a zip or tar archive, one after another, as they stream by. A file packed with xz or
// bzip2 is an archive of one. Damage is recorded as a warning, and ends the file or the archive.
// The owner calls archive_close.
#ifndef TRACED_INPUT_COMPRESSION_ARCHIVE_H
#define TRACED_INPUT_COMPRESSION_ARCHIVE_H

#include "base/warnings.h"
#include "input/compression/unpacked_size.h"

typedef struct Archive Archive;

bool is_archive(Text head);

// Borrows all three. What it unpacks adds to `size`, also if that is only to skip it.
Archive *archive_open(Window *packed, UnpackedSize *size, Warnings *warnings, Error *error);

// The next file that is not hidden, or NULL at the end and on failure. The caller closes it before
// asking again. `name` lasts as long, and is NULL for the file of an xz or bzip2 stream.
Stream *archive_next(Archive *archive, const char **name, Error *error);

// Accepts NULL.
void archive_close(Archive *archive);

#endif

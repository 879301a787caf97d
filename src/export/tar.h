// Writes a tar archive of plain files to an Output. Nothing here owns memory.
#ifndef TRACED_EXPORT_TAR_H
#define TRACED_EXPORT_TAR_H

#include "export/output.h"

// Copies the first `size` bytes of `fd`. `name` must be shorter than 100 bytes.
bool tar_add_file(Output *output, const char *name, int fd, int64_t size, Error *error);

bool tar_finish(Output *output, Error *error);

#endif

// The target of -o: standard output, a device or pipe, a directory, or a file that appears only
// once it is complete. The owner calls destination_close, even if destination_open failed.
#ifndef TRACED_CLI_DESTINATION_H
#define TRACED_CLI_DESTINATION_H

#include "base/files.h"
#include "export/output.h"

typedef struct {
  Output output;
  int fd;
  Path path;
  Path temporary;         // renamed to `path` when complete; empty if there is no such file
  const char *directory;  // if not NULL, the files go there and nothing to `output`
  bool has_made_directory;
} Destination;

// `path` is NULL or "-" for standard output. If it ends in .gz, the output is compressed.
bool destination_open(Destination *destination, const char *path, Error *error);

// For several files. `path` is borrowed, and is made a directory unless an archive can go there:
// it is standard output, a device or a pipe, or it ends in .tar or .tar.gz.
bool destination_open_for_files(Destination *destination, const char *path, Error *error);

// Renames the temporary file, if any, to its final name. Call it once the output is finished.
bool destination_commit(Destination *destination, Error *error);

// output_finish, and then destination_commit.
bool destination_finish(Destination *destination, Error *error);

void destination_close(Destination *destination);

#endif

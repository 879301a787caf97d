// Where -o leads: standard output, a device or pipe, or a file that appears only once it is whole.
// The owner calls destination_close, also after destination_open failed.
#ifndef TRACED_CLI_DESTINATION_H
#define TRACED_CLI_DESTINATION_H

#include "base/files.h"
#include "export/output.h"

typedef struct {
  Output output;
  int fd;
  Path path;
  Path unfinished;  // empty unless there is such a file
} Destination;

// `path` is NULL or "-" for standard output. One that ends in .gz is compressed.
bool destination_open(Destination *destination, const char *path, Error *error);

// After the output has been finished.
bool destination_keep(Destination *destination, Error *error);

void destination_close(Destination *destination);

#endif

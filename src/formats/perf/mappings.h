// The mappings of a `perf script` file, which tell what the address of a frame means. In a call
// graph perf prints an offset in the file, and elsewhere the address at run time. Only the lines of
// `--show-mmap-events` turn that into an offset, and give build ids:
//
//     PERF_RECORD_MMAP2 7/7: [0x558b16a55000(0x1000) @ 0x1000 <7074cc7a8e>]: r-xp /usr/bin/app
//
// A zeroed PerfMappings is empty, and its owner calls perf_mappings_free.
#ifndef TRACED_FORMATS_PERF_MAPPINGS_H
#define TRACED_FORMATS_PERF_MAPPINGS_H

#include "base/interner.h"
#include "store/tracefile/frame.h"

typedef struct {
  Interner texts;
  Interner files;
  Buffer ranges;  // the latest few of each of `files`
} PerfMappings;

// Returns false if the line is no mapping, and on failure.
bool perf_mappings_add(PerfMappings *mappings, Text line, Error *error);

// Sets the frame's address and mapping from the printed `address`, and its `module`. `pid` is that
// of the record, or else its tid. The build id is valid until the next perf_mappings_add.
void perf_mappings_locate(const PerfMappings *mappings, Text address, bool is_in_call_graph,
                          int64_t pid, Frame *frame);

void perf_mappings_free(PerfMappings *mappings);

#endif

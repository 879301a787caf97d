// What a recording says about itself. A file has this in its "feature" sections, and a pipe in
// records. What describes the machine and the command is stored as metadata, under the names that
// `perf script --header` prints. Zero a PerfHeader and set `reading`, which it borrows. The owner
// calls header_free.
#ifndef TRACED_FORMATS_PERF_DATA_HEADER_H
#define TRACED_FORMATS_PERF_DATA_HEADER_H

#include "formats/perf_data/attributes.h"
#include "formats/perf_data/tracepoints.h"
#include "formats/reader.h"

typedef enum {
  FEATURE_TRACING_DATA = 1,
  FEATURE_BUILD_ID = 2,
  FEATURE_HOSTNAME = 3,
  FEATURE_OSRELEASE = 4,
  FEATURE_VERSION = 5,
  FEATURE_ARCH = 6,
  FEATURE_NRCPUS = 7,
  FEATURE_CPUDESC = 8,
  FEATURE_CPUID = 9,
  FEATURE_TOTAL_MEM = 10,
  FEATURE_CMDLINE = 11,
  FEATURE_EVENT_DESC = 12,
  FEATURE_DIR_FORMAT = 24,
  FEATURE_CLOCK_DATA = 29,
  FEATURE_COUNT = 256,
} Feature;

#define KERNEL_PATH TEXT("[kernel.kallsyms]")

// As `uname` gives it, or empty if unknown.
typedef struct {
  char text[65];
} UnamePart;

typedef struct {
  const Reading *reading;
  Attributes attributes;
  Tracepoints tracepoints;
  Interner paths;    // of the files that have a build id
  Buffer build_ids;  // BuildId, in the order of `paths`
  BuildId kernel_build_id;
  UnamePart hostname;
  UnamePart release;
  UnamePart arch;
  Buffer scratch;
} PerfHeader;

// A record has room for 20 bytes of a build id, whatever size it states.
BuildId recorded_build_id(const char *bytes, uint8_t size);

// Ignores the features that are not listed above.
void header_read_feature(PerfHeader *header, uint64_t feature, Text bytes);

// Ignores a record that is no part of the header.
void header_read_record(PerfHeader *header, Record record);

// Returns an empty id if the recording has none for this file.
BuildId header_build_id(const PerfHeader *header, Text path);

void header_free(PerfHeader *header);

#endif

// One record of a perf.data file. It borrows its bytes.
#ifndef TRACED_FORMATS_PERF_DATA_RECORD_H
#define TRACED_FORMATS_PERF_DATA_RECORD_H

#include <linux/perf_event.h>

#include "formats/perf_data/fields.h"

// The types of record that perf itself writes, and those of kernels newer than our headers.
enum {
  RECORD_CALLCHAIN_DEFERRED = 22,
  RECORD_FIRST_OF_PERF = 64,
  RECORD_ATTR = 64,
  RECORD_TRACING_DATA = 66,
  RECORD_BUILD_ID = 67,
  RECORD_AUXTRACE = 71,
  RECORD_STAT = 76,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED2 = 83,
};

enum { RECORD_HEADER_SIZE = 8 };

typedef struct {
  Text bytes;      // with the header, so at least RECORD_HEADER_SIZE
  int64_t offset;  // in the file; of the compressed record, if it came from one
} Record;

// The size that the header at `start` states for its record.
static inline size_t stated_record_size(const char *start) { return load_le16(start + 6); }

static inline uint32_t record_type(Record record) { return load_le32(record.bytes.data); }
static inline uint32_t record_misc(Record record) { return load_le16(record.bytes.data + 4); }

// One of PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER and so on.
static inline uint32_t record_cpu_mode(Record record) {
  return record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline Fields record_fields(Record record) {
  return fields_of(text_after(record.bytes, RECORD_HEADER_SIZE));
}

#endif

// Writes perf.data for tests. All that it returns lives until the test ends.
#ifndef TRACED_TESTS_UNIT_SUPPORT_PERF_RECORDING_H
#define TRACED_TESTS_UNIT_SUPPORT_PERF_RECORDING_H

#include <linux/perf_event.h>

#include "support/readers.h"

// The bytes of some 64-bit words.
#define WORDS(...) \
  ((Text){(const char *)(uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__})})
#define JOINED(...) joined((Text[]){__VA_ARGS__}, COUNT_OF(((Text[]){__VA_ARGS__})))

Text joined(const Text *parts, size_t count);

// Two 32-bit fields as one word.
static inline uint64_t halves(uint32_t first, uint32_t second) {
  return (uint64_t)second << 32 | first;
}

// The string, with zeros up to a whole number of words.
Text padded(const char *string);

// The fields that `put_sample` and the other records have.
enum {
  USUAL_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
  MAX_TEST_EVENTS = 4,
  MAX_TEST_FEATURES = 32,
};

typedef struct {
  size_t event_count;
  struct perf_event_attr events[MAX_TEST_EVENTS];  // the ids count from 1
  const char *names[MAX_TEST_EVENTS];
  Text features[MAX_TEST_FEATURES];
  Buffer *records;
} Recording;

// Has the one event cpu-clock, with a period of 1000, and with USUAL_FIELDS and `more_fields`.
Recording new_recording(uint64_t more_fields);

// Returns the new event, which is a copy of the first, for the caller to change.
struct perf_event_attr *add_event(Recording *recording, const char *name);

// Where and when a record was written.
typedef struct {
  uint32_t pid;
  uint32_t tid;
  uint64_t time;
} Moment;

Text perf_record(uint32_t type, uint16_t misc, Text body);
void put_record(Recording *recording, uint32_t type, uint16_t misc, Text body);

// Adds the fields that end every record of the kernel but a sample.
void put_side_record(Recording *recording, Moment moment, uint32_t type, uint16_t misc, Text body);

// `rest` has the fields after USUAL_FIELDS. An address in the upper half is the kernel's.
void put_sample(Recording *recording, Moment moment, uint64_t event_id, uint64_t ip, Text rest);

// Needs PERF_SAMPLE_CALLCHAIN.
void put_chain(Recording *recording, Moment moment, Text chain);

void put_mapping(Recording *recording, Moment moment, uint64_t start, uint64_t size,
                 uint64_t offset, const char *path);
void put_name(Recording *recording, Moment moment, const char *name, bool is_exec);
void put_fork(Recording *recording, Moment child, uint32_t parent_pid, uint32_t parent_tid);
void put_exit(Recording *recording, Moment moment);

// A string in a feature.
Text sized_string(const char *string);

Text as_file(const Recording *recording);
Text as_pipe(const Recording *recording);

// Writes a file into the scratch directory, and makes that the directory of --symbols.
void add_symbol_file(const char *name, Text contents);

#endif

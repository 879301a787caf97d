// The fields of a PERF_RECORD_SAMPLE. Its texts point into the record, and it owns nothing.
#ifndef TRACED_FORMATS_PERF_DATA_SAMPLE_H
#define TRACED_FORMATS_PERF_DATA_SAMPLE_H

#include "formats/perf_data/attributes.h"

// A member is 0 or empty unless the event's `sample_type` has it.
typedef struct {
  const Attribute *attribute;
  uint32_t cpu_mode;
  uint64_t ip;
  int32_t pid;  // these two are -1 if unrecorded
  int32_t tid;
  uint64_t time;
  uint32_t cpu;
  uint64_t period;  // the event's fixed period if unrecorded
  Text counters;    // see sample_counter
  size_t counter_count;
  Text callchain;  // words: addresses from the leaf up, and PERF_CONTEXT_ marks
  Text raw;        // a tracepoint's fields
  Text branches;   // BRANCH_WORDS words for each, the latest first; the first word is its source
  bool has_64_bit_registers;
  Text registers;  // a word for each bit of `sample_regs_user`
  Text stack;      // the user's stack, from the stack pointer up
} PerfSample;

enum { BRANCH_WORDS = 3 };

// The running total of an event that was read along with the sample, as `-e '{a,b}:S'` asks for.
typedef struct {
  uint64_t id;
  uint64_t total;
} Counter;

// Returns false if the record is too short for its fields.
bool sample_parse(PerfSample *sample, const Attribute *attribute, Record record);

Counter sample_counter(const PerfSample *sample, size_t index);

#endif

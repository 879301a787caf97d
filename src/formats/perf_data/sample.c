#include "formats/perf_data/sample.h"

enum { BRANCH_COUNTERS = 1 << 19 };  // PERF_SAMPLE_BRANCH_COUNTERS, of Linux 6.8

static size_t count_bits(uint64_t bits) { return (size_t)__builtin_popcountll(bits); }

static size_t count_time_words(uint64_t read_format) {
  return count_bits(read_format &
                    (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

// A group has its times once, before its members. A single event has them after its value.
static size_t count_counter_words(uint64_t read_format) {
  return 1 + count_bits(read_format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)) +
         (read_format & PERF_FORMAT_GROUP ? 0 : count_time_words(read_format));
}

static void take_counters(PerfSample *sample, Fields *fields) {
  uint64_t format = sample->attribute->read_format;
  uint64_t count = 1;
  if (format & PERF_FORMAT_GROUP) {
    count = min_size(take_u64(fields), UINT32_MAX);
    take_words(fields, count_time_words(format));
  }
  sample->counters = take_words(fields, count * count_counter_words(format));
  sample->counter_count = format & PERF_FORMAT_ID ? count : 0;
}

Counter sample_counter(const PerfSample *sample, size_t index) {
  uint64_t format = sample->attribute->read_format;
  size_t first = index * count_counter_words(format);
  size_t id = first + 1 + (format & PERF_FORMAT_GROUP ? 0 : count_time_words(format));
  return (Counter){word_at(sample->counters, id), word_at(sample->counters, first)};
}

static void take_branches(PerfSample *sample, Fields *fields) {
  uint64_t type = sample->attribute->branch_sample_type;
  uint64_t count = min_size(take_u64(fields), UINT32_MAX);
  if (type & PERF_SAMPLE_BRANCH_HW_INDEX) take_u64(fields);
  sample->branches = take_words(fields, count * BRANCH_WORDS);
  if (type & BRANCH_COUNTERS) take_words(fields, count);
}

// A kernel thread has no registers in user space.
static void take_registers(PerfSample *sample, Fields *fields) {
  uint64_t abi = take_u64(fields);
  sample->has_64_bit_registers = abi == PERF_SAMPLE_REGS_ABI_64;
  if (abi) sample->registers = take_words(fields, count_bits(sample->attribute->sample_regs_user));
}

// The copy has a fixed size, and is followed by how much of it was filled.
static void take_stack(PerfSample *sample, Fields *fields) {
  sample->stack = take_bytes(fields, take_u64(fields));
  if (sample->stack.size) sample->stack.size = min_size(sample->stack.size, take_u64(fields));
}

// The fields after the user's stack, such as weights and page sizes, are not used.
bool sample_parse(PerfSample *sample, const Attribute *attribute, Record record) {
  *sample = (PerfSample){attribute, record_cpu_mode(record), .pid = -1, .tid = -1,
                         .period = attribute->sample_period};
  uint64_t type = attribute->sample_type;
  Fields fields = record_fields(record);
  if (type & PERF_SAMPLE_IDENTIFIER) take_u64(&fields);
  if (type & PERF_SAMPLE_IP) sample->ip = take_u64(&fields);
  if (type & PERF_SAMPLE_TID) {
    sample->pid = (int32_t)take_u32(&fields);
    sample->tid = (int32_t)take_u32(&fields);
  }
  if (type & PERF_SAMPLE_TIME) sample->time = take_u64(&fields);
  take_words(&fields,
             count_bits(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
  if (type & PERF_SAMPLE_CPU) sample->cpu = (uint32_t)take_u64(&fields);
  if (type & PERF_SAMPLE_PERIOD) sample->period = take_u64(&fields);
  if (type & PERF_SAMPLE_READ) take_counters(sample, &fields);
  if (type & PERF_SAMPLE_CALLCHAIN) sample->callchain = take_words(&fields, take_u64(&fields));
  if (type & PERF_SAMPLE_RAW) sample->raw = take_bytes(&fields, take_u32(&fields));
  if (type & PERF_SAMPLE_BRANCH_STACK) take_branches(sample, &fields);
  if (type & PERF_SAMPLE_REGS_USER) take_registers(sample, &fields);
  if (type & PERF_SAMPLE_STACK_USER) take_stack(sample, &fields);
  return !fields.is_short;
}

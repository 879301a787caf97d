#include "support/perf_recording.h"

#include <unistd.h>

#include "base/files.h"
#include "formats/perf_data/header.h"
#include "symbols/settings.h"

Text joined(const Text *parts, size_t count) {
  Buffer *all = new_buffer();
  for (size_t i = 0; i < count; i++) buffer_add(all, parts[i]);
  buffer_pad(all);
  return buffer_text(all);
}

Text padded(const char *string) {
  return (Text){JOINED(text_of(string)).data, (strlen(string) / WORD + 1) * WORD};
}

Text sized_string(const char *string) {
  uint32_t size = (uint32_t)padded(string).size;
  return JOINED(KEY_OF(size), padded(string));
}

Recording new_recording(uint64_t more_fields) {
  struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof clock,
                                  .config = PERF_COUNT_SW_CPU_CLOCK,
                                  .sample_period = 1000,
                                  .sample_type = USUAL_FIELDS | more_fields,
                                  .sample_id_all = true};
  return (Recording){1, {clock}, {"cpu-clock:pp"}, .records = new_buffer()};
}

struct perf_event_attr *add_event(Recording *recording, const char *name) {
  size_t index = recording->event_count++;
  recording->names[index] = name;
  recording->events[index] = recording->events[0];
  return &recording->events[index];
}

Text perf_record(uint32_t type, uint16_t misc, Text body) {
  struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + body.size)};
  return JOINED(KEY_OF(header), body);
}

void put_record(Recording *recording, uint32_t type, uint16_t misc, Text body) {
  struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + body.size)};
  BUFFER_PUSH(recording->records, header);
  buffer_add(recording->records, body);
}

void put_side_record(Recording *recording, Moment moment, uint32_t type, uint16_t misc, Text body) {
  uint64_t unused =
      recording->events[0].sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
  Text zeros = {WORDS(0, 0, 0).data, (size_t)__builtin_popcountll(unused) * WORD};
  put_record(recording, type, misc,
             JOINED(body, WORDS(halves(moment.pid, moment.tid), moment.time), zeros, WORDS(1)));
}

void put_sample(Recording *recording, Moment moment, uint64_t event_id, uint64_t ip, Text rest) {
  put_record(recording, PERF_RECORD_SAMPLE,
             ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
             JOINED(WORDS(event_id, ip, halves(moment.pid, moment.tid), moment.time), rest));
}

void put_chain(Recording *recording, Moment moment, Text chain) {
  put_sample(recording, moment, 1, word_at(chain, 1), JOINED(WORDS(word_count(chain)), chain));
}

void put_mapping(Recording *recording, Moment moment, uint64_t start, uint64_t size,
                 uint64_t offset, const char *path) {
  put_side_record(
      recording, moment, PERF_RECORD_MMAP2,
      start >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
      JOINED(WORDS(halves(moment.pid, moment.tid), start, size, offset, 0, 0, 0, 0), padded(path)));
}

void put_name(Recording *recording, Moment moment, const char *name, bool is_exec) {
  put_side_record(recording, moment, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0,
                  JOINED(WORDS(halves(moment.pid, moment.tid)), padded(name)));
}

void put_fork(Recording *recording, Moment child, uint32_t parent_pid, uint32_t parent_tid) {
  put_side_record(recording, child, PERF_RECORD_FORK, 0,
                  WORDS(halves(child.pid, parent_pid), halves(child.tid, parent_tid), child.time));
}

void put_exit(Recording *recording, Moment moment) {
  put_side_record(recording, moment, PERF_RECORD_EXIT, 0,
                  WORDS(halves(moment.pid, 1), halves(moment.tid, 1), moment.time));
}

static Text feature_bytes(const Recording *recording, size_t feature) {
  if (feature != FEATURE_EVENT_DESC) return recording->features[feature];
  Text all = JOINED(WORDS(halves((uint32_t)recording->event_count, sizeof *recording->events)));
  for (size_t i = 0; i < recording->event_count; i++) {
    uint32_t id_count = 1;
    all = JOINED(all, KEY_OF(recording->events[i]), KEY_OF(id_count),
                 sized_string(recording->names[i]), WORDS(i + 1));
  }
  return all;
}

Text as_file(const Recording *recording) {
  enum { HEADER_SIZE = 104, SECTION_SIZE = 2 * WORD };
  Buffer *ids = new_buffer();
  Buffer *attrs = new_buffer();
  for (size_t i = 0; i < recording->event_count; i++) {
    buffer_add(attrs, JOINED(KEY_OF(recording->events[i]), WORDS(HEADER_SIZE + ids->size, WORD)));
    buffer_add(ids, WORDS(i + 1));
  }
  uint64_t flags = 0;
  for (size_t i = 0; i < MAX_TEST_FEATURES; i++) {
    if (feature_bytes(recording, i).data) flags |= 1ULL << i;
  }
  Text data = buffer_text(recording->records);
  size_t data_offset = HEADER_SIZE + ids->size + attrs->size;
  size_t features_offset =
      data_offset + data.size + (size_t)__builtin_popcountll(flags) * SECTION_SIZE;
  Buffer *sections = new_buffer();
  Buffer *features = new_buffer();
  for (size_t i = 0; i < MAX_TEST_FEATURES; i++) {
    Text bytes = feature_bytes(recording, i);
    if (bytes.data) buffer_add(sections, WORDS(features_offset + features->size, bytes.size));
    buffer_add(features, bytes);
  }
  return JOINED(
      TEXT("PERFILE2"),
      WORDS(HEADER_SIZE, sizeof *recording->events + SECTION_SIZE, HEADER_SIZE + ids->size,
            attrs->size, data_offset, data.size, 0, 0, flags, 0, 0, 0),
      buffer_text(ids), buffer_text(attrs), data, buffer_text(sections), buffer_text(features));
}

Text as_pipe(const Recording *recording) {
  Text all = JOINED(TEXT("PERFILE2"), WORDS(16));
  for (size_t i = 0; i < recording->event_count; i++) {
    all = JOINED(all,
                 perf_record(RECORD_ATTR, 0, JOINED(KEY_OF(recording->events[i]), WORDS(i + 1))));
  }
  for (size_t i = 0; i < MAX_TEST_FEATURES; i++) {
    Text bytes = feature_bytes(recording, i);
    if (!bytes.data) continue;
    all = i == FEATURE_TRACING_DATA
              ? JOINED(all, perf_record(RECORD_TRACING_DATA, 0, WORDS(bytes.size)), bytes)
          : i == FEATURE_BUILD_ID
              ? JOINED(all, bytes)
              : JOINED(all, perf_record(RECORD_FEATURE, 0, JOINED(WORDS(i), bytes)));
  }
  return JOINED(all, buffer_text(recording->records));
}

void add_symbol_file(const char *name, Text contents) {
  static const char *directory;
  Error error = {0};
  directory = scratch_directory();
  symbol_settings.directories = &directory;
  symbol_settings.directory_count = 1;
  int fd = file_create(format("%s/%s", directory, name), &error);
  ASSERT_OK(&error);
  file_write(fd, contents, &error);
  close(fd);
  ASSERT_OK(&error);
}

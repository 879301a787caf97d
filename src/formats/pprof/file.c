#include "formats/pprof/file.h"

#include <stdio.h>

bool pprof_has_valid_wire_type(const ProtobufField *field) {
  if (field->number >= PPROF_FIELDS) return true;
  if (field->number == PPROF_COMMENT && field->type == WIRE_BYTES) return true;
  bool has_bytes = field->number <= PPROF_STRING || field->number == PPROF_PERIOD_TYPE;
  return field->type == (has_bytes ? WIRE_BYTES : WIRE_VARINT);
}

void pprof_warn(const PprofFile *file, WarningKind kind) {
  warnings_add(file->reading->warnings, kind, file->offset);
}

void pprof_add_metadata(const PprofFile *file, const char *key, Value value) {
  builder_metadata(file->reading->builder, text_of(key), value, file->reading->error);
}

static bool has_any(const PprofFile *file, int field) {
  return spool_position(&file->lists[field]) > 0;
}

// How much of the file had been read at some point.
typedef struct {
  int64_t offset;
  int64_t list_ends[PPROF_FIELDS];
  uint64_t integers[PPROF_FIELDS];
  size_t strings_size;
} Mark;

static Mark mark_here(const PprofFile *file) {
  Mark mark = {file->offset, .strings_size = file->strings.size};
  for (size_t i = 0; i < PPROF_FIELDS; i++) mark.list_ends[i] = spool_position(&file->lists[i]);
  memcpy(mark.integers, file->integers, sizeof mark.integers);
  return mark;
}

// Forgets all that was read after the mark.
static void end_at(PprofFile *file, Mark mark) {
  file->offset = mark.offset;
  memcpy(file->list_ends, mark.list_ends, sizeof mark.list_ends);
  memcpy(file->integers, mark.integers, sizeof mark.integers);
  file->strings.size = mark.strings_size;
}

// Concatenated profiles form one valid message, in which the later profiles' indices would resolve
// to the first one's strings. A repeated header proves that there is a second profile. As fields
// come in any order, that profile may have begun earlier, so its likely start is remembered.
typedef struct {
  uint32_t first_field;
  uint32_t previous_field;
  bool has_late_sample;  // after a string
  Mark start;            // its offset is 0 if there is none
} SecondProfile;

static bool may_be_whole(const PprofFile *file) {
  return file->strings.size && has_any(file, PPROF_SAMPLE_TYPE) && has_any(file, PPROF_SAMPLE);
}

static bool repeats_header(const PprofFile *file, uint32_t field) {
  switch (field) {
    case PPROF_SAMPLE_TYPE:
      return may_be_whole(file);
    case PPROF_TIME_NANOS:
      return file->integers[PPROF_TIME_NANOS];
    case PPROF_PERIOD_TYPE:
      return has_any(file, PPROF_PERIOD_TYPE);
    default:
      return false;
  }
}

// A profile likely starts as the first one did, or with samples that follow the first one's
// strings.
static bool is_likely_start(const SecondProfile *second, const ProtobufField *field) {
  if (field->number == PPROF_STRING)
    return second->first_field == PPROF_STRING && !field->bytes.size;
  if (field->number == PPROF_SAMPLE) return !second->has_late_sample;
  return field->number == second->first_field && field->number != second->previous_field;
}

// Returns true once there is proof of a second profile.
static bool find_second_profile(SecondProfile *second, const PprofFile *file,
                                const ProtobufField *field) {
  if (!second->first_field) second->first_field = field->number;
  bool is_late_sample = field->number == PPROF_SAMPLE && file->strings.size;
  // A string that continues the table shows that the writer merely interleaves its fields.
  bool continues_strings = field->number == PPROF_STRING && field->bytes.size;
  if (continues_strings && file->strings.size == second->start.strings_size)
    second->start.offset = 0;
  bool is_proven = repeats_header(file, field->number);
  if (!second->start.offset &&
      (is_proven || (is_likely_start(second, field) && may_be_whole(file)))) {
    second->start = mark_here(file);
  }
  second->has_late_sample |= is_late_sample;
  second->previous_field = field->number;
  return is_proven;
}

static void add_string(PprofFile *file, Text bytes) {
  const Reading *reading = file->reading;
  Text text = repair_utf8(bytes, &file->scratch, reading->warnings, file->offset);
  uint32_t id = interner_add(&file->texts, text, reading->error);
  BUFFER_PUSH(&file->strings, id);
}

static void add_field(PprofFile *file, const ProtobufField *field) {
  if (!pprof_has_valid_wire_type(field)) {
    pprof_warn(file, WARNING_BAD_RECORD);
  } else if (field->number == PPROF_STRING) {
    add_string(file, field->bytes);
  } else if (field->type == WIRE_BYTES || field->number == PPROF_COMMENT) {
    spool_put(&file->lists[field->number], file->offset);
    spool_put_text(&file->lists[field->number], field->bytes);
  } else {
    file->integers[field->number] = field->integer;
  }
}

bool pprof_file_read(PprofFile *file, const Reading *reading) {
  Window *input = reading->input;
  Error *error = reading->error;
  *file = (PprofFile){reading, .offset = window_offset(input)};
  for (size_t i = 0; i < PPROF_FIELDS; i++) file->lists[i] = reading_spool(reading);
  SecondProfile second = {0};
  bool is_joined = false;
  for (ProtobufField field; protobuf_read_field(input, &field, reading->warnings, error);
       file->offset = window_offset(input)) {
    is_joined = find_second_profile(&second, file, &field);
    if (is_joined) break;
    if (field.number < PPROF_FIELDS) add_field(file, &field);
  }
  end_at(file, is_joined ? second.start : mark_here(file));
  if (is_joined) pprof_warn(file, WARNING_JOINED_PROFILES);
  return buffer_check(&file->strings, error) && buffer_check(&file->scratch, error) &&
         !error_occurred(error);
}

SpoolCursor pprof_list(const PprofFile *file, int field) {
  return spool_read(&file->lists[field], (SpoolPart){0, file->list_ends[field]});
}

bool pprof_next_message(PprofFile *file, SpoolCursor *list, Text *message) {
  const Reading *reading = file->reading;
  if (!spool_has_more(list) || !builder_check_cancel(reading->builder, reading->error))
    return false;
  file->offset = spool_get(list);
  *message = spool_get_text(list);
  return message->data;
}

bool pprof_next_record(PprofFile *file, SpoolCursor *list, Text *message, uint64_t *integers,
                       size_t count) {
  while (pprof_next_message(file, list, message)) {
    if (protobuf_integers(*message, integers, count)) return true;
    pprof_warn(file, WARNING_BAD_RECORD);
  }
  return false;
}

uint32_t pprof_string(PprofFile *file, uint64_t index) {
  if (!index) return 0;
  if (index < BUFFER_COUNT(uint32_t, &file->strings)) {
    return BUFFER_ITEMS(uint32_t, &file->strings)[index];
  }
  // A truncated file loses its string table first. Numbered placeholders keep its strings distinct.
  pprof_warn(file, WARNING_MISSING_STRING);
  char name[32];
  snprintf(name, sizeof name, "(string %llu)", (unsigned long long)index);
  return interner_add(&file->texts, text_of(name), file->reading->error);
}

void pprof_file_free(PprofFile *file) {
  for (size_t i = 0; i < PPROF_FIELDS; i++) spool_free(&file->lists[i]);
  interner_free(&file->texts);
  BUFFERS_FREE(&file->strings, &file->scratch);
}

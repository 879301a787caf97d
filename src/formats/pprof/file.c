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

static bool has_any(const PprofFile *file, int field) {
  return spool_position(&file->lists[field]) > 0;
}

// Concatenated profiles form one valid message, in which the later profiles' indices would resolve
// to the first one's strings. They are detected by the repetition of a field that a profile writes
// only once.
static bool starts_another_profile(const PprofFile *file, uint32_t field) {
  switch (field) {
    case PPROF_SAMPLE_TYPE:
      return has_any(file, PPROF_SAMPLE_TYPE) && has_any(file, PPROF_SAMPLE) &&
             has_any(file, PPROF_LOCATION) && file->strings.size;
    case PPROF_TIME_NANOS:
      return file->integers[PPROF_TIME_NANOS];
    case PPROF_PERIOD_TYPE:
      return has_any(file, PPROF_PERIOD_TYPE);
    default:
      return false;
  }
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
  for (ProtobufField field; protobuf_read_field(input, &field, reading->warnings, error);
       file->offset = window_offset(input)) {
    if (starts_another_profile(file, field.number)) {
      pprof_warn(file, WARNING_TRAILING_DATA);
      break;
    }
    if (field.number < PPROF_FIELDS) add_field(file, &field);
  }
  return buffer_check(&file->strings, error) && buffer_check(&file->scratch, error) &&
         !error_occurred(error);
}

SpoolCursor pprof_list(const PprofFile *file, int field) {
  return spool_read(&file->lists[field], (SpoolPart){0, spool_position(&file->lists[field])});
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

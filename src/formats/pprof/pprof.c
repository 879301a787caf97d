// Recognises the format, and stores the profile's metadata.
#include "formats/pprof/pprof.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json_writer.h"
#include "formats/pprof/samples.h"

// Whether a field near the start of a file suggests that the file is a pprof profile.
typedef enum { EVIDENCE_AGAINST, EVIDENCE_NONE, EVIDENCE_FOR } Evidence;

// A ValueType message holds only two string indices. That tells it from a Perfetto packet, which is
// also field 1.
static Evidence evidence_of_type(Text message) {
  Evidence evidence = EVIDENCE_NONE;
  for (ProtobufField field; protobuf_next_field(&message, &field); evidence = EVIDENCE_FOR) {
    if (field.type != WIRE_VARINT) return EVIDENCE_AGAINST;
  }
  return message.size ? EVIDENCE_AGAINST : evidence;
}

// Every field that counts as EVIDENCE_FOR contains a control character, so plain text never does.
static Evidence evidence_of_field(const ProtobufField *field, bool is_first_string) {
  if (!pprof_has_valid_wire_type(field)) return EVIDENCE_AGAINST;
  uint64_t integers[PPROF_ID + 1];
  switch (field->number) {
    case PPROF_SAMPLE_TYPE:
    case PPROF_PERIOD_TYPE:
      return evidence_of_type(field->bytes);
    case PPROF_SAMPLE:
    case PPROF_MAPPING:
    case PPROF_LOCATION:
    case PPROF_FUNCTION:
      if (!protobuf_integers(field->bytes, integers, COUNT_OF(integers))) return EVIDENCE_AGAINST;
      return field->number == PPROF_SAMPLE || integers[PPROF_ID] ? EVIDENCE_FOR : EVIDENCE_NONE;
    case PPROF_STRING:
      return !is_first_string ? EVIDENCE_NONE : field->bytes.size ? EVIDENCE_AGAINST : EVIDENCE_FOR;
    default:
      return EVIDENCE_NONE;
  }
}

// The format has no signature, so this checks the first few fields. The reader reports any damage
// after them.
bool pprof_recognise(const Head *head) {
  enum { ENOUGH_MATCHES = 4 };
  Text rest = head->bytes;
  int matches = 0;
  bool has_string = false;
  bool has_more_than_types = false;
  ProtobufField field;
  ProtobufOutcome outcome;
  while ((outcome = protobuf_take_field(&rest, &field)) == PROTOBUF_FOUND) {
    Evidence evidence = evidence_of_field(&field, !has_string);
    if (evidence == EVIDENCE_AGAINST) return false;
    matches += evidence == EVIDENCE_FOR;
    has_string |= field.number == PPROF_STRING;
    has_more_than_types |= evidence == EVIDENCE_FOR && field.number > PPROF_SAMPLE_TYPE &&
                           field.number <= PPROF_STRING;
    if (has_more_than_types && matches >= ENOUGH_MATCHES) return true;
  }
  // One sample, or the strings, can be longer than the head.
  has_more_than_types |= matches && field.number == PPROF_SAMPLE;
  return outcome == PROTOBUF_CUT && has_more_than_types && (matches > 1 || !head->is_whole);
}

static void add_string_metadata(PprofFile *file, const char *key, uint64_t index) {
  Text text = pprof_text(file, pprof_string(file, index));
  if (text.size) pprof_add_metadata(file, key, text_value(text));
}

static void add_integer_metadata(const PprofFile *file, const char *key, int field) {
  if (file->integers[field])
    pprof_add_metadata(file, key, integer_value((int64_t)file->integers[field]));
}

static void add_period(PprofFile *file) {
  add_integer_metadata(file, "period", PPROF_PERIOD);
  SpoolCursor list = pprof_list(file, PPROF_PERIOD_TYPE);
  uint64_t fields[PPROF_TYPE_FIELDS];
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    add_string_metadata(file, "period_type", fields[PPROF_TYPE_NAME]);
    add_string_metadata(file, "period_unit", fields[PPROF_TYPE_UNIT]);
  }
  spool_cursor_free(&list);
}

static void add_comments(PprofFile *file) {
  SpoolCursor list = pprof_list(file, PPROF_COMMENT);
  for (Text indices; pprof_next_message(file, &list, &indices);) {
    for (uint64_t index; protobuf_next_varint(&indices, &index);) {
      add_string_metadata(file, "comment", index);
    }
    if (indices.size) pprof_warn(file, WARNING_BAD_RECORD);
  }
  spool_cursor_free(&list);
}

// Addresses are written as strings, because they may need all 64 bits.
static void put_address(JsonWriter *json, const char *key, uint64_t address) {
  char hex[sizeof "0x" + 2 * sizeof address];
  snprintf(hex, sizeof hex, "0x%" PRIx64, address);
  json_put_string(json, key, hex);
}

static void describe_mapping(PprofFile *file, const uint64_t *fields, Buffer *out) {
  JsonWriter json = json_writer(out);
  json_begin_object(&json, NULL);
  json_put_text(&json, "file", pprof_text(file, pprof_string(file, fields[PPROF_MAPPING_FILE])));
  json_put_text(&json, "build_id",
                pprof_text(file, pprof_string(file, fields[PPROF_MAPPING_BUILD_ID])));
  put_address(&json, "start", fields[PPROF_MAPPING_START]);
  put_address(&json, "limit", fields[PPROF_MAPPING_LIMIT]);
  put_address(&json, "offset", fields[PPROF_MAPPING_OFFSET]);
  json_end_object(&json);
}

static void add_mappings(PprofFile *file) {
  SpoolCursor list = pprof_list(file, PPROF_MAPPING);
  Buffer json = {0};
  uint64_t fields[PPROF_MAPPING_FIELDS];
  for (Text message; pprof_next_message(file, &list, &message); json.size = 0) {
    // pprof_locations_read has already warned about a damaged mapping.
    if (!protobuf_integers(message, fields, COUNT_OF(fields))) continue;
    describe_mapping(file, fields, &json);
    pprof_add_metadata(file, "mapping", text_value(buffer_text(&json)));
  }
  buffer_check(&json, file->reading->error);
  buffer_free(&json);
  spool_cursor_free(&list);
}

static bool add_all_metadata(PprofFile *file) {
  const uint64_t *integers = file->integers;
  if ((int64_t)integers[PPROF_TIME_NANOS] > 0) {
    builder_source(file->reading->builder)->clock_base = (int64_t)integers[PPROF_TIME_NANOS];
  }
  add_integer_metadata(file, "time_nanos", PPROF_TIME_NANOS);
  add_integer_metadata(file, "duration_nanos", PPROF_DURATION_NANOS);
  add_string_metadata(file, "drop_frames", integers[PPROF_DROP_FRAMES]);
  add_string_metadata(file, "keep_frames", integers[PPROF_KEEP_FRAMES]);
  add_string_metadata(file, "default_sample_type", integers[PPROF_DEFAULT_SAMPLE_TYPE]);
  add_string_metadata(file, "doc_url", integers[PPROF_DOC_URL]);
  add_period(file);
  add_comments(file);
  add_mappings(file);
  return !error_occurred(file->reading->error);
}

bool pprof_read(const Reading *reading) {
  PprofFile file;
  bool ok = pprof_file_read(&file, reading) && pprof_add_samples(&file) && add_all_metadata(&file);
  pprof_file_free(&file);
  return ok;
}

// Recognises the format, and records what the file says of itself.
#include "formats/pprof/pprof.h"

#include <inttypes.h>

#include "base/escape.h"
#include "formats/pprof/samples.h"

// What a field at the start of a file suggests.
typedef enum { SIGN_AGAINST, SIGN_NONE, SIGN_FOR } Sign;

// A sample type has two indices and nothing else, unlike a Perfetto packet, which is field 1 too.
static Sign sign_of_type(Text message) {
  Sign sign = SIGN_NONE;
  for (ProtobufField field; protobuf_next_field(&message, &field); sign = SIGN_FOR) {
    if (field.type != WIRE_VARINT) return SIGN_AGAINST;
  }
  return message.size ? SIGN_AGAINST : sign;
}

// Each of these signs takes a control character, so no text gives one.
static Sign sign_of_field(const ProtobufField *field, bool is_first_string) {
  if (!pprof_field_fits(field)) return SIGN_AGAINST;
  uint64_t integers[PPROF_ID + 1];
  switch (field->number) {
    case PPROF_SAMPLE_TYPE:
    case PPROF_PERIOD_TYPE:
      return sign_of_type(field->bytes);
    case PPROF_SAMPLE:
    case PPROF_MAPPING:
    case PPROF_LOCATION:
    case PPROF_FUNCTION:
      if (!protobuf_integers(field->bytes, integers, COUNT_OF(integers))) return SIGN_AGAINST;
      return field->number == PPROF_SAMPLE || integers[PPROF_ID] ? SIGN_FOR : SIGN_NONE;
    case PPROF_STRING:
      return !is_first_string ? SIGN_NONE : field->bytes.size ? SIGN_AGAINST : SIGN_FOR;
    default:
      return SIGN_NONE;
  }
}

// The format has no signature. Damage after the first few fields is for the reader to report.
bool pprof_recognise(const Head *head) {
  enum { ENOUGH_SIGNS = 4 };
  Text rest = head->bytes;
  int signs = 0;
  bool has_string = false;
  bool has_more_than_types = false;
  ProtobufField field;
  ProtobufOutcome outcome;
  while ((outcome = protobuf_take_field(&rest, &field)) == PROTOBUF_FOUND) {
    Sign sign = sign_of_field(&field, !has_string);
    if (sign == SIGN_AGAINST) return false;
    signs += sign == SIGN_FOR;
    has_string |= field.number == PPROF_STRING;
    has_more_than_types |=
        sign == SIGN_FOR && field.number > PPROF_SAMPLE_TYPE && field.number <= PPROF_STRING;
    if (has_more_than_types && signs >= ENOUGH_SIGNS) return true;
  }
  // One sample, or the strings, can be longer than the head.
  has_more_than_types |= signs && field.number == PPROF_SAMPLE;
  return outcome == PROTOBUF_CUT && has_more_than_types && (signs > 1 || !head->is_whole);
}

static void add_fact(const PprofFile *file, const char *key, Value value) {
  builder_metadata(file->reading->builder, text_of(key), value, file->reading->error);
}

static void add_string_fact(PprofFile *file, const char *key, uint64_t index) {
  Text text = pprof_text(file, pprof_string(file, index));
  if (text.size) add_fact(file, key, text_value(text));
}

static void add_integer_fact(const PprofFile *file, const char *key, int field) {
  if (file->integers[field]) add_fact(file, key, integer_value((int64_t)file->integers[field]));
}

static void add_period(PprofFile *file) {
  add_integer_fact(file, "period", PPROF_PERIOD);
  SpoolCursor list = pprof_list(file, PPROF_PERIOD_TYPE);
  uint64_t fields[PPROF_TYPE_FIELDS];
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    add_string_fact(file, "period_type", fields[PPROF_TYPE_NAME]);
    add_string_fact(file, "period_unit", fields[PPROF_TYPE_UNIT]);
  }
  spool_cursor_free(&list);
}

static void add_comments(PprofFile *file) {
  SpoolCursor list = pprof_list(file, PPROF_COMMENT);
  for (Text indices; pprof_next_message(file, &list, &indices);) {
    for (uint64_t index; protobuf_next_varint(&indices, &index);) {
      add_string_fact(file, "comment", index);
    }
    if (indices.size) pprof_warn(file, WARNING_BAD_RECORD);
  }
  spool_cursor_free(&list);
}

// Addresses are text, as they may need all 64 bits.
static void describe_mapping(PprofFile *file, const uint64_t *fields, Buffer *json) {
  buffer_add(json, TEXT("{\"file\":"));
  escape_json(json, pprof_text(file, pprof_string(file, fields[PPROF_MAPPING_FILE])));
  buffer_add(json, TEXT(",\"build_id\":"));
  escape_json(json, pprof_text(file, pprof_string(file, fields[PPROF_MAPPING_BUILD_ID])));
  buffer_printf(
      json,
      ",\"start\":\"0x%" PRIx64 "\",\"limit\":\"0x%" PRIx64 "\",\"offset\":\"0x%" PRIx64 "\"}",
      fields[PPROF_MAPPING_START], fields[PPROF_MAPPING_LIMIT], fields[PPROF_MAPPING_OFFSET]);
}

static void add_mappings(PprofFile *file) {
  SpoolCursor list = pprof_list(file, PPROF_MAPPING);
  Buffer json = {0};
  uint64_t fields[PPROF_MAPPING_FIELDS];
  for (Text message; pprof_next_message(file, &list, &message); json.size = 0) {
    // Reading the locations has already warned of it.
    if (!protobuf_integers(message, fields, COUNT_OF(fields))) continue;
    describe_mapping(file, fields, &json);
    add_fact(file, "mapping", text_value(buffer_text(&json)));
  }
  buffer_check(&json, file->reading->error);
  buffer_free(&json);
  spool_cursor_free(&list);
}

static bool add_facts(PprofFile *file) {
  const uint64_t *integers = file->integers;
  if ((int64_t)integers[PPROF_TIME_NANOS] > 0) {
    builder_source(file->reading->builder)->clock_base = (int64_t)integers[PPROF_TIME_NANOS];
  }
  add_integer_fact(file, "time_nanos", PPROF_TIME_NANOS);
  add_integer_fact(file, "duration_nanos", PPROF_DURATION_NANOS);
  add_string_fact(file, "drop_frames", integers[PPROF_DROP_FRAMES]);
  add_string_fact(file, "keep_frames", integers[PPROF_KEEP_FRAMES]);
  add_string_fact(file, "default_sample_type", integers[PPROF_DEFAULT_SAMPLE_TYPE]);
  add_string_fact(file, "doc_url", integers[PPROF_DOC_URL]);
  add_period(file);
  add_comments(file);
  add_mappings(file);
  return !error_occurred(file->reading->error);
}

bool pprof_read(const Reading *reading) {
  PprofFile file;
  bool ok = pprof_file_read(&file, reading) && pprof_add_samples(&file) && add_facts(&file);
  pprof_file_free(&file);
  return ok;
}

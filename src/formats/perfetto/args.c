#include "formats/perfetto/args.h"

#include "base/limits.h"
#include "input/json/scan.h"

enum { EVENT_ANNOTATION = 4 };
enum { LOCATION_FILE = 2, LOCATION_FUNCTION = 3, LOCATION_LINE = 4 };

typedef enum {
  // These are varints.
  ARG_UNSIGNED,
  ARG_INTEGER,
  ARG_BOOL,
  ARG_INTERNED,  // a string
  ARG_LOCATION_IID,
  ARG_CALLSTACK_IID,
  // This has eight bytes.
  ARG_DOUBLE,
  // These have a length.
  ARG_STRING,
  ARG_LOCATION,
  ARG_CALLSTACK,
  ARG_MESSAGE,  // only in EVENT_FIELDS
} ArgType;

typedef struct ArgField ArgField;
struct ArgField {
  const char *name;  // NULL for a field that is left out
  ArgType type;
  InternedKind interned;
  const ArgField *members;  // by number, up to MAX_MEMBER
};

enum { MAX_MEMBER = 7 };

#define MESSAGE(name, ...)                                                         \
  {                                                                                \
    name, ARG_MESSAGE, .members = (const ArgField[MAX_MEMBER + 1]) { __VA_ARGS__ } \
  }

// The typed fields of a TrackEvent, by their numbers.
// clang-format off
static const ArgField EVENT_FIELDS[] = {
    [5] = MESSAGE("task", [1] = {"posted_from", .type = ARG_LOCATION_IID}),
    [21] = MESSAGE("log_message",
                   [1] = {"source_location", .type = ARG_LOCATION_IID},
                   [2] = {"message", ARG_INTERNED, .interned = INTERNED_LOG_BODY},
                   [3] = {"prio", .type = ARG_INTEGER}),
    [25] = MESSAGE("chrome_user_event",
                   [1] = {"action", .type = ARG_STRING},
                   [2] = {"action_hash", .type = ARG_UNSIGNED}),
    [26] = MESSAGE("chrome_keyed_service", [1] = {"name", .type = ARG_STRING}),
    [27] = MESSAGE("chrome_legacy_ipc",
                   [1] = {"message_class", .type = ARG_INTEGER},
                   [2] = {"message_line", .type = ARG_UNSIGNED}),
    [28] = MESSAGE("chrome_histogram_sample",
                   [1] = {"name_hash", .type = ARG_UNSIGNED},
                   [2] = {"name", .type = ARG_STRING},
                   [3] = {"sample", .type = ARG_INTEGER},
                   [4] = {"name", ARG_INTERNED, .interned = INTERNED_HISTOGRAM_NAME}),
    [33] = {"source", .type = ARG_LOCATION},
    [34] = {"source", .type = ARG_LOCATION_IID},
    [35] = MESSAGE("chrome_message_pump",
                   [1] = {"sent_messages_in_queue", .type = ARG_BOOL},
                   [2] = {"io_handler_location", .type = ARG_LOCATION_IID}),
    [38] = MESSAGE("chrome_mojo_event_info",
                   [1] = {"watcher_notify_interface_tag", .type = ARG_STRING},
                   [2] = {"ipc_hash", .type = ARG_UNSIGNED},
                   [3] = {"mojo_interface_tag", .type = ARG_STRING},
                   [5] = {"is_reply", .type = ARG_BOOL},
                   [6] = {"payload_size", .type = ARG_UNSIGNED},
                   [7] = {"data_num_bytes", .type = ARG_UNSIGNED}),
    [52] = {"correlation_id", .type = ARG_UNSIGNED},
    [53] = {"correlation_id", .type = ARG_STRING},
    [54] = {"correlation_id", ARG_INTERNED, .interned = INTERNED_CORRELATION_ID},
    [55] = {"callstack", .type = ARG_CALLSTACK},
    [56] = {"callstack", .type = ARG_CALLSTACK_IID},
    [57] = {"callstack_weight", .type = ARG_DOUBLE},
};
// clang-format on

static WireType wire_type_of(ArgType type) {
  return type < ARG_DOUBLE ? WIRE_VARINT : type == ARG_DOUBLE ? WIRE_FIXED64 : WIRE_BYTES;
}

static bool is_known(const ArgField *fields, size_t count, const ProtobufField *field) {
  return field->number < count && fields[field->number].name &&
         wire_type_of(fields[field->number].type) == field->type;
}

static void write_location(JsonWriter *json, const char *key, Text location) {
  Text file = protobuf_bytes(location, LOCATION_FILE);
  Text function = protobuf_bytes(location, LOCATION_FUNCTION);
  uint64_t line = protobuf_integer(location, LOCATION_LINE);
  json_begin_object(json, key);
  if (file.data) json_put_text(json, "file_name", file);
  if (function.data) json_put_text(json, "function_name", function);
  if (line) perfetto_write_unsigned(json, "line_number", line);
  json_end_object(json);
}

// Most of Chromium's tasks have one, so each is turned into JSON only once.
static void write_interned_location(PerfettoArgs *args, const Sequence *sequence, const char *key,
                                    uint64_t iid) {
  const PerfettoFile *file = args->annotations.file;
  Interned *entry = perfetto_interned(sequence, INTERNED_SOURCE_LOCATION, iid);
  if (!entry) {
    perfetto_warn(file, WARNING_MISSING_STRING);
    return;
  }
  if (!entry->made) {
    args->scratch.size = 0;
    JsonWriter json = json_writer(&args->scratch);
    write_location(&json, NULL, perfetto_interned_bytes(sequence, entry));
    if (!buffer_check(&args->scratch, file->reading.error)) return;
    entry->made = interner_add(&args->locations, buffer_text(&args->scratch), file->reading.error);
  }
  json_put_raw(&args->json, key, interner_key(&args->locations, entry->made));
}

static void write_value(PerfettoArgs *args, const Sequence *sequence, const ArgField *arg,
                        const ProtobufField *field) {
  JsonWriter *json = &args->json;
  switch (arg->type) {
    case ARG_UNSIGNED:
      perfetto_write_unsigned(json, arg->name, field->integer);
      break;
    case ARG_INTEGER:
      json_put_int(json, arg->name, (int64_t)field->integer);
      break;
    case ARG_BOOL:
      json_put_bool(json, arg->name, field->integer);
      break;
    case ARG_DOUBLE:
      json_put_value(json, arg->name, real_value(perfetto_double(field->bytes.data)));
      break;
    case ARG_STRING:
      json_put_text(json, arg->name, field->bytes);
      break;
    case ARG_INTERNED:
      json_put_text(
          json, arg->name,
          perfetto_interned_text(args->annotations.file, sequence, arg->interned, field->integer));
      break;
    case ARG_LOCATION:
      write_location(json, arg->name, field->bytes);
      break;
    case ARG_LOCATION_IID:
      write_interned_location(args, sequence, arg->name, field->integer);
      break;
    case ARG_CALLSTACK:
    case ARG_CALLSTACK_IID:
      perfetto_write_callstack(args->callstacks,
                               perfetto_callstack_in(args->callstacks, sequence, field), json,
                               arg->name);
      break;
    case ARG_MESSAGE:
      break;
  }
}

static void write_message(PerfettoArgs *args, const Sequence *sequence, const ArgField *arg,
                          Text message) {
  json_begin_object(&args->json, arg->name);
  for (ProtobufField field; protobuf_next_field_inline(&message, &field);) {
    if (is_known(arg->members, MAX_MEMBER + 1, &field))
      write_value(args, sequence, &arg->members[field.number], &field);
  }
  json_end_object(&args->json);
  if (message.size) perfetto_warn(args->annotations.file, WARNING_BAD_RECORD);
}

void perfetto_args_add(PerfettoArgs *args, const Sequence *sequence, const ProtobufField *field) {
  bool is_annotation = field->number == EVENT_ANNOTATION && field->type == WIRE_BYTES;
  if (!is_annotation && !is_known(EVENT_FIELDS, COUNT_OF(EVENT_FIELDS), field)) {
    perfetto_count_unread(args->annotations.file, UNREAD_EVENT_FIELD, field->number);
    return;
  }
  if (!args->text.size) {
    args->json = json_writer(&args->text);
    args->annotations.has_copied_json = false;
    json_begin_object(&args->json, NULL);
  }
  const ArgField *arg = &EVENT_FIELDS[field->number];
  if (is_annotation) {
    perfetto_write_annotation(&args->annotations, sequence, field->bytes, &args->json);
  } else if (arg->type == ARG_MESSAGE) {
    write_message(args, sequence, arg, field->bytes);
  } else {
    write_value(args, sequence, arg, field);
  }
}

Text perfetto_args_end(PerfettoArgs *args) {
  const PerfettoFile *file = args->annotations.file;
  Buffer *text = &args->text;
  if (text->size <= strlen("{") && !text->failed) return NO_TEXT;
  json_end_object(&args->json);
  if (!buffer_pad(text)) {
    (void)FAIL_MEMORY(file->reading.error);
    return NO_TEXT;
  }
  bool may_be_too_deep = args->annotations.has_copied_json && text->size > 2 * max_nesting_depth();
  if (text->size > max_string_size() || (may_be_too_deep && !json_skip_value(text->data))) {
    perfetto_warn(file, text->size > max_string_size() ? WARNING_TOO_LARGE : WARNING_TOO_DEEP);
    return NO_TEXT;
  }
  return buffer_text(text);
}

void perfetto_args_free(PerfettoArgs *args) {
  perfetto_annotations_free(&args->annotations);
  interner_free(&args->locations);
  BUFFERS_FREE(&args->text, &args->scratch);
}

#include "formats/perf_data/header.h"

#include <inttypes.h>
#include <stdio.h>

enum { BUILD_ID_ROOM = 20 };

BuildId recorded_build_id(const char *bytes, uint8_t size) {
  return build_id_of_bytes(bytes, min_size(size, BUILD_ID_ROOM));
}

// Before Linux 5.11, perf did not state the size, and padded the shorter kinds of id with zeros.
static uint8_t unpadded_size(const char *bytes) {
  enum { STEP = sizeof(uint32_t) };
  uint8_t size = BUILD_ID_ROOM;
  while (size && !load_le32(bytes + size - STEP)) size -= STEP;
  return size;
}

static void read_build_id(PerfHeader *header, Record record) {
  enum { FIELD_SIZE = 24, MISC_HAS_SIZE = 1 << 15 };
  Error *error = header->reading->error;
  Fields fields = record_fields(record);
  take_u32(&fields);  // which machine
  Text field = take_bytes(&fields, FIELD_SIZE);
  bool is_of_guest = record_cpu_mode(record) >= PERF_RECORD_MISC_GUEST_KERNEL;
  if (fields.is_short || is_of_guest) return;
  bool has_size = record_misc(record) & MISC_HAS_SIZE;
  BuildId id = recorded_build_id(
      field.data, has_size ? (uint8_t)field.data[BUILD_ID_ROOM] : unpadded_size(field.data));
  Text path = before_nul(fields.rest);
  // The kernel has the path of its vmlinux if perf found one.
  if (record_cpu_mode(record) == PERF_RECORD_MISC_KERNEL &&
      (text_equal(path, KERNEL_PATH) || text_find(path, TEXT("vmlinux")))) {
    header->kernel_build_id = id;
  }
  uint32_t number = interner_add(&header->paths, path, error);
  buffer_zero_extend(&header->build_ids, number * sizeof id);
  if (number && buffer_check(&header->build_ids, error))
    BUFFER_ITEMS(BuildId, &header->build_ids)[number - 1] = id;
}

static void read_build_ids(PerfHeader *header, Fields fields) {
  while (fields.rest.size >= RECORD_HEADER_SIZE) {
    Record record = {.bytes = take_bytes(&fields, stated_record_size(fields.rest.data))};
    if (record.bytes.size < RECORD_HEADER_SIZE) break;
    read_build_id(header, record);
  }
}

BuildId header_build_id(const PerfHeader *header, Text path) {
  uint32_t id = interner_find(&header->paths, path);
  return id ? BUFFER_ITEMS(BuildId, &header->build_ids)[id - 1] : (BuildId){0};
}

// The result is valid until the next call.
static Text valid_text(PerfHeader *header, Text text) {
  const Reading *reading = header->reading;
  text = repair_utf8(text, &header->scratch, reading->warnings, window_offset(reading->input));
  buffer_check(&header->scratch, reading->error);
  return text;
}

static void name_event(PerfHeader *header, Attribute *attribute, Text name) {
  if (attribute && name.size)
    attribute->name =
        interner_add(&header->attributes.names, valid_text(header, name), header->reading->error);
}

static void read_event_names(PerfHeader *header, Fields fields) {
  Attributes *attributes = &header->attributes;
  uint32_t count = take_u32(&fields);
  uint32_t attr_size = take_u32(&fields);
  for (size_t i = 0; i < count && !fields.is_short; i++) {
    take_bytes(&fields, attr_size);
    uint32_t id_count = take_u32(&fields);
    Text name = take_sized_string(&fields);
    Text ids = take_words(&fields, id_count);
    if (ids.size) {
      name_event(header, attributes_with_id(attributes, word_at(ids, 0)), name);
    } else if (i < attributes_count(attributes)) {
      name_event(header, attributes_at(attributes, i), name);
    }
  }
}

static void store(PerfHeader *header, const char *key, Value value) {
  if (value.type == VALUE_TEXT) value.text = valid_text(header, value.text);
  builder_metadata(header->reading->builder, text_of(key), value, header->reading->error);
}

static void read_command_line(PerfHeader *header, Fields fields) {
  Buffer line = {0};
  for (uint32_t count = take_u32(&fields); count && !fields.is_short; count--) {
    if (line.size) buffer_add_char(&line, ' ');
    buffer_add(&line, take_sized_string(&fields));
  }
  if (buffer_check(&line, header->reading->error))
    store(header, "cmdline", text_value(buffer_text(&line)));
  buffer_free(&line);
}

// With `perf record -k`, the time of day and the samples' clock were read at the same moment.
static void read_clock(const PerfHeader *header, Fields fields) {
  take_u64(&fields);  // the version, and which clock
  int64_t time_of_day = (int64_t)take_u64(&fields);
  int64_t clock = (int64_t)take_u64(&fields);
  if (!fields.is_short && time_of_day > 0 && clock >= 0)
    builder_source(header->reading->builder)->clock_base = time_of_day - clock;
}

static void read_machine_fact(PerfHeader *header, uint64_t feature, Fields fields) {
  static const char *const KEYS[] = {
      [FEATURE_HOSTNAME] = "hostname",    [FEATURE_OSRELEASE] = "os release",
      [FEATURE_VERSION] = "perf version", [FEATURE_ARCH] = "arch",
      [FEATURE_CPUDESC] = "cpudesc",      [FEATURE_CPUID] = "cpuid"};
  if (feature >= COUNT_OF(KEYS) || !KEYS[feature]) return;
  Text text = take_sized_string(&fields);
  if (!text.size) return;
  store(header, KEYS[feature], text_value(text));
  UnamePart *part = feature == FEATURE_HOSTNAME    ? &header->hostname
                    : feature == FEATURE_OSRELEASE ? &header->release
                    : feature == FEATURE_ARCH      ? &header->arch
                                                   : NULL;
  if (part) snprintf(part->text, sizeof part->text, "%.*s", (int)text.size, text.data);
}

void header_read_feature(PerfHeader *header, uint64_t feature, Text bytes) {
  Fields fields = fields_of(bytes);
  char text[32];
  switch (feature) {
    case FEATURE_TRACING_DATA:
      tracepoints_read(&header->tracepoints, bytes, header->reading->error);
      break;
    case FEATURE_BUILD_ID:
      read_build_ids(header, fields);
      break;
    case FEATURE_NRCPUS:
      store(header, "nrcpus avail", integer_value(take_u32(&fields)));
      store(header, "nrcpus online", integer_value(take_u32(&fields)));
      break;
    case FEATURE_TOTAL_MEM:
      snprintf(text, sizeof text, "%" PRIu64 " kB", take_u64(&fields));
      store(header, "total memory", string_value(text));
      break;
    case FEATURE_CMDLINE:
      read_command_line(header, fields);
      break;
    case FEATURE_EVENT_DESC:
      read_event_names(header, fields);
      break;
    case FEATURE_CLOCK_DATA:
      read_clock(header, fields);
      break;
    default:
      read_machine_fact(header, feature, fields);
  }
}

// The attribute states its own size, and its ids fill the rest of the record.
static void read_attribute(PerfHeader *header, Record record) {
  Fields fields = record_fields(record);
  uint32_t size = fields.rest.size < WORD ? 0 : load_le32(fields.rest.data + sizeof(uint32_t));
  Text attr = take_bytes(&fields, max_size(size, PERF_ATTR_SIZE_VER0));
  if (fields.is_short) {
    warnings_add(header->reading->warnings, WARNING_BAD_RECORD, record.offset);
  } else {
    attributes_add(&header->attributes, attr, fields.rest, header->reading->error);
  }
}

void header_read_record(PerfHeader *header, Record record) {
  enum { UPDATE_OF_NAME = 2 };
  Fields fields = record_fields(record);
  uint32_t type = record_type(record);
  if (type == RECORD_ATTR) {
    read_attribute(header, record);
  } else if (type == RECORD_BUILD_ID) {
    read_build_id(header, record);
  } else if (type == RECORD_FEATURE) {
    uint64_t feature = take_u64(&fields);
    header_read_feature(header, feature, fields.rest);
  } else if (type == RECORD_EVENT_UPDATE && take_u64(&fields) == UPDATE_OF_NAME) {
    Attribute *attribute = attributes_with_id(&header->attributes, take_u64(&fields));
    name_event(header, attribute, before_nul(fields.rest));
  }
}

void header_free(PerfHeader *header) {
  attributes_free(&header->attributes);
  tracepoints_free(&header->tracepoints);
  interner_free(&header->paths);
  BUFFERS_FREE(&header->build_ids, &header->scratch);
}

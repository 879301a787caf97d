#include "formats/perf_data/attributes.h"

#include <inttypes.h>

#include "base/id_array.h"

// Bits in the word of flags of a `perf_event_attr`.
enum {
  FLAG_INHERIT = 1 << 1,
  FLAG_EXCLUDE_USER = 1 << 4,
  FLAG_EXCLUDE_KERNEL = 1 << 5,
  FLAG_FREQ = 1 << 10,
  FLAG_SAMPLE_ID_ALL = 1 << 18,
};

// An older version is shorter, and what it lacks is 0.
static Attribute parse_attribute(Text attr) {
  Fields fields = fields_of(attr);
  Attribute attribute = {.type = take_u32(&fields)};
  take_u32(&fields);  // size
  attribute.config = take_u64(&fields);
  uint64_t period_or_frequency = take_u64(&fields);
  attribute.sample_type = take_u64(&fields);
  attribute.read_format = take_u64(&fields);
  uint64_t flags = take_u64(&fields);
  take_words(&fields, 3);  // wakeup_events and bp_type, config1, config2
  attribute.branch_sample_type = take_u64(&fields);
  attribute.sample_regs_user = take_u64(&fields);
  take_bytes(&fields, 20);  // sample_stack_user, clockid, sample_regs_intr, aux_watermark
  attribute.sample_max_stack = take_u32(&fields) & UINT16_MAX;
  attribute.sample_period = flags & FLAG_FREQ ? 0 : period_or_frequency;
  attribute.inherit = flags & FLAG_INHERIT;
  attribute.exclude_user = flags & FLAG_EXCLUDE_USER;
  attribute.exclude_kernel = flags & FLAG_EXCLUDE_KERNEL;
  attribute.sample_id_all = flags & FLAG_SAMPLE_ID_ALL;
  return attribute;
}

bool attributes_add(Attributes *attributes, Text attr, Text ids, Error *error) {
  uint32_t index = (uint32_t)attributes_count(attributes);
  Attribute attribute = parse_attribute(attr);
  if (!BUFFER_PUSH(&attributes->list, attribute)) return FAIL_MEMORY(error);
  for (size_t i = 0; i < word_count(ids); i++) {
    uint64_t id = word_at(ids, i);
    id_array_set(&attributes->owners, interner_add(&attributes->ids, KEY_OF(id), error), index);
  }
  return buffer_check(&attributes->owners, error) && !error_occurred(error);
}

Attribute *attributes_with_id(const Attributes *attributes, uint64_t id) {
  uint32_t number = interner_find(&attributes->ids, KEY_OF(id));
  return number ? attributes_at(attributes, id_array_get(&attributes->owners, number)) : NULL;
}

// Finds the field `wanted`, which is one of the PERF_SAMPLE_ bits that all records share. A sample
// has these at its start, and any other record at its end.
static bool find_field(const Attribute *attribute, Record record, uint64_t wanted,
                       uint64_t *value) {
  static const uint64_t FROM_START[] = {PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,   PERF_SAMPLE_TID,
                                        PERF_SAMPLE_TIME,       PERF_SAMPLE_ADDR, PERF_SAMPLE_ID};
  static const uint64_t FROM_END[] = {PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU,
                                      PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_ID, PERF_SAMPLE_TIME};
  bool is_sample = record_type(record) == PERF_RECORD_SAMPLE;
  if (!(attribute->sample_type & wanted) || !(is_sample || attribute->sample_id_all)) return false;
  size_t index = 0;
  for (const uint64_t *field = is_sample ? FROM_START : FROM_END; *field != wanted; field++) {
    index += (attribute->sample_type & *field) != 0;
  }
  Text body = record_fields(record).rest;
  if (index >= word_count(body)) return false;
  *value = is_sample ? word_at(body, index) : load_le64(body.data + body.size - (index + 1) * WORD);
  return true;
}

// perf sees to it that all events have their id in the same place. The records that it makes up
// itself have the id 0, and the fields of the first event.
const Attribute *attributes_of_record(const Attributes *attributes, Record record) {
  if (!attributes_count(attributes)) return NULL;
  const Attribute *first = attributes_at(attributes, 0);
  uint64_t field =
      first->sample_type & PERF_SAMPLE_IDENTIFIER ? PERF_SAMPLE_IDENTIFIER : PERF_SAMPLE_ID;
  uint64_t id;
  if (attributes_count(attributes) == 1 || !find_field(first, record, field, &id) || !id)
    return first;
  return attributes_with_id(attributes, id);
}

bool attribute_record_time(const Attribute *attribute, Record record, uint64_t *time) {
  return find_field(attribute, record, PERF_SAMPLE_TIME, time) && *time <= INT64_MAX;
}

static const char *generic_name(const Attribute *attribute) {
  static const char *const HARDWARE[] = {"cycles",
                                         "instructions",
                                         "cache-references",
                                         "cache-misses",
                                         "branches",
                                         "branch-misses",
                                         "bus-cycles",
                                         "stalled-cycles-frontend",
                                         "stalled-cycles-backend",
                                         "ref-cycles"};
  static const char *const SOFTWARE[] = {
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
  // The high half names the type of core on a hybrid processor.
  uint32_t number = (uint32_t)attribute->config;
  if (attribute->type == PERF_TYPE_HARDWARE && number < COUNT_OF(HARDWARE)) return HARDWARE[number];
  if (attribute->type == PERF_TYPE_SOFTWARE && number < COUNT_OF(SOFTWARE)) return SOFTWARE[number];
  return NULL;
}

void attributes_add_name(const Attributes *attributes, const Attribute *attribute, Buffer *out) {
  if (attribute->name) {
    buffer_add(out, interner_key(&attributes->names, attribute->name));
    return;
  }
  const char *name = generic_name(attribute);
  if (name) {
    buffer_add(out, text_of(name));
  } else if (attribute->type == PERF_TYPE_TRACEPOINT) {
    buffer_printf(out, "tracepoint %" PRIu64, attribute->config);
  } else {
    buffer_printf(out, "type %" PRIu32 " config 0x%" PRIx64, attribute->type, attribute->config);
  }
  if (attribute->exclude_kernel != attribute->exclude_user)
    buffer_add(out, attribute->exclude_kernel ? TEXT(":u") : TEXT(":k"));
}

void attributes_free(Attributes *attributes) {
  interner_free(&attributes->ids);
  interner_free(&attributes->names);
  BUFFERS_FREE(&attributes->list, &attributes->owners);
}

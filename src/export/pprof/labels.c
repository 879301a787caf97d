#include "export/pprof/labels.h"

#include "input/json/scan.h"
#include "store/tracefile/event_args.h"

// A member of the JSON object. Each text is a JSON value: an array, or the only element.
typedef struct {
  Text values;
  Text units;    // of its numbers, from the member KEY_unit
  bool is_unit;  // it is no label itself
} Member;

// Walks the elements of an array, or a single value.
typedef struct {
  JsonItems array;
  Text single;
} Elements;

static Elements elements_of(Text value) {
  return json_is_array(value) ? (Elements){.array = json_items(value)}
                              : (Elements){.single = value};
}

// Returns NO_TEXT at the end.
static Text next_element(Elements *elements) {
  if (elements->array.at) return json_next_item(&elements->array) ? elements->array.value : NO_TEXT;
  Text value = elements->single;
  elements->single = NO_TEXT;
  return value;
}

static bool has_number(Text values) {
  Elements elements = elements_of(values);
  int64_t number;
  for (Text value; (value = next_element(&elements)).data;) {
    if (text_to_int64(value, &number)) return true;
  }
  return false;
}

static Member *member_at(const LabelWriter *writer, uint32_t id) {
  return BUFFER_ITEMS(Member, &writer->members) + (id - 1);
}

static bool read_members(LabelWriter *writer) {
  Error *error = writer->encoder->error;
  interner_free(&writer->keys);
  writer->members.size = 0;
  Text object = buffer_text(&writer->json);
  for (JsonItems items = json_items(object); json_is_object(object) && json_next_item(&items);) {
    uint32_t id = interner_add(&writer->keys, json_text(items.key, &writer->scratch), error);
    if (!id || !buffer_zero_extend(&writer->members, id * sizeof(Member)))
      return FAIL_MEMORY(error);
    member_at(writer, id)->values = items.value;
  }
  return true;
}

static void find_units(LabelWriter *writer, uint32_t id) {
  Member *member = member_at(writer, id);
  if (!has_number(member->values)) return;
  writer->key.size = 0;
  buffer_add(&writer->key, interner_key(&writer->keys, id));
  buffer_add(&writer->key, TEXT("_unit"));
  uint32_t unit_id = interner_find(&writer->keys, buffer_text(&writer->key));
  if (!unit_id || has_number(member_at(writer, unit_id)->values)) return;
  member->units = member_at(writer, unit_id)->values;
  member_at(writer, unit_id)->is_unit = true;
}

static uint32_t string_of(LabelWriter *writer, Text value) {
  return encoder_string(writer->encoder, json_text(value, &writer->scratch));
}

static void add_labels_of(LabelWriter *writer, uint32_t id) {
  Encoder *encoder = writer->encoder;
  uint32_t key = encoder_string(encoder, interner_key(&writer->keys, id));
  Elements values = elements_of(member_at(writer, id)->values);
  Elements units = elements_of(member_at(writer, id)->units);
  uint32_t unit = 0;
  for (Text value; (value = next_element(&values)).data;) {
    encode_number(&encoder->inner, PPROF_LABEL_KEY, key);
    int64_t number;
    if (text_to_int64(value, &number)) {
      Text own_unit = next_element(&units);
      if (own_unit.data) unit = string_of(writer, own_unit);
      encode_number(&encoder->inner, PPROF_LABEL_NUMBER, (uint64_t)number);
      // pprof ignores a 0 without a unit, such as perf's first CPU. Its default unit is the key.
      encode_number(&encoder->inner, PPROF_LABEL_UNIT, unit || number ? unit : key);
    } else {
      encode_number(&encoder->inner, PPROF_LABEL_STRING, string_of(writer, value));
    }
    encode_message(&encoder->message, PPROF_SAMPLE_LABEL, &encoder->inner);
  }
}

bool label_writer_add(LabelWriter *writer, DetailsId id) {
  Error *error = writer->encoder->error;
  if (!id) return true;
  if (!args_of_details(writer->trace, id, &writer->json, error) || !read_members(writer)) {
    return false;
  }
  uint32_t count = interner_count(&writer->keys);
  for (uint32_t member = 1; member <= count; member++) find_units(writer, member);
  for (uint32_t member = 1; member <= count; member++) {
    if (!member_at(writer, member)->is_unit) add_labels_of(writer, member);
  }
  return buffer_check(&writer->key, error) && buffer_check(&writer->scratch, error);
}

void label_writer_free(LabelWriter *writer) {
  interner_free(&writer->keys);
  BUFFERS_FREE(&writer->json, &writer->members, &writer->key, &writer->scratch);
}

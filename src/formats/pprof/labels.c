#include "formats/pprof/labels.h"

#include <stdlib.h>

#include "base/json_writer.h"

// A small sample can expand hugely, because each of its labels can refer to the same long string.
enum { MAX_LABELS_SIZE = 16 << 20 };

// A member of the JSON object. `key` and `text` are ids in the file's `texts`.
typedef struct {
  uint32_t key;
  uint32_t position;  // among the sample's labels, to keep the sort stable
  uint32_t text;
  Value number;  // used if `text` is 0
} Member;

static void add_member(PprofLabels *labels, uint32_t key, uint32_t text, Value number) {
  Member member = {key, (uint32_t)BUFFER_COUNT(Member, &labels->members), text, number};
  BUFFER_PUSH(&labels->members, member);
}

static uint32_t key_of_unit(PprofLabels *labels, uint32_t key) {
  PprofFile *file = labels->file;
  file->scratch.size = 0;
  buffer_add(&file->scratch, pprof_text(file, key));
  buffer_add(&file->scratch, TEXT("_unit"));
  return interner_add(&file->texts, buffer_text(&file->scratch), file->reading->error);
}

static void read_label(PprofLabels *labels, Text message) {
  PprofFile *file = labels->file;
  uint64_t fields[PPROF_LABEL_FIELDS];
  if (!protobuf_integers(message, fields, COUNT_OF(fields))) {
    pprof_warn(file, WARNING_BAD_RECORD);
    return;
  }
  uint32_t key = pprof_string(file, fields[PPROF_LABEL_KEY]);
  uint32_t text = pprof_string(file, fields[PPROF_LABEL_STRING]);
  uint32_t unit = pprof_string(file, fields[PPROF_LABEL_UNIT]);
  // Without a unit, the format cannot tell 0 from an empty string.
  int64_t number = (int64_t)fields[PPROF_LABEL_NUMBER];
  add_member(labels, key, text, number || unit ? integer_value(number) : NULL_VALUE);
  if (unit && !text) add_member(labels, key_of_unit(labels, key), unit, NULL_VALUE);
}

static int compare_members(const void *first, const void *second) {
  const Member *a = first;
  const Member *b = second;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

// `members` must be sorted by key. Stops early once the JSON exceeds MAX_LABELS_SIZE.
static void write_object(PprofLabels *labels, const Member *members, size_t count) {
  const PprofFile *file = labels->file;
  labels->json.size = 0;
  JsonWriter json = json_writer(&labels->json);
  json_begin_object(&json, NULL);
  for (size_t i = 0; i < count; i++) {
    const Member *member = &members[i];
    bool is_first = !i || member[-1].key != member->key;
    bool is_last = i + 1 == count || member[1].key != member->key;
    if (is_first) json_put_key(&json, pprof_text(file, member->key));
    if (is_first && !is_last) json_begin_array(&json, NULL);
    json_put_value(&json, NULL,
                   member->text ? text_value(pprof_text(file, member->text)) : member->number);
    if (is_last && !is_first) json_end_array(&json);
    if (labels->json.size > MAX_LABELS_SIZE) return;
  }
  json_end_object(&json);
}

DetailsId pprof_labels_store(PprofLabels *labels, Text fields) {
  const Reading *reading = labels->file->reading;
  labels->members.size = 0;
  for (ProtobufField field; protobuf_next_field(&fields, &field);) read_label(labels, field.bytes);
  size_t count = BUFFER_COUNT(Member, &labels->members);
  if (!buffer_check(&labels->members, reading->error) ||
      !buffer_check(&labels->file->scratch, reading->error) || !count) {
    return 0;
  }
  qsort(labels->members.data, count, sizeof(Member), compare_members);
  write_object(labels, BUFFER_ITEMS(Member, &labels->members), count);
  if (labels->json.size > MAX_LABELS_SIZE) {
    pprof_warn(labels->file, WARNING_TOO_LARGE);
    return 0;
  }
  return buffer_check(&labels->json, reading->error)
             ? builder_labels(reading->builder, buffer_text(&labels->json), reading->error)
             : 0;
}

void pprof_labels_free(PprofLabels *labels) { BUFFERS_FREE(&labels->members, &labels->json); }

#include "formats/pprof/samples.h"

#include "base/id_cache.h"
#include "formats/pprof/labels.h"
#include "formats/pprof/locations.h"
#include "formats/pprof/metrics.h"

typedef struct {
  PprofFile *file;
  PprofLocations locations;
  PprofLabels labels;
  Buffer columns;  // PprofColumn
  ThreadId thread;
  IdCache stack_cache;
  IdCache label_cache;

  // The current sample's fields, concatenated by kind. Ids and values thus become packed lists,
  // whether or not the file packs them.
  Buffer location_ids;
  Buffer values;
  Buffer label_fields;
} Replay;

static StackId find_stack(Replay *replay) {
  Text ids = buffer_text(&replay->location_ids);
  StackId *stack = id_cache_slot(&replay->stack_cache, ids, replay->file->reading->error);
  if (stack && !*stack) *stack = pprof_locations_stack(&replay->locations, ids);
  return stack ? *stack : 0;
}

static DetailsId find_labels(Replay *replay) {
  Text fields = buffer_text(&replay->label_fields);
  if (!fields.size) return 0;
  DetailsId *labels = id_cache_slot(&replay->label_cache, fields, replay->file->reading->error);
  if (labels && !*labels) *labels = pprof_labels_store(&replay->labels, fields);
  return labels ? *labels : 0;
}

// Appends the field's bytes to `list`. Returns false unless they are complete varints.
static bool join_varints(Buffer *list, const ProtobufField *field) {
  Text bytes = field->bytes;
  buffer_add(list, bytes);
  return (field->type == WIRE_VARINT || field->type == WIRE_BYTES) &&
         (!bytes.size || !(bytes.data[bytes.size - 1] & 0x80));
}

// Sorts a sample's fields into the three buffers. Returns false if the message is damaged.
static bool split_sample(Replay *replay, Text message) {
  replay->location_ids.size = replay->values.size = replay->label_fields.size = 0;
  const char *start = message.data;
  for (ProtobufField field; protobuf_next_field(&message, &field); start = message.data) {
    if (field.number == PPROF_SAMPLE_LOCATION) {
      if (!join_varints(&replay->location_ids, &field)) return false;
    } else if (field.number == PPROF_SAMPLE_VALUE) {
      if (!join_varints(&replay->values, &field)) return false;
    } else if (field.number == PPROF_SAMPLE_LABEL) {
      buffer_add(&replay->label_fields, text_between(start, message.data));
    }
  }
  return !message.size;
}

static void add_value(const Reading *reading, const Sample *sample, MetricId metric, uint64_t value,
                      int64_t factor) {
  builder_sample(reading->builder, sample, metric,
                 integer_value(saturating_multiply((int64_t)value, factor)), reading->error);
}

static void add_sample(Replay *replay) {
  const Reading *reading = replay->file->reading;
  Sample sample = {replay->thread, NO_TIME, find_stack(replay), find_labels(replay)};
  const PprofColumn *columns = BUFFER_ITEMS(PprofColumn, &replay->columns);
  size_t count = BUFFER_COUNT(PprofColumn, &replay->columns);
  Text values = buffer_text(&replay->values);
  size_t i = 0;
  for (uint64_t value; i < count && protobuf_next_varint(&values, &value); i++) {
    const PprofColumn *column = &columns[i];
    add_value(reading, &sample, column->metric, value, column->factor);
    if (column->time) add_value(reading, &sample, column->time, value, column->time_factor);
  }
  if (i < count || values.size) pprof_warn(replay->file, WARNING_UNEQUAL_COLUMNS);
}

static bool add_each_sample(Replay *replay) {
  PprofFile *file = replay->file;
  SpoolCursor list = pprof_list(file, PPROF_SAMPLE);
  for (Text message; pprof_next_message(file, &list, &message);) {
    if (split_sample(replay, message)) {
      add_sample(replay);
    } else {
      pprof_warn(file, WARNING_BAD_RECORD);
    }
  }
  spool_cursor_free(&list);
  Error *error = file->reading->error;
  return buffer_check(&replay->location_ids, error) && buffer_check(&replay->values, error) &&
         buffer_check(&replay->label_fields, error) && !error_occurred(error);
}

bool pprof_add_samples(PprofFile *file) {
  Replay replay = {file, .locations.file = file, .labels.file = file,
                   .thread = reading_only_thread(file->reading)};
  bool ok = pprof_read_columns(file, &replay.columns) && pprof_locations_read(&replay.locations) &&
            add_each_sample(&replay);
  pprof_locations_free(&replay.locations);
  pprof_labels_free(&replay.labels);
  id_cache_free(&replay.stack_cache);
  id_cache_free(&replay.label_cache);
  BUFFERS_FREE(&replay.columns, &replay.location_ids, &replay.values, &replay.label_fields);
  return ok;
}

#include "formats/perf_data/replay.h"

#include "base/id_array.h"
#include "formats/perf/events.h"
#include "formats/perf_data/stacks.h"

typedef struct {
  const Reading *reading;
  const PerfHeader *header;
  Machine machine;
  Stacks stacks;
  PerfEvents events;
  Buffer event_ids;   // uint32_t, by attribute: its id in `events.names`
  Interner counters;  // a counter's id and its thread
  Buffer totals;      // uint64_t, in the order of `counters`: the last that was read
  Buffer scratch;
} Replay;

// Returns 0 on failure.
static uint32_t event_of(Replay *replay, const Attribute *attribute) {
  const Attributes *attributes = &replay->header->attributes;
  Error *error = replay->reading->error;
  size_t index = (size_t)(attribute - attributes_at(attributes, 0));
  if (!id_array_get(&replay->event_ids, index)) {
    replay->scratch.size = 0;
    attributes_add_name(attributes, attribute, &replay->scratch);
    if (!buffer_check(&replay->scratch, error)) return 0;
    id_array_set(&replay->event_ids, index,
                 interner_add(&replay->events.names, buffer_text(&replay->scratch), error));
    buffer_check(&replay->event_ids, error);
  }
  return id_array_get(&replay->event_ids, index);
}

// `attribute` is that of the sample, or of a counter that was read with it.
static void add_value(Replay *replay, const PerfSample *recorded, Sample sample,
                      const Attribute *attribute, uint64_t period) {
  uint32_t event = event_of(replay, attribute);
  Buffer *payload = &replay->scratch;
  payload->size = 0;
  if (attribute == recorded->attribute && attribute->type == PERF_TYPE_TRACEPOINT)
    tracepoints_format(&replay->header->tracepoints, attribute->config, recorded->raw, payload);
  if (!event || !buffer_check(payload, replay->reading->error)) return;
  bool has_cpu = recorded->attribute->sample_type & PERF_SAMPLE_CPU;
  sample.labels =
      perf_events_labels(&replay->events, event,
                         has_cpu ? integer_value(recorded->cpu) : NULL_VALUE, buffer_text(payload));
  bool has_period = period || attribute->sample_type & PERF_SAMPLE_PERIOD;
  perf_events_add_sample(&replay->events, event, &sample,
                         has_period ? integer_value((int64_t)period) : NULL_VALUE);
}

// Returns how much the counter has grown since its last sample. An event that threads inherit
// counts for each by itself.
static uint64_t take_increase(Replay *replay, Counter counter, const PerfSample *recorded) {
  Error *error = replay->reading->error;
  const uint64_t key[] = {counter.id, recorded->attribute->inherit ? (uint32_t)recorded->tid : 0};
  uint32_t id = interner_add(&replay->counters, KEY_OF(key), error);
  buffer_zero_extend(&replay->totals, id * sizeof(uint64_t));
  if (!id || !buffer_check(&replay->totals, error)) return 0;
  uint64_t *total = BUFFER_ITEMS(uint64_t, &replay->totals) + (id - 1);
  // A counter starts anew if it is reset, or if its thread's id is used again.
  uint64_t increase = counter.total - (counter.total < *total ? 0 : *total);
  *total = counter.total;
  return increase;
}

// As in perf, each counter that has grown makes a sample.
static bool add_counters(Replay *replay, const PerfSample *recorded, Sample sample) {
  bool is_usable = true;
  for (size_t i = 0; i < recorded->counter_count; i++) {
    Counter counter = sample_counter(recorded, i);
    const Attribute *attribute = attributes_with_id(&replay->header->attributes, counter.id);
    if (!attribute || counter.total > INT64_MAX) {
      is_usable = false;
      continue;
    }
    uint64_t increase = take_increase(replay, counter, recorded);
    if (increase) add_value(replay, recorded, sample, attribute, increase);
  }
  return is_usable;
}

// Returns false if the record is unusable.
static bool add_sample(Replay *replay, Record record) {
  const Reading *reading = replay->reading;
  const Attribute *attribute = attributes_of_record(&replay->header->attributes, record);
  PerfSample recorded;
  if (!attribute || !sample_parse(&recorded, attribute, record) || recorded.time > INT64_MAX ||
      recorded.period > INT64_MAX) {
    return false;
  }
  uint64_t type = attribute->sample_type;
  Sample sample = {.ts = type & PERF_SAMPLE_TIME ? (int64_t)recorded.time : NO_TIME};
  sample.thread = type & PERF_SAMPLE_TID
                      ? machine_thread(&replay->machine, recorded.pid, recorded.tid)
                      : reading_only_thread(reading);
  sample.stack = stacks_find(&replay->stacks, &recorded, record.offset);
  if (recorded.counter_count) return add_counters(replay, &recorded, sample);
  add_value(replay, &recorded, sample, attribute, recorded.period);
  return true;
}

bool perf_replay(const Reading *reading, const PerfHeader *header, TimeOrder *order) {
  Replay replay = {reading, header, machine_open(reading, header), .events.reading = reading};
  replay.stacks.chains.machine = &replay.machine;
  Record record;
  while (!error_occurred(reading->error) &&
         builder_check_cancel(reading->builder, reading->error) &&
         time_order_next(order, &record)) {
    bool is_usable = record_type(record) == PERF_RECORD_SAMPLE
                         ? add_sample(&replay, record)
                         : machine_apply(&replay.machine, record);
    if (!is_usable) warnings_add(reading->warnings, WARNING_BAD_RECORD, record.offset);
  }
  stacks_free(&replay.stacks);
  machine_close(&replay.machine);
  perf_events_free(&replay.events);
  interner_free(&replay.counters);
  BUFFERS_FREE(&replay.event_ids, &replay.totals, &replay.scratch);
  return !error_occurred(reading->error);
}

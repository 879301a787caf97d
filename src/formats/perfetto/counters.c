#include "formats/perfetto/counters.h"

#include <math.h>

// The stretch of a sequence over which an incremental counter adds up.
typedef struct {
  uint32_t sequence;
  uint32_t epoch;
} Stretch;

typedef struct {
  Stretch stretch;
  Value sum;
} Total;

typedef enum { HELD_RAW, HELD_ABSOLUTE, HELD_ON_TRACK } HeldKind;

// The sum is NULL at the start of a stretch.
static inline Total *find_total(PerfettoCounters *counters, DescriptorId id, Stretch stretch) {
  uint32_t *last = &perfetto_descriptor_at(counters->tracks, id)->last_total;
  if (!*last ||
      BUFFER_ITEMS(Total, &counters->totals)[*last - 1].stretch.sequence != stretch.sequence) {
    const uint32_t key[] = {id, stretch.sequence};
    *last = perfetto_find_item(counters->file, &counters->total_keys, KEY_OF(key),
                               &counters->totals, sizeof(Total));
    if (!*last) return NULL;
  }
  Total *total = BUFFER_ITEMS(Total, &counters->totals) + (*last - 1);
  if (memcmp(&total->stretch, &stretch, sizeof stretch) != 0) *total = (Total){.stretch = stretch};
  return total;
}

static Value make_absolute(PerfettoCounters *counters, DescriptorId id, Stretch stretch,
                           Value value) {
  const Descriptor *descriptor = perfetto_descriptor_at(counters->tracks, id);
  int64_t product;
  if (value.type == VALUE_INTEGER &&
      !__builtin_mul_overflow(value.integer, descriptor->multiplier, &product)) {
    value.integer = product;
  } else {
    value = real_value(number_as_real(value) * (double)descriptor->multiplier);
  }
  Total *total = descriptor->is_incremental ? find_total(counters, id, stretch) : NULL;
  return total ? total->sum = number_add(total->sum, value) : value;
}

static void store(PerfettoCounters *counters, TrackId track, int64_t ts, Value value) {
  const Reading *reading = &counters->file->reading;
  if (value.type == VALUE_REAL && !isfinite(value.real)) {
    perfetto_warn(counters->file, WARNING_BAD_COUNTER);
  } else if (ts != NO_TIME) {
    builder_counter(reading->builder, track, ts,
                    value.type == VALUE_REAL ? simplest_number(value.real) : value, reading->error);
  }
}

// With HELD_ON_TRACK, the counter's `descriptor` is a TrackId.
static void hold(PerfettoCounters *counters, HeldKind kind, Stretch stretch,
                 const CounterValue *counter) {
  const int64_t numbers[] = {counters->file->offset, kind,
                             stretch.sequence,       stretch.epoch,
                             counter->descriptor,    counter->time.ns,
                             counter->time.clock,    counter->value.type,
                             counter->value.integer};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) spool_put(&counters->held, numbers[i]);
  spool_put_text(&counters->held, counter->name);
}

void perfetto_add_counter(PerfettoCounters *counters, const Sequence *sequence,
                          const CounterValue *counter) {
  DescriptorId id = counter->descriptor;
  Descriptor *descriptor = perfetto_descriptor_at(counters->tracks, id);
  Stretch stretch = {sequence->id, sequence->epoch};
  if ((descriptor->holds_raw_values |= !descriptor->is_described)) {
    hold(counters, HELD_RAW, stretch, counter);
    return;
  }
  CounterValue absolute = *counter;
  absolute.value = make_absolute(counters, id, stretch, counter->value);
  descriptor->holds_events |= !perfetto_convert_time(counters->clocks, &absolute.time) ||
                              !perfetto_place_track(counters->tracks, id, false);
  if (descriptor->holds_events) {
    hold(counters, HELD_ABSOLUTE, stretch, &absolute);
  } else {
    store(counters, perfetto_counter_track(counters->tracks, id, counter->name), absolute.time.ns,
          absolute.value);
  }
}

int64_t perfetto_thread_time(PerfettoCounters *counters, const Sequence *sequence, DescriptorId id,
                             int64_t value) {
  const Descriptor *descriptor = perfetto_descriptor_at(counters->tracks, id);
  int64_t ns = saturating_multiply(value, descriptor->multiplier);
  Total *total = descriptor->is_incremental
                     ? find_total(counters, id, (Stretch){sequence->id, sequence->epoch})
                     : NULL;
  if (!total) return ns;
  if (total->sum.type != VALUE_INTEGER) total->sum = integer_value(0);
  return total->sum.integer = saturating_add(total->sum.integer, ns);
}

void perfetto_add_track_value(PerfettoCounters *counters, TrackId track, PerfettoTime time,
                              int64_t value) {
  if (perfetto_convert_time(counters->clocks, &time)) {
    store(counters, track, time.ns, integer_value(value));
  } else {
    hold(counters, HELD_ON_TRACK, (Stretch){0},
         &(CounterValue){track, time, .value = integer_value(value)});
  }
}

static void add_held(PerfettoCounters *counters, SpoolCursor *held) {
  counters->file->offset = spool_get(held);
  HeldKind kind = (HeldKind)spool_get(held);
  Stretch stretch = {.sequence = (uint32_t)spool_get(held)};
  stretch.epoch = (uint32_t)spool_get(held);
  uint32_t id = (uint32_t)spool_get(held);
  PerfettoTime time = {.ns = spool_get(held)};
  time.clock = (ClockId)spool_get(held);
  Value value = {.type = (ValueType)spool_get(held)};
  value.integer = spool_get(held);  // or a real's bits
  Text name = spool_get_text(held);
  if (error_occurred(counters->file->reading.error)) return;

  TrackId track = id;
  if (kind != HELD_ON_TRACK) {
    // Without a descriptor, the value could be a delta, and in any unit.
    if (!perfetto_descriptor_at(counters->tracks, id)->is_described) {
      perfetto_warn(counters->file, WARNING_LOST_STATE);
      return;
    }
    if (kind == HELD_RAW) value = make_absolute(counters, id, stretch, value);
    perfetto_place_track(counters->tracks, id, true);
    track = perfetto_counter_track(counters->tracks, id, name);
  }
  store(counters, track, perfetto_final_time(counters->clocks, time), value);
}

void perfetto_counters_finish(PerfettoCounters *counters) {
  const Reading *reading = &counters->file->reading;
  SpoolCursor held = spool_read(&counters->held, (SpoolPart){0, spool_position(&counters->held)});
  while (spool_has_more(&held) && builder_check_cancel(reading->builder, reading->error)) {
    add_held(counters, &held);
  }
  spool_cursor_free(&held);
}

void perfetto_counters_free(PerfettoCounters *counters) {
  interner_free(&counters->total_keys);
  buffer_free(&counters->totals);
  spool_free(&counters->held);
}

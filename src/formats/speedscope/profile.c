#include "formats/speedscope/profile.h"

#include <stdio.h>

#include "builder/call_window.h"
#include "input/json/number.h"

// A frame that has been opened and not yet closed.
typedef struct {
  int64_t index;
  int64_t at;
  int64_t number;  // the call's number in the CallWindow
} OpenFrame;

typedef struct {
  const Reading *reading;
  const Spool *spool;
  const Buffer *frames;
  const SpeedscopeProfile *profile;
  unsigned scale;  // the power of ten that converts the profile's unit to nanoseconds

  // Only for evented profiles.
  CallWindow calls;
  bool is_first_pass;  // suppresses warnings, which the second pass will give
  Buffer open;         // OpenFrame (Level in add_byte_samples), innermost last
  int64_t now;
  int64_t last_plain_time;  // in the file's unit
} Replay;

static void warn(const Replay *replay, WarningKind kind) {
  if (!replay->is_first_pass)
    warnings_add(replay->reading->warnings, kind, replay->profile->offset);
}

static bool is_time(SpeedscopeUnit unit) { return unit >= UNIT_NANOSECONDS; }

static FrameId missing_frame(const Replay *replay, int64_t index) {
  // A truncated file may have lost all its frames. Numbered placeholders keep them distinct.
  warn(replay, WARNING_MISSING_FRAME);
  char name[32];
  snprintf(name, sizeof name, "(frame %lld)", (long long)index);
  return reading_frame(replay->reading, &(Frame){.name = text_of(name)});
}

static inline FrameId frame_at(const Replay *replay, int64_t index) {
  return (size_t)index < BUFFER_COUNT(FrameId, replay->frames)
             ? BUFFER_ITEMS(FrameId, replay->frames)[index]
             : missing_frame(replay, index);
}

static int64_t spooled_time(const Replay *replay, SpoolPart part, int64_t absent) {
  SpoolCursor cursor = spool_read(replay->spool, part);
  int64_t time;
  if (!json_scaled_integer(spool_get_text(&cursor), replay->scale, &time)) time = absent;
  spool_cursor_free(&cursor);
  return time;
}

static inline void open_frame(Replay *replay, int64_t index) {
  size_t depth = BUFFER_COUNT(OpenFrame, &replay->open);
  if (!buffer_reserve(&replay->open, sizeof(OpenFrame))) {
    (void)FAIL_MEMORY(replay->reading->error);
    return;
  }
  int64_t number = call_window_enter(&replay->calls, replay->now, depth, frame_at(replay, index));
  BUFFER_ITEMS(OpenFrame, &replay->open)[depth] = (OpenFrame){index, replay->now, number};
  replay->open.size += sizeof(OpenFrame);
}

static inline void close_innermost(Replay *replay, bool unfinished) {
  const OpenFrame *open = BUFFER_LAST(OpenFrame, &replay->open);
  replay->open.size -= sizeof *open;
  call_window_return(&replay->calls, open->number, saturating_subtract(replay->now, open->at),
                     unfinished);
}

static inline void close_frame(Replay *replay, int64_t index) {
  // Limits the search, so that many unmatched events cannot each scan a deep stack.
  enum { MAX_UNCLOSED = 1024 };
  const OpenFrame *open = BUFFER_ITEMS(OpenFrame, &replay->open);
  size_t count = BUFFER_COUNT(OpenFrame, &replay->open);
  size_t searched = min_size(count, MAX_UNCLOSED);
  size_t inner = 0;
  while (inner < searched && open[count - 1 - inner].index != index) inner++;
  if (inner == searched) {
    warn(replay, WARNING_UNMATCHED_END);
    return;
  }
  for (; inner; inner--) {
    warn(replay, WARNING_UNCLOSED_CHILD);
    close_innermost(replay, false);
  }
  close_innermost(replay, false);
}

// Reads the next event and advances `replay->now` to its time, never backwards. Returns false at
// the end.
static inline bool next_event(Replay *replay, SpoolCursor *events, int64_t *index, bool *closes) {
  while (spool_has_more(events)) {
    int64_t word = spool_get(events);
    int64_t at;
    if (!(word & EVENT_HAS_TEXT)) replay->last_plain_time += spool_get(events);
    if (word & EVENT_HAS_TEXT
            ? !json_scaled_integer(spool_get_text(events), replay->scale, &at)
            : __builtin_mul_overflow(replay->last_plain_time,
                                     (int64_t)JSON_POWERS_OF_TEN[replay->scale], &at)) {
      warn(replay, WARNING_BAD_RECORD);
      continue;
    }
    if (at < replay->now) warn(replay, WARNING_TIME_WENT_BACK);
    replay->now = max_int64(replay->now, at);
    *index = word >> EVENT_FLAG_BITS;
    *closes = word & EVENT_CLOSES;
    return true;
  }
  return false;
}

static void replay_events(Replay *replay) {
  SpoolCursor events = spool_read(replay->spool, replay->profile->events);
  replay->now = NO_TIME;
  replay->last_plain_time = 0;
  int64_t index;
  for (bool closes; next_event(replay, &events, &index, &closes);) {
    if (closes) {
      close_frame(replay, index);
    } else {
      open_frame(replay, index);
      if (replay->is_first_pass)
        builder_check_cancel(replay->reading->builder, replay->reading->error);
    }
  }
  spool_cursor_free(&events);
  replay->now = max_int64(replay->now, spooled_time(replay, replay->profile->end_value, NO_TIME));
  while (replay->open.size) {
    warn(replay, WARNING_UNFINISHED_SLICE);
    close_innermost(replay, true);
  }
}

static void add_calls(Replay *replay) {
  const Reading *reading = replay->reading;
  TrackId track = topology_thread_track(builder_topology(reading->builder), replay->profile->thread,
                                        reading->error);
  if (call_window_open(&replay->calls, reading->builder, track, reading->error)) {
    replay->is_first_pass = true;
    replay_events(replay);
    call_window_rewind(&replay->calls);
    replay->is_first_pass = false;
    replay_events(replay);
  }
  call_window_close(&replay->calls);
}

static MetricId metric_of_weights(const Replay *replay) {
  SpeedscopeUnit unit = replay->profile->unit;
  if (is_time(unit)) return reading_metric(replay->reading, "time", "ns");
  return unit == UNIT_BYTES ? reading_metric(replay->reading, "bytes", "bytes")
                            : reading_metric(replay->reading, "samples", "count");
}

// Events that are measured in bytes cannot become slices. Instead, the bytes between two events
// become a sample of the stack that was open.
static void add_byte_samples(Replay *replay, SpoolCursor *events) {
  typedef struct {
    int64_t index;
    StackId stack;
  } Level;
  const Reading *reading = replay->reading;
  MetricId metric = metric_of_weights(replay);
  Level next;
  int64_t since = 0;
  for (bool closes; next_event(replay, events, &next.index, &closes); since = replay->now) {
    const Level *top = BUFFER_LAST(Level, &replay->open);
    Sample sample = {replay->profile->thread, NO_TIME, .stack = top ? top->stack : 0};
    if (top && replay->now > since) {
      builder_sample(reading->builder, &sample, metric,
                     integer_value(saturating_subtract(replay->now, since)), reading->error);
    }
    if (!closes) {
      next.stack = reading_stack(reading, sample.stack, frame_at(replay, next.index));
      if (!BUFFER_PUSH(&replay->open, next)) return;
    } else if (top && top->index == next.index) {
      replay->open.size -= sizeof next;
    } else {
      warn(replay, WARNING_UNMATCHED_END);
    }
  }
  if (replay->open.size) warn(replay, WARNING_UNFINISHED_SLICE);
}

// Returns false if no complete stack is left.
static bool next_stack(const Replay *replay, SpoolCursor *samples, StackId *stack) {
  *stack = 0;
  while (spool_has_more(samples)) {
    int64_t index = spool_get(samples);
    if (index == END_OF_STACK) return true;
    *stack = reading_stack(replay->reading, *stack, frame_at(replay, index));
  }
  return false;
}

static Value next_weight(const Replay *replay, SpoolCursor *weights) {
  if (!spool_has_more(weights)) {
    warn(replay, WARNING_UNEQUAL_COLUMNS);
    return NULL_VALUE;
  }
  Text text = spool_get_text(weights);
  Value weight = json_number(text);
  int64_t time;
  if (is_time(replay->profile->unit)) {
    weight = json_scaled_integer(text, replay->scale, &time) ? integer_value(time) : NULL_VALUE;
  }
  if (weight.type == VALUE_NULL) warn(replay, WARNING_BAD_RECORD);
  return weight.type == VALUE_REAL ? simplest_number(weight.real) : weight;
}

// Samples in a unit of time are laid end to end from startValue, as speedscope draws them.
static void add_samples(const Replay *replay, SpoolCursor *samples, SpoolCursor *weights) {
  const Reading *reading = replay->reading;
  const SpeedscopeProfile *profile = replay->profile;
  MetricId count_metric = reading_metric(reading, "samples", "count");
  MetricId weight_metric = metric_of_weights(replay);
  if (profile->unit == UNIT_BYTES) builder_metrics(reading->builder)->preferred = weight_metric;
  Sample sample = {profile->thread, .ts = NO_TIME};
  if (is_time(profile->unit)) sample.ts = spooled_time(replay, profile->start_value, 0);
  while (next_stack(replay, samples, &sample.stack)) {
    Value weight = next_weight(replay, weights);
    if (weight_metric != count_metric || weight.type == VALUE_NULL) {
      builder_sample(reading->builder, &sample, count_metric, integer_value(1), reading->error);
    }
    if (weight.type == VALUE_NULL) continue;
    builder_sample(reading->builder, &sample, weight_metric, weight, reading->error);
    if (sample.ts != NO_TIME) sample.ts = saturating_add(sample.ts, max_int64(weight.integer, 0));
  }
  if (spool_has_more(weights)) warn(replay, WARNING_UNEQUAL_COLUMNS);
}

bool speedscope_add_profile(const Reading *reading, const Spool *spool, const Buffer *frames,
                            const SpeedscopeProfile *profile) {
  SpeedscopeUnit unit = profile->unit;
  Replay replay = {reading,
                   spool,
                   frames,
                   profile,
                   .scale = is_time(unit) ? 3 * (unit - UNIT_NANOSECONDS) : 0,
                   .now = NO_TIME};
  SpoolCursor events = spool_read(spool, profile->events);
  SpoolCursor samples = spool_read(spool, profile->samples);
  SpoolCursor weights = spool_read(spool, profile->weights);
  if (spool_has_more(&events)) {
    if (!is_time(unit) && unit != UNIT_BYTES) warn(&replay, WARNING_UNKNOWN_UNIT);
    if (unit == UNIT_BYTES) {
      add_byte_samples(&replay, &events);
    } else {
      add_calls(&replay);
    }
  } else if (spool_has_more(&samples)) {
    if (unit == UNIT_MISSING) warn(&replay, WARNING_UNKNOWN_UNIT);
    add_samples(&replay, &samples, &weights);
  }
  spool_cursor_free(&events);
  spool_cursor_free(&samples);
  spool_cursor_free(&weights);
  buffer_check(&replay.open, reading->error);
  buffer_free(&replay.open);
  return !error_occurred(reading->error);
}

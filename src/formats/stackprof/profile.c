#include "formats/stackprof/profile.h"

#include "base/id_cache.h"

// stackprof stops at 2,048 frames. A depth beyond this is some other number of the list.
enum { MAX_STACK_DEPTH = 1 << 20, NS_PER_MICROSECOND = 1000 };

typedef struct {
  int64_t id;
  int64_t line;
} Place;

typedef struct {
  Place place;
  StackId stack;
} Level;

// Goes through one of the lists beside the stacks.
typedef struct {
  SpoolCursor cursor;
  int64_t offset;
  bool is_usable;  // the file has it, and it has matched the stacks so far
} Column;

typedef struct {
  const Reading *reading;
  const StackprofProfile *profile;
  MetricId samples;
  MetricId weights;  // `time` or `objects`, or 0
  int64_t weight;    // of one sample, going by the interval; 0 without one

  // Of a raw recording.
  ThreadId thread;
  Column lines;
  Column timestamps;
  Column deltas;
  Buffer places;  // Place: the current run's, from the root
  Buffer levels;  // Level: of the stack that was built last
  IdCache known_stacks;
  int64_t elapsed;  // the sum of the deltas
} Replay;

static void warn(const Replay *replay, WarningKind kind, int64_t offset) {
  warnings_add(replay->reading->warnings, kind, offset);
}

static FrameId frame_with_id(const Replay *replay, int64_t id, int64_t offset) {
  uint32_t number = interner_find(&replay->profile->frame_ids, KEY_OF(id));
  return number ? BUFFER_ITEMS(StackprofFrame, &replay->profile->frames)[number - 1].frame
                : reading_missing_frame(replay->reading, offset);
}

static void choose_metrics(Replay *replay) {
  const Reading *reading = replay->reading;
  StackprofMode mode = replay->profile->mode;
  int64_t interval = replay->profile->interval;
  replay->samples = reading_metric(reading, "samples", "count");
  if (mode == MODE_CUSTOM) return;
  if (mode == MODE_UNKNOWN || interval <= 0) {
    warn(replay, WARNING_UNKNOWN_UNIT, 0);
  } else if (mode == MODE_OBJECT) {
    replay->weights = reading_metric(reading, "objects", "count");
    replay->weight = interval;
  } else {
    replay->weights = reading_metric(reading, "time", "ns");
    replay->weight = saturating_multiply(interval, NS_PER_MICROSECOND);
  }
  builder_metrics(reading->builder)->preferred = replay->weights;
}

static void add_totals(const Replay *replay, MetricId metric, int64_t weight) {
  const Reading *reading = replay->reading;
  const StackprofFrame *frames = BUFFER_ITEMS(StackprofFrame, &replay->profile->frames);
  for (size_t i = 0; i < BUFFER_COUNT(StackprofFrame, &replay->profile->frames); i++) {
    if (frames[i].self >= 0 && frames[i].total >= 0) {
      builder_function_total(reading->builder, frames[i].frame, metric,
                             saturating_multiply(frames[i].self, weight),
                             saturating_multiply(frames[i].total, weight), reading->error);
    } else if (metric == replay->samples) {
      warn(replay, WARNING_BAD_RECORD, replay->profile->edges.offset);
    }
  }
}

static void add_edge(const Replay *replay, SpoolCursor *edges) {
  const Reading *reading = replay->reading;
  int64_t offset = replay->profile->edges.offset;
  FrameId caller = frame_with_id(replay, spool_get(edges), offset);
  FrameId callee = frame_with_id(replay, spool_get(edges), offset);
  int64_t count = spool_get(edges);
  if (count < 0) {
    warn(replay, WARNING_BAD_RECORD, offset);
    return;
  }
  builder_call_edge(reading->builder, caller, callee, replay->samples, count, reading->error);
  if (!replay->weights) return;
  builder_call_edge(reading->builder, caller, callee, replay->weights,
                    saturating_multiply(count, replay->weight), reading->error);
}

static void add_call_graph(const Replay *replay) {
  add_totals(replay, replay->samples, 1);
  if (replay->weights) add_totals(replay, replay->weights, replay->weight);
  SpoolCursor edges = spool_read(&replay->profile->spool, replay->profile->edges.part);
  while (spool_has_more(&edges)) add_edge(replay, &edges);
  spool_cursor_free(&edges);
}

static Column column_open(const Replay *replay, StackprofList list) {
  return (Column){spool_read(&replay->profile->spool, list.part), list.offset,
                  list.part.start < list.part.end};
}

static void column_abandon(const Replay *replay, Column *column) {
  if (column->is_usable) warn(replay, WARNING_UNEQUAL_COLUMNS, column->offset);
  column->is_usable = false;
}

// Whether it has another value, as it should.
static inline bool column_goes_on(const Replay *replay, Column *column) {
  if (column->is_usable && !spool_has_more(&column->cursor)) column_abandon(replay, column);
  return column->is_usable;
}

static inline int64_t column_next(const Replay *replay, Column *column) {
  return column_goes_on(replay, column) ? spool_get(&column->cursor) : 0;
}

static void column_close(const Replay *replay, Column *column) {
  if (spool_has_more(&column->cursor)) column_abandon(replay, column);
  spool_cursor_free(&column->cursor);
}

// In nanoseconds, or NO_TIME.
static int64_t next_time(const Replay *replay, Column *column) {
  if (!column_goes_on(replay, column)) return NO_TIME;
  int64_t time = spool_get(&column->cursor);
  if (time >= 0 && time <= INT64_MAX / NS_PER_MICROSECOND) return time * NS_PER_MICROSECOND;
  warn(replay, WARNING_BAD_RECORD, column->offset);
  return NO_TIME;
}

static bool read_places(Replay *replay, SpoolCursor *stacks, size_t depth) {
  replay->places.size = 0;
  if (!buffer_reserve(&replay->places, depth * sizeof(Place))) {
    return FAIL_MEMORY(replay->reading->error);
  }
  replay->places.size = depth * sizeof(Place);
  Place *places = BUFFER_ITEMS(Place, &replay->places);
  if (column_next(replay, &replay->lines) != (int64_t)depth) column_abandon(replay, &replay->lines);
  for (size_t i = 0; i < depth; i++) {
    places[i] = (Place){spool_get(stacks), column_next(replay, &replay->lines)};
  }
  column_next(replay, &replay->lines);  // the count again
  return true;
}

static FrameId frame_at(const Replay *replay, Place place) {
  const Reading *reading = replay->reading;
  FrameId frame = frame_with_id(replay, place.id, replay->profile->stacks.offset);
  return dictionary_frame_at_line(builder_dictionary(reading->builder), frame, place.line,
                                  reading->error);
}

// Most of a new stack is usually the one before.
static StackId build_stack(Replay *replay) {
  const Place *places = BUFFER_ITEMS(Place, &replay->places);
  const Level *levels = BUFFER_ITEMS(Level, &replay->levels);
  size_t depth = BUFFER_COUNT(Place, &replay->places);
  size_t reach = min_size(depth, BUFFER_COUNT(Level, &replay->levels));
  size_t shared = 0;
  while (shared < reach && !memcmp(&places[shared], &levels[shared].place, sizeof(Place))) shared++;
  StackId stack = shared ? levels[shared - 1].stack : 0;
  replay->levels.size = shared * sizeof(Level);
  for (size_t i = shared; i < depth; i++) {
    stack = reading_stack(replay->reading, stack, frame_at(replay, places[i]));
    Level level = {places[i], stack};
    if (!BUFFER_PUSH(&replay->levels, level)) return FAIL_MEMORY(replay->reading->error);
  }
  return stack;
}

static StackId find_stack(Replay *replay) {
  StackId *stack =
      id_cache_slot(&replay->known_stacks, buffer_text(&replay->places), replay->reading->error);
  if (stack && !*stack) *stack = build_stack(replay);
  return stack ? *stack : 0;
}

static void add_sample(const Replay *replay, const Sample *sample, int64_t count, int64_t weight) {
  const Reading *reading = replay->reading;
  builder_sample(reading->builder, sample, replay->samples, integer_value(count), reading->error);
  if (!replay->weights) return;
  builder_sample(reading->builder, sample, replay->weights, integer_value(weight), reading->error);
}

// Signals are lost while Ruby cannot take them, so a wall sample stands for all the time since the
// last. The deltas are wall time in every mode, and so are no weights in the others.
static void add_timed_sample(Replay *replay, StackId stack) {
  Sample sample = {replay->thread, next_time(replay, &replay->timestamps), .stack = stack};
  int64_t delta = next_time(replay, &replay->deltas);
  SpoolPart timestamps = replay->profile->timestamps.part;
  if (delta != NO_TIME && timestamps.start == timestamps.end) {
    sample.ts = replay->elapsed = saturating_add(replay->elapsed, delta);
  }
  bool is_measured = replay->profile->mode == MODE_WALL && delta != NO_TIME;
  add_sample(replay, &sample, 1, is_measured ? delta : replay->weight);
}

// Samples without times cannot be told apart, and become one.
static void add_run(Replay *replay, StackId stack, int64_t count) {
  for (; count; count--) {
    bool has_timestamp = column_goes_on(replay, &replay->timestamps);
    if (!column_goes_on(replay, &replay->deltas) && !has_timestamp) break;
    add_timed_sample(replay, stack);
  }
  Sample sample = {replay->thread, NO_TIME, .stack = stack};
  if (count) add_sample(replay, &sample, count, saturating_multiply(count, replay->weight));
}

// False if it is unusable. Nothing marks where the next one starts, so the rest is lost too.
static bool read_run(Replay *replay, SpoolCursor *stacks) {
  int64_t depth = spool_get(stacks);
  if (depth < 0 || depth > MAX_STACK_DEPTH || !read_places(replay, stacks, (size_t)depth))
    return false;
  int64_t count = spool_has_more(stacks) ? spool_get(stacks) : -1;
  if (count < 0) return false;
  add_run(replay, find_stack(replay), count);
  return true;
}

static void add_runs(Replay *replay) {
  const StackprofProfile *profile = replay->profile;
  SpoolCursor stacks = spool_read(&profile->spool, profile->stacks.part);
  replay->thread = reading_only_thread(replay->reading);
  replay->lines = column_open(replay, profile->lines);
  replay->timestamps = column_open(replay, profile->timestamps);
  replay->deltas = column_open(replay, profile->deltas);
  while (spool_has_more(&stacks)) {
    if (read_run(replay, &stacks)) continue;
    warn(replay, spool_has_more(&stacks) ? WARNING_BROKEN_REST : WARNING_BAD_RECORD,
         profile->stacks.offset);
    break;
  }
  column_close(replay, &replay->lines);
  column_close(replay, &replay->timestamps);
  column_close(replay, &replay->deltas);
  spool_cursor_free(&stacks);
  id_cache_free(&replay->known_stacks);
  BUFFERS_FREE(&replay->places, &replay->levels);
}

bool stackprof_add_profile(const Reading *reading, const StackprofProfile *profile) {
  Replay replay = {reading, .profile = profile};
  choose_metrics(&replay);
  add_runs(&replay);
  if (builder_is_empty(reading->builder)) add_call_graph(&replay);
  return !error_occurred(reading->error);
}

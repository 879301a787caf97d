#include "formats/stackprof/profile.h"

#include "base/id_cache.h"
#include "formats/long_sample.h"
#include "formats/stackprof/wall_clock.h"

// stackprof records at most 2,048 frames. A "depth" above this limit means that the list is out of
// step, and the number is really something else.
enum { MAX_STACK_DEPTH = 1 << 20 };

// An entry of `raw`, and the matching entry of `raw_lines`.
typedef struct {
  int64_t id;
  int64_t line;
} RawFrame;

// A frame of the previous stack, and the stack that ends in it.
typedef struct {
  RawFrame raw_frame;
  StackId stack;
} Level;

// A cursor over one of the lists that run parallel to the stacks.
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
  int64_t weight;    // of one sample, from the interval; 0 if there is no interval

  // Only for raw recordings.
  ThreadId thread;
  Column lines;
  Column timestamps;
  Column deltas;
  Buffer raw_frames;  // RawFrame: the current run's stack, root first
  Buffer levels;      // Level: the stack that was built last
  IdCache stack_cache;
  WallClock wall_clock;
  int64_t elapsed;  // the sum of the deltas, in the other modes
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

static void add_line(const Replay *replay, FrameId frame, int64_t self, int64_t in_calls,
                     bool has_weights) {
  Builder *builder = replay->reading->builder;
  Error *error = replay->reading->error;
  builder_line_total(builder, frame, replay->samples, self, in_calls, error);
  if (!has_weights) return;
  builder_line_total(builder, frame, replay->weights, saturating_multiply(self, replay->weight),
                     saturating_multiply(in_calls, replay->weight), error);
}

// A recursion is counted at each level, so a line's total is limited to that of its frame. What a
// frame's lines leave of its samples, which for a C function is all, is stored without a line.
static void add_line_counts(const Replay *replay, bool has_weights) {
  const StackprofProfile *profile = replay->profile;
  const StackprofLine *lines = BUFFER_ITEMS(StackprofLine, &profile->line_counts);
  size_t line_count = BUFFER_COUNT(StackprofLine, &profile->line_counts);
  Dictionary *dictionary = builder_dictionary(replay->reading->builder);
  for (size_t i = 0, at = 0; line_count && i < BUFFER_COUNT(StackprofFrame, &profile->frames);
       i++) {
    StackprofFrame frame = BUFFER_ITEMS(StackprofFrame, &profile->frames)[i];
    bool is_valid = frame.self >= 0 && frame.total >= frame.self;
    int64_t self_left = frame.self;
    int64_t calls_left = is_valid ? frame.total - frame.self : 0;
    for (; at < line_count && lines[at].frame == i; at++) {
      if (!is_valid) continue;
      int64_t self = lines[at].self;
      int64_t in_calls = max_int64(min_int64(lines[at].total, frame.total) - self, 0);
      add_line(
          replay,
          dictionary_frame_at_line(dictionary, frame.frame, lines[at].line, replay->reading->error),
          self, in_calls, has_weights);
      self_left = max_int64(self_left - self, 0);
      calls_left = max_int64(calls_left - in_calls, 0);
    }
    if (is_valid && (self_left || calls_left))
      add_line(replay, frame.frame, self_left, calls_left, has_weights);
  }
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

// Called when a value is due. If the column has run out, abandons it with a warning.
static inline bool column_has_more(const Replay *replay, Column *column) {
  if (column->is_usable && !spool_has_more(&column->cursor)) column_abandon(replay, column);
  return column->is_usable;
}

static inline int64_t column_next(const Replay *replay, Column *column) {
  return column_has_more(replay, column) ? spool_get(&column->cursor) : 0;
}

static void column_close(const Replay *replay, Column *column) {
  if (spool_has_more(&column->cursor)) column_abandon(replay, column);
  spool_cursor_free(&column->cursor);
}

// Returns nanoseconds, or NO_TIME.
static int64_t next_time(const Replay *replay, Column *column) {
  if (!column_has_more(replay, column)) return NO_TIME;
  int64_t time = stackprof_nanoseconds(spool_get(&column->cursor));
  if (time == NO_TIME) warn(replay, WARNING_BAD_RECORD, column->offset);
  return time;
}

static bool read_raw_frames(Replay *replay, SpoolCursor *stacks, size_t depth) {
  replay->raw_frames.size = 0;
  if (!buffer_reserve(&replay->raw_frames, depth * sizeof(RawFrame))) {
    return FAIL_MEMORY(replay->reading->error);
  }
  replay->raw_frames.size = depth * sizeof(RawFrame);
  RawFrame *raw_frames = BUFFER_ITEMS(RawFrame, &replay->raw_frames);
  if (column_next(replay, &replay->lines) != (int64_t)depth) column_abandon(replay, &replay->lines);
  for (size_t i = 0; i < depth; i++) {
    raw_frames[i] = (RawFrame){spool_get(stacks), column_next(replay, &replay->lines)};
  }
  column_next(replay, &replay->lines);  // skips the run's count, which `raw_lines` repeats
  return true;
}

static FrameId frame_at(const Replay *replay, RawFrame raw_frame) {
  const Reading *reading = replay->reading;
  FrameId frame = frame_with_id(replay, raw_frame.id, replay->profile->stacks.offset);
  return dictionary_frame_at_line(builder_dictionary(reading->builder), frame, raw_frame.line,
                                  reading->error);
}

// Consecutive stacks usually share their outer frames, whose lookups are skipped.
static StackId build_stack(Replay *replay) {
  const RawFrame *raw_frames = BUFFER_ITEMS(RawFrame, &replay->raw_frames);
  const Level *levels = BUFFER_ITEMS(Level, &replay->levels);
  size_t depth = BUFFER_COUNT(RawFrame, &replay->raw_frames);
  size_t max_shared = min_size(depth, BUFFER_COUNT(Level, &replay->levels));
  size_t shared = 0;
  while (shared < max_shared &&
         !memcmp(&raw_frames[shared], &levels[shared].raw_frame, sizeof(RawFrame)))
    shared++;
  StackId stack = shared ? levels[shared - 1].stack : 0;
  replay->levels.size = shared * sizeof(Level);
  for (size_t i = shared; i < depth; i++) {
    stack = reading_stack(replay->reading, stack, frame_at(replay, raw_frames[i]));
    Level level = {raw_frames[i], stack};
    if (!BUFFER_PUSH(&replay->levels, level)) return FAIL_MEMORY(replay->reading->error);
  }
  return stack;
}

static StackId find_stack(Replay *replay) {
  StackId *stack =
      id_cache_slot(&replay->stack_cache, buffer_text(&replay->raw_frames), replay->reading->error);
  if (stack && !*stack) *stack = build_stack(replay);
  return stack ? *stack : 0;
}

static void add_sample(const Replay *replay, const Sample *sample, int64_t count, int64_t weight) {
  const Reading *reading = replay->reading;
  builder_sample(reading->builder, sample, replay->samples, integer_value(count), reading->error);
  if (!replay->weights) return;
  builder_sample(reading->builder, sample, replay->weights, integer_value(weight), reading->error);
}

// Ruby drops timer signals while it cannot handle them, so in wall mode a sample is weighted by the
// measured time since the previous one.
static void add_wall_sample(Replay *replay, StackId stack, int64_t delta) {
  int64_t dur = delta == NO_TIME ? replay->weight : delta;
  Sample sample = {replay->thread, wall_clock_next(&replay->wall_clock, dur), .stack = stack};
  // The pieces of two samples that overlap would alternate.
  int64_t interval = replay->wall_clock.is_overlapped ? 0 : replay->weight;
  long_sample_add(replay->reading, &(LongSample){sample, replay->samples, 1, replay->weights, dur},
                  interval);
}

// The deltas are always wall time, so the other modes cannot use them as weights.
static void add_timed_sample(Replay *replay, StackId stack) {
  Sample sample = {replay->thread, next_time(replay, &replay->timestamps), .stack = stack};
  int64_t delta = next_time(replay, &replay->deltas);
  if (replay->profile->mode == MODE_WALL && replay->weights) {
    add_wall_sample(replay, stack, delta);
    return;
  }
  SpoolPart timestamps = replay->profile->timestamps.part;
  if (delta != NO_TIME && timestamps.start == timestamps.end) {
    sample.ts = replay->elapsed = saturating_add(replay->elapsed, delta);
  }
  add_sample(replay, &sample, 1, replay->weight);
}

// Adds `count` samples of one stack. Those that have no time are merged into a single row.
static void add_run(Replay *replay, StackId stack, int64_t count) {
  for (; count; count--) {
    bool has_timestamp = column_has_more(replay, &replay->timestamps);
    if (!column_has_more(replay, &replay->deltas) && !has_timestamp) break;
    add_timed_sample(replay, stack);
  }
  Sample sample = {replay->thread, NO_TIME, .stack = stack};
  if (count) add_sample(replay, &sample, count, saturating_multiply(count, replay->weight));
}

// Returns false if the run is malformed. Runs have no delimiter, so all later ones are lost too.
static bool read_run(Replay *replay, SpoolCursor *stacks) {
  int64_t depth = spool_get(stacks);
  if (depth < 0 || depth > MAX_STACK_DEPTH || !read_raw_frames(replay, stacks, (size_t)depth))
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
  replay->wall_clock = wall_clock_open(profile, replay->weight);
  while (spool_has_more(&stacks)) {
    if (read_run(replay, &stacks)) continue;
    warn(replay, spool_has_more(&stacks) ? WARNING_BROKEN_REST : WARNING_BAD_RECORD,
         profile->stacks.offset);
    break;
  }
  column_close(replay, &replay->lines);
  column_close(replay, &replay->timestamps);
  column_close(replay, &replay->deltas);
  wall_clock_free(&replay->wall_clock);
  spool_cursor_free(&stacks);
  id_cache_free(&replay->stack_cache);
  BUFFERS_FREE(&replay->raw_frames, &replay->levels);
}

bool stackprof_add_profile(const Reading *reading, const StackprofProfile *profile) {
  Replay replay = {reading, .profile = profile};
  choose_metrics(&replay);
  add_runs(&replay);
  if (builder_is_empty(reading->builder)) {
    add_call_graph(&replay);
    add_line_counts(&replay, replay.weights != 0);
  } else if (profile->lines.part.start == profile->lines.part.end) {
    add_line_counts(&replay, false);
  }
  return !error_occurred(reading->error);
}

#include "formats/v8/profiles.h"

#include "input/json/number.h"

enum { MICROSECOND_DIGITS = 3, SECOND_DIGITS = 9, SAMPLES_IN_BATCH = 256 };

// Spooled for an element that is not a number. It equals both NO_TIME and NO_V8_ID.
#define NO_NUMBER INT64_MIN

// The spooled columns of a run of samples. A whole profile is one chunk.
typedef struct {
  int64_t profile;
  int64_t ts;
  int64_t offset;
  SpoolPart nodes;
  SpoolPart times;
  SpoolPart lines;
  int64_t has_timestamps;  // else `times` are deltas
} Chunk;

// A startTime or endTime, converted from both possible units. The old form uses seconds and the new
// one microseconds, and the form may not be known until later.
typedef struct {
  int64_t if_microseconds;
  int64_t if_seconds;
} RawTime;

// The state of parsing one profile or chunk.
typedef struct {
  V8Profiles *profiles;
  JsonReader *json;
  Chunk chunk;
  size_t sample_count;
  RawTime start;
  RawTime end;
  bool is_old_form;
  bool keeps_metadata;
} ChunkParser;

void v8_profiles_open(V8Profiles *profiles, const Reading *reading) {
  *profiles = (V8Profiles){reading, .tree = {reading}, .parser = {&profiles->tree},
                           .timing = {reading}, .spool = reading_spool(reading)};
}

V8ProfileId v8_add_profile(V8Profiles *profiles, ThreadId thread, int64_t offset) {
  V8Profile profile = {thread, offset, NO_TIME, .end = NO_TIME};
  if (!BUFFER_PUSH(&profiles->profiles, profile)) return FAIL_MEMORY(profiles->reading->error);
  return (V8ProfileId)BUFFER_COUNT(V8Profile, &profiles->profiles);
}

static inline int64_t scaled(Text value, unsigned scale) {
  int64_t number;
  return json_scaled_integer(value, scale, &number) ? number : NO_NUMBER;
}

static RawTime take_raw_time(JsonReader *json) {
  Text value = json_take(json);
  return (RawTime){scaled(value, MICROSECOND_DIGITS), scaled(value, SECOND_DIGITS)};
}

typedef struct {
  SpoolPart part;
  size_t count;
} Column;

// Fast path: most of a large file is runs of integers such as ",1052". Spools the run as far as the
// window reaches, and returns how many integers it had.
static size_t spool_plain_run(Spool *spool, Window *input, unsigned scale) {
  const char *at = input->at;
  size_t count = 0;
  for (int64_t number; *at == ','; count++) {
    const char *end = json_take_digits(at + 1, &number);
    if (!end || *end != ',' ||
        __builtin_mul_overflow(number, (int64_t)JSON_POWERS_OF_TEN[scale], &number)) {
      break;
    }
    spool_put(spool, number);
    at = end;
  }
  input->at = at;
  return count;
}

static Column read_column(const ChunkParser *parser, unsigned scale) {
  Spool *spool = &parser->profiles->spool;
  JsonReader *json = parser->json;
  int64_t start = spool_position(spool);
  size_t count = 0;
  for (JsonWalk walk = json_walk_array(json); json_step(&walk);) {
    // A heap profile's samples are objects. They repeat the sizes in its nodes, so they are
    // skipped.
    bool is_object = *json->input->at == '{';
    int64_t number;
    if (!json_take_scaled(json, scale, &number)) number = NO_NUMBER;
    if (is_object || json->stopped) continue;
    spool_put(spool, number);
    count += 1 + spool_plain_run(spool, json->input, scale);
  }
  return (Column){{start, spool_position(spool)}, count};
}

static void read_member(ChunkParser *parser) {
  JsonReader *json = parser->json;
  V8NodeParser *node_parser = &parser->profiles->parser;
  Chunk *chunk = &parser->chunk;
  if (json_at_key(json, "nodes")) {
    for (JsonWalk walk = json_walk_array(json); json_step(&walk);) {
      v8_read_node(node_parser, json, (V8ProfileId)chunk->profile);
    }
  } else if (json_at_key(json, "head")) {
    parser->is_old_form = true;
    v8_read_node(node_parser, json, (V8ProfileId)chunk->profile);
  } else if (json_at_key(json, "samples")) {
    Column nodes = read_column(parser, 0);
    chunk->nodes = nodes.part;
    parser->sample_count = nodes.count;
  } else if (json_at_key(json, "timeDeltas") || json_at_key(json, "timestamps")) {
    chunk->has_timestamps = json_at_key(json, "timestamps");
    chunk->times = read_column(parser, MICROSECOND_DIGITS).part;
  } else if (json_at_key(json, "lines")) {
    chunk->lines = read_column(parser, 0).part;
  } else if (json_at_key(json, "startTime")) {
    parser->start = take_raw_time(json);
  } else if (json_at_key(json, "endTime")) {
    parser->end = take_raw_time(json);
  } else if (parser->keeps_metadata) {
    reading_take_metadata(parser->profiles->reading, json);
  } else {
    json_skip(json);
  }
}

static void read_members(ChunkParser *parser) {
  for (JsonWalk walk = json_walk_object(parser->json); json_step(&walk);) read_member(parser);
}

static ChunkParser begin_chunk(V8Profiles *profiles, JsonReader *json, V8ProfileId id, int64_t ts) {
  return (ChunkParser){profiles, json, .chunk = {id, ts, .offset = window_offset(json->input)},
                       .start = {NO_TIME, NO_TIME}, .end = {NO_TIME, NO_TIME}};
}

static bool is_empty(SpoolPart part) { return part.start == part.end; }

static void queue_chunk(V8Profiles *profiles, const Chunk *chunk) {
  const Reading *reading = profiles->reading;
  if (is_empty(chunk->nodes) && is_empty(chunk->times)) return;
  v8_profile_at(profiles, (V8ProfileId)chunk->profile)->has_samples |= !is_empty(chunk->nodes);
  if (!profiles->chunks) {
    profiles->chunks =
        sorter_create(builder_space(reading->builder), sizeof *chunk, 2, reading->error);
  }
  if (profiles->chunks) sorter_add(profiles->chunks, chunk, reading->error);
}

// Whether every sample has a time, and the times are nearly in order as timing.h defines it.
static bool is_nearly_in_order(const V8Profiles *profiles, const ChunkParser *parser,
                               int64_t start) {
  const Chunk *chunk = &parser->chunk;
  SpoolCursor times = spool_read(&profiles->spool, chunk->times);
  int64_t earlier[V8_MAX_DISPLACEMENT];
  int64_t earliest_allowed = NO_TIME + 1;
  int64_t now = start == NO_TIME ? chunk->ts : start;
  size_t count = 0;
  for (; spool_has_more(&times); count++) {
    int64_t time = spool_get(&times);
    now = chunk->has_timestamps ? time : saturating_add(now, time);
    int64_t *oldest = &earlier[count % V8_MAX_DISPLACEMENT];
    if (count >= V8_MAX_DISPLACEMENT) earliest_allowed = max_int64(earliest_allowed, *oldest);
    if (time == NO_NUMBER || now < earliest_allowed) break;
    *oldest = now;
  }
  spool_cursor_free(&times);
  return count >= parser->sample_count;
}

// Whether any node has a "selfSize", which becomes a sample without a time.
static bool has_sizes(const V8Tree *tree) {
  for (V8NodeId id = 1; id <= v8_tree_count(tree); id++) {
    if (v8_tree_at(tree, id)->self_size) return true;
  }
  return false;
}

void v8_read_profile(V8Profiles *profiles, JsonReader *json, ThreadId thread, bool is_whole_file) {
  V8ProfileId id = v8_add_profile(profiles, thread, window_offset(json->input));
  if (!id) return;
  ChunkParser parser = begin_chunk(profiles, json, id, 0);
  parser.keeps_metadata = is_whole_file;
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    // The inspector's reply wraps the profile in a "profile" member, and is often saved unchanged.
    (json_at_key(json, "profile") ? read_members : read_member)(&parser);
  }
  V8Profile *profile = v8_profile_at(profiles, id);
  bool is_old = parser.is_old_form;
  profile->start = is_old ? parser.start.if_seconds : parser.start.if_microseconds;
  profile->end = is_old ? parser.end.if_seconds : parser.end.if_microseconds;
  queue_chunk(profiles, &parser.chunk);
  // A file without samples needs no sorting either: it has only the nodes' self costs, which are
  // untimed and on one thread.
  if (is_whole_file &&
      (!parser.sample_count ||
       (!has_sizes(&profiles->tree) && is_nearly_in_order(profiles, &parser, profile->start)))) {
    v8_timing_expect_order(&profiles->timing, thread);
  }
}

void v8_read_chunk(V8Profiles *profiles, JsonReader *json, V8ProfileId profile, int64_t ts) {
  ChunkParser parser = begin_chunk(profiles, json, profile, ts);
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    if (json_at_key(json, "cpuProfile")) {
      // Ignore an endTime in here: tools that embed a whole profile leave it on another clock.
      RawTime end = parser.end;
      read_members(&parser);
      parser.end = end;
    } else {
      read_member(&parser);
    }
  }
  int64_t *end = &v8_profile_at(profiles, profile)->end;
  *end = max_int64(*end, parser.end.if_microseconds);
  queue_chunk(profiles, &parser.chunk);
}

// A profile's running time, which carries over from one chunk to the next.
typedef struct {
  int64_t now;  // NO_TIME until a sample needs it
  int64_t latest;
} Clock;

// Returns the next sample's time, or NO_TIME if the file gives none.
static inline int64_t next_time(const V8Profiles *profiles, const Chunk *chunk, SpoolCursor *times,
                                Clock *clock) {
  Warnings *warnings = profiles->reading->warnings;
  int64_t time = spool_has_more(times) ? spool_get(times) : NO_NUMBER;
  if (time == NO_NUMBER) {
    if (!is_empty(chunk->times)) warnings_add(warnings, WARNING_UNEQUAL_COLUMNS, chunk->offset);
    return NO_TIME;
  }
  if (clock->now == NO_TIME && !chunk->has_timestamps) {
    warnings_add(warnings, WARNING_MISSING_START, chunk->offset);
    clock->now = chunk->ts;
  }
  clock->now = chunk->has_timestamps ? time : saturating_add(clock->now, time);
  clock->latest = max_int64(clock->latest, clock->now);
  return clock->now;
}

static void add_chunk(V8Profiles *profiles, const Chunk *chunk, Clock *clock) {
  SpoolCursor nodes = spool_read(&profiles->spool, chunk->nodes);
  SpoolCursor times = spool_read(&profiles->spool, chunk->times);
  SpoolCursor lines = spool_read(&profiles->spool, chunk->lines);
  V8Sample sample = {chunk->profile, .weight = 1,
                     .thread = v8_profile_at(profiles, (V8ProfileId)chunk->profile)->thread};
  while (spool_has_more(&nodes)) {
    // Stack lookups often miss the CPU cache. Batching them in a tight loop lets the misses
    // overlap.
    StackId stacks[SAMPLES_IN_BATCH];
    size_t count = 0;
    while (count < SAMPLES_IN_BATCH && spool_has_more(&nodes)) {
      V8Key key = {chunk->profile, spool_get(&nodes)};
      int64_t line = spool_has_more(&lines) ? spool_get(&lines) : 0;
      stacks[count++] = v8_tree_stack_of_key(&profiles->tree, key, line, chunk->offset);
    }
    for (size_t i = 0; i < count; i++) {
      sample.stack = stacks[i];
      sample.ts = next_time(profiles, chunk, &times, clock);
      v8_timing_add(&profiles->timing, &sample);
    }
  }
  if (spool_has_more(&times)) {
    warnings_add(profiles->reading->warnings, WARNING_UNEQUAL_COLUMNS, chunk->offset);
  }
  while (spool_has_more(&times)) next_time(profiles, chunk, &times, clock);
  spool_cursor_free(&nodes);
  spool_cursor_free(&times);
  spool_cursor_free(&lines);
}

static void add_chunks(V8Profiles *profiles) {
  Error *error = profiles->reading->error;
  const Chunk *chunk = sorter_next(profiles->chunks, error);
  while (chunk) {
    int64_t id = chunk->profile;
    const V8Profile *profile = v8_profile_at(profiles, (V8ProfileId)id);
    Clock clock = {profile->start, NO_TIME};
    for (; chunk && chunk->profile == id; chunk = sorter_next(profiles->chunks, error)) {
      add_chunk(profiles, chunk, &clock);
    }
    // The old form's start and end may be on another clock than its timestamps, so use the end only
    // if the last sample lies between them.
    if (clock.latest != NO_TIME && profile->start <= clock.latest && clock.latest <= profile->end) {
      v8_timing_end_series(&profiles->timing, id, profile->end);
    }
  }
}

// Adds a node's hit count or heap size as an untimed sample. Hit counts can disagree with the
// samples, so they are used only in a profile that has no samples.
static void add_self_costs(V8Profiles *profiles, V8NodeId id) {
  const Reading *reading = profiles->reading;
  const V8Node *node = v8_tree_at(&profiles->tree, id);
  const V8Profile *profile = v8_profile_at(profiles, node->profile);
  bool has_hits = node->hit_count > 0 && !profile->has_samples;
  if (!has_hits && !node->self_size) return;
  Sample sample = {profile->thread, NO_TIME,
                   .stack = v8_tree_stack(&profiles->tree, id, 0, profile->offset)};
  MetricId metric = has_hits ? reading_metric(reading, "samples", "count")
                             : reading_metric(reading, "live_bytes", "bytes");
  builder_sample(reading->builder, &sample, metric,
                 integer_value(has_hits ? node->hit_count : node->self_size), reading->error);
}

bool v8_profiles_finish(V8Profiles *profiles) {
  Error *error = profiles->reading->error;
  if (profiles->chunks && !error_occurred(error)) add_chunks(profiles);
  for (V8NodeId id = 1; id <= v8_tree_count(&profiles->tree) && !error_occurred(error); id++) {
    add_self_costs(profiles, id);
  }
  if (v8_timing_finish(&profiles->timing)) v8_store_ticks(&profiles->parser);
  return !error_occurred(error);
}

void v8_profiles_free(V8Profiles *profiles) {
  sorter_destroy(profiles->chunks);
  spool_free(&profiles->spool);
  buffer_free(&profiles->profiles);
  v8_timing_free(&profiles->timing);
  v8_nodes_free(&profiles->parser);
  v8_tree_free(&profiles->tree);
}

#include "formats/chrome/samples.h"

#include "formats/chrome/times.h"
#include "input/json/number.h"

void chrome_samples_open(ChromeSamples *samples, const Reading *reading) {
  *samples = (ChromeSamples){reading, .legacy = reading_spool(reading)};
  v8_profiles_open(&samples->profiles, reading);
}

static Text data_of(const Event *event) { return json_member(event->details.json, TEXT("data")); }

// Lets a JsonReader walk part of an event. That is strict JSON, so no scan goes past its end.
static Window window_on(Text value, const Event *event) {
  return (Window){value.data, value.data + value.size, .ended = true,
                  .end_offset = event->offset + (int64_t)value.size};
}

static JsonReader json_on(const ChromeSamples *samples, Window *window) {
  JsonReader json = reading_json(samples->reading);
  json.input = window;
  return json;
}

// The slot for the profile with this id in the thread's process, initially 0. NULL on failure.
static V8ProfileId *find_profile(ChromeSamples *samples, ThreadId thread, Text id) {
  Error *error = samples->reading->error;
  if (!thread) return NULL;
  Buffer *key = &samples->scratch;
  key->size = 0;
  BUFFER_PUSH(key,
              topology_thread_at(builder_topology(samples->reading->builder), thread)->process);
  buffer_add(key, id);
  uint32_t key_id = interner_add(&samples->profile_keys, buffer_text(key), error);
  buffer_zero_extend(&samples->profile_of_key, key_id * sizeof(V8ProfileId));
  return key_id && buffer_check(key, error) && buffer_check(&samples->profile_of_key, error)
             ? BUFFER_ITEMS(V8ProfileId, &samples->profile_of_key) + (key_id - 1)
             : NULL;
}

void chrome_start_profile(ChromeSamples *samples, ThreadId thread, Text id, const Event *event) {
  V8Profiles *profiles = &samples->profiles;
  V8ProfileId *found = find_profile(samples, thread, id);
  if (!found) return;
  // Older versions of V8 use an address as the id, which a later profile may get too.
  if (!*found || v8_profile_at(profiles, *found)->start != NO_TIME) {
    *found = v8_add_profile(profiles, thread, event->offset);
  }
  if (!*found) return;
  V8Profile *profile = v8_profile_at(profiles, *found);
  profile->thread = thread;  // chunks carry the profiler's thread instead
  Text start = json_member(data_of(event), TEXT("startTime"));
  if (!json_scaled_integer(start, MICROSECOND_DIGITS, &profile->start)) profile->start = event->ts;
}

void chrome_add_chunk(ChromeSamples *samples, ThreadId thread, Text id, const Event *event) {
  Text data = data_of(event);
  if (!json_is_object(data)) {
    warnings_add(samples->reading->warnings, WARNING_BAD_RECORD, event->offset);
    return;
  }
  V8ProfileId *found = find_profile(samples, thread, id);
  if (found && !*found) *found = v8_add_profile(&samples->profiles, thread, event->offset);
  if (!found || !*found) return;
  Window window = window_on(data, event);
  JsonReader json = json_on(samples, &window);
  v8_read_chunk(&samples->profiles, &json, *found, event->ts);
  json_reader_free(&json);
}

bool chrome_add_whole_profile(ChromeSamples *samples, ThreadId thread, const Event *event) {
  Text profile = json_member(data_of(event), TEXT("cpuProfile"));
  if (!json_is_object(profile)) return false;
  Window window = window_on(profile, event);
  JsonReader json = json_on(samples, &window);
  v8_read_profile(&samples->profiles, &json, thread, false);
  json_reader_free(&json);
  return true;
}

// 7, 7.0 and "7" are one id. Other text gets a negative one.
static int64_t frame_id(ChromeSamples *samples, Text text) {
  int64_t id;
  if (!text.data) return NO_V8_ID;
  if (text.size > 2 && text_equal(text_after(text, text.size - 2), TEXT(".0"))) text.size -= 2;
  if (text_to_int64(text, &id) && id >= 0) return id;
  return -(int64_t)interner_add(&samples->frame_names, text, samples->reading->error);
}

void chrome_add_legacy_sample(ChromeSamples *samples, const LegacySample *sample) {
  int64_t frame = frame_id(samples, json_text(sample->frame, &samples->scratch));
  if (frame == NO_V8_ID ||
      (sample->weight.data && json_number(sample->weight).type == VALUE_NULL)) {
    warnings_add(samples->reading->warnings, WARNING_BAD_RECORD, sample->offset);
    return;
  }
  const int64_t numbers[] = {sample->thread, sample->tid, sample->ts, sample->offset, frame};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) spool_put(&samples->legacy, numbers[i]);
  spool_put_text(&samples->legacy, sample->weight);
}

static void add_stack_frame(ChromeSamples *samples, const JsonReader *json, Text object) {
  V8Tree *tree = &samples->profiles.tree;
  V8NodeId node = v8_tree_add(tree, samples->stack_frames);
  if (!node) return;
  Frame frame = {0};
  for (JsonItems item = json_items(object); item.in_object && json_next_item(&item);) {
    if (text_equal(item.key, TEXT("\"name\""))) {
      frame.name = json_text(item.value, &samples->name);
    } else if (text_equal(item.key, TEXT("\"category\""))) {
      frame.category = json_text(item.value, &samples->category);
    } else if (text_equal(item.key, TEXT("\"parent\""))) {
      int64_t parent = frame_id(samples, json_text(item.value, &samples->scratch));
      if (parent != NO_V8_ID) v8_tree_set_parent(tree, node, parent);
    }
  }
  if (frame.name.data) v8_tree_at(tree, node)->frame = reading_frame(samples->reading, &frame);
  if (!v8_tree_set_id(tree, node, frame_id(samples, buffer_text(&json->key)))) {
    json_warn(json, WARNING_BAD_RECORD);
  }
}

void chrome_read_stack_frames(ChromeSamples *samples, JsonReader *json) {
  if (!samples->stack_frames) {
    samples->stack_frames = v8_add_profile(&samples->profiles, 0, window_offset(json->input));
  }
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    Text object = json_take(json);
    if (object.data) add_stack_frame(samples, json, object);
  }
}

// The first thread with each tid.
typedef struct {
  Interner tids;
  Buffer threads;  // ThreadId, by tid
} ThreadIndex;

static void index_threads(const Reading *reading, ThreadIndex *index) {
  const Topology *topology = builder_topology(reading->builder);
  for (ThreadId id = 1; id <= BUFFER_COUNT(ProcessOrThread, &topology->threads); id++) {
    const ProcessOrThread *thread = topology_thread_at(topology, id);
    if (!thread->has_id || thread->text) continue;
    uint32_t key = interner_add(&index->tids, KEY_OF(thread->number), reading->error);
    if (key > BUFFER_COUNT(ThreadId, &index->threads)) BUFFER_PUSH(&index->threads, id);
  }
  buffer_check(&index->threads, reading->error);
}

static ThreadId thread_with_tid(const Reading *reading, const ThreadIndex *index, int64_t tid) {
  uint32_t key = interner_find(&index->tids, KEY_OF(tid));
  if (key && index->threads.data) return BUFFER_ITEMS(ThreadId, &index->threads)[key - 1];
  return builder_thread(reading->builder, integer_value(0), integer_value(tid), NO_TEXT,
                        reading->error);
}

static void time_legacy_sample(ChromeSamples *samples, const ThreadIndex *index,
                               SpoolCursor *cursor) {
  V8Tree *tree = &samples->profiles.tree;
  V8Sample sample = {.thread = (ThreadId)spool_get(cursor)};
  int64_t tid = spool_get(cursor);
  sample.ts = spool_get(cursor);
  int64_t offset = spool_get(cursor);
  V8Key key = {samples->stack_frames, spool_get(cursor)};
  Text weight = spool_get_text(cursor);

  if (!sample.thread) sample.thread = thread_with_tid(samples->reading, index, tid);
  sample.series = -(int64_t)sample.thread;  // negative, so that it is no profile's
  sample.weight = weight.data ? number_as_real(json_number(weight)) : 1;
  sample.stack = v8_tree_stack_of_key(tree, key, 0, offset);
  v8_timing_add(&samples->profiles.timing, &sample);
}

static void time_legacy_samples(ChromeSamples *samples) {
  const Reading *reading = samples->reading;
  SpoolCursor cursor =
      spool_read(&samples->legacy, (SpoolPart){0, spool_position(&samples->legacy)});
  ThreadIndex index = {0};
  index_threads(reading, &index);
  while (spool_has_more(&cursor)) time_legacy_sample(samples, &index, &cursor);
  spool_cursor_free(&cursor);
  interner_free(&index.tids);
  buffer_free(&index.threads);
  // Hermes writes an empty slice for each thread, which would make `duration` the default.
  builder_metrics(reading->builder)->preferred = reading_metric(reading, "time", "ns");
}

bool chrome_samples_finish(ChromeSamples *samples) {
  Error *error = samples->reading->error;
  if (spool_position(&samples->legacy)) time_legacy_samples(samples);
  return buffer_check(&samples->name, error) && buffer_check(&samples->category, error) &&
         buffer_check(&samples->scratch, error) && v8_profiles_finish(&samples->profiles);
}

void chrome_samples_free(ChromeSamples *samples) {
  v8_profiles_free(&samples->profiles);
  spool_free(&samples->legacy);
  interner_free(&samples->profile_keys);
  interner_free(&samples->frame_names);
  BUFFERS_FREE(&samples->profile_of_key, &samples->name, &samples->category, &samples->scratch);
}

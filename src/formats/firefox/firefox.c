// Parses the file. A row is spread over several columns, strings come after the tables that use
// them, and `meta` may come last, so everything is spooled until the end of the file.
#include "formats/firefox/firefox.h"

#include "formats/firefox/meta.h"
#include "formats/firefox/replay.h"

// A profile that is being parsed. Gecko nests the profiles of child processes in their parent's.
typedef struct {
  size_t process;
  JsonWalk members;
  JsonWalk children;  // active while its `processes` array is being parsed
} OpenProfile;

static FirefoxName parse_name(FirefoxParser *parser) {
  Text name = json_take_text(&parser->json);
  return name.size ? interner_add(&parser->profile->names, name, parser->reading->error) : 0;
}

// Parses a scalar member of a thread. Returns false, consuming nothing, for any other member.
static bool parse_thread_property(FirefoxParser *parser, FirefoxThread *thread) {
  JsonReader *json = &parser->json;
  int64_t time;
  if (json_at_key(json, "name")) {
    thread->name = parse_name(parser);
  } else if (json_at_key(json, "processName")) {
    thread->process_name = parse_name(parser);
  } else if (json_at_key(json, "pid")) {
    thread->pid = parse_name(parser);
  } else if (json_at_key(json, "tid")) {
    thread->tid = parse_name(parser);
  } else if (json_at_key(json, "processShutdownTime")) {
    if (json_scaled_integer(json_take(json), MILLISECOND_SCALE, &time))
      thread->shutdown_time = time;
  } else if (json_at_key(json, "isJsTracer")) {
    parser->has_tracer_thread |= text_equal(json_take(json), TEXT("true"));
  } else {
    return false;
  }
  return true;
}

static void parse_thread_member(FirefoxParser *parser, FirefoxThread *thread) {
  JsonReader *json = &parser->json;
  if (json_at_key(json, "samples")) {
    firefox_parse_samples(parser, &thread->samples);
  } else if (json_at_key(json, "jsAllocations")) {
    firefox_parse_samples(parser, &thread->js_allocations);
  } else if (json_at_key(json, "nativeAllocations")) {
    firefox_parse_samples(parser, &thread->native_allocations);
  } else if (json_at_key(json, "markers")) {
    firefox_parse_markers(parser, &thread->markers);
  } else if (json_at_key(json, "libs")) {
    firefox_parse_libraries(parser, &thread->libraries);
  } else if (json_at_key(json, "jsTracer") || json_at_key(json, "jsTracerEvents")) {
    json_warn(json, WARNING_UNSUPPORTED_SECTION);
    json_skip(json);
  } else if (!parse_thread_property(parser, thread)) {
    firefox_parse_table_member(parser, &thread->tables);
  }
}

static void parse_thread(FirefoxParser *parser, size_t process) {
  JsonReader *json = &parser->json;
  FirefoxThread thread = {window_offset(json->input), process, .shutdown_time = NO_TIME};
  bool has_members = false;
  for (JsonWalk walk = json_walk_object(json); json_step(&walk); has_members = true) {
    parse_thread_member(parser, &thread);
  }
  FirefoxProcess *owner = firefox_process(parser->profile, process);
  if (!owner->pid) owner->pid = thread.pid;
  if (has_members) spool_put_text(&parser->profile->threads, KEY_OF(thread));
}

static void parse_series(FirefoxParser *parser) {
  FirefoxCounter series = {.offset = window_offset(parser->json.input)};
  firefox_parse_samples(parser, &series.samples);
  if (series.samples.weight.count) BUFFER_PUSH(&parser->profile->counters, series);
}

static void parse_sample_group(FirefoxParser *parser) {
  for (JsonWalk walk = json_walk_object(&parser->json); json_step(&walk);) {
    if (json_at_key(&parser->json, "samples")) {
      parse_series(parser);
    } else {
      json_skip(&parser->json);
    }
  }
}

// The oldest versions have a single group instead of an array.
static void parse_sample_groups(FirefoxParser *parser) {
  JsonReader *json = &parser->json;
  if (json_look(json) == '{') {
    parse_sample_group(parser);
    return;
  }
  for (JsonWalk walk = json_walk_array(json); json_step(&walk);) parse_sample_group(parser);
}

static void parse_counter(FirefoxParser *parser, size_t process) {
  JsonReader *json = &parser->json;
  Buffer *counters = &parser->profile->counters;
  size_t first = BUFFER_COUNT(FirefoxCounter, counters);
  FirefoxName name = 0;
  FirefoxName pid = 0;
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    if (json_at_key(json, "name")) {
      name = parse_name(parser);
    } else if (json_at_key(json, "pid")) {
      pid = parse_name(parser);
    } else if (json_at_key(json, "samples")) {
      parse_series(parser);
    } else if (json_at_key(json, "sampleGroups") || json_at_key(json, "sample_groups")) {
      parse_sample_groups(parser);
    } else {
      json_skip(json);
    }
  }
  for (size_t i = first; i < BUFFER_COUNT(FirefoxCounter, counters); i++) {
    FirefoxCounter *series = BUFFER_ITEMS(FirefoxCounter, counters) + i;
    *series = (FirefoxCounter){series->offset, process, name, pid, i - first, series->samples};
  }
}

static void parse_profile_member(FirefoxParser *parser, OpenProfile *open) {
  JsonReader *json = &parser->json;
  size_t process = open->process;
  if (json_at_key(json, "meta")) {
    firefox_parse_meta(parser, process);
  } else if (json_at_key(json, "threads")) {
    for (JsonWalk walk = json_walk_array(json); json_step(&walk);) parse_thread(parser, process);
  } else if (json_at_key(json, "counters")) {
    for (JsonWalk walk = json_walk_array(json); json_step(&walk);) parse_counter(parser, process);
  } else if (json_at_key(json, "libs")) {
    firefox_parse_libraries(parser, &firefox_process(parser->profile, process)->libraries);
  } else if (json_at_key(json, "shared")) {
    for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
      firefox_parse_table_member(parser, &parser->profile->shared);
    }
  } else if (json_at_key(json, "processes")) {
    open->children = json_walk_array(json);
  } else if (json_at_key(json, "pages") && !process) {
    reading_take_metadata(parser->reading, json);
  } else {
    json_skip(json);
  }
}

static bool open_profile(FirefoxParser *parser, Buffer *open_profiles, size_t process) {
  OpenProfile open = {process, json_walk_object(&parser->json),
                      .children = {.reader = &parser->json}};
  return BUFFER_PUSH(open_profiles, open) || FAIL_MEMORY(parser->reading->error);
}

static bool enter_process(FirefoxParser *parser, Buffer *open_profiles) {
  Buffer *processes = &parser->profile->processes;
  size_t index = BUFFER_COUNT(FirefoxProcess, processes);
  FirefoxProcess process = {.start_time = NO_TIME};
  return (BUFFER_PUSH(processes, process) || FAIL_MEMORY(parser->reading->error)) &&
         open_profile(parser, open_profiles, index);
}

// Firefox's developer tools saved the profile as a member of their own recording.
static bool is_at_wrapped_profile(FirefoxParser *parser, const Buffer *open_profiles) {
  return BUFFER_COUNT(OpenProfile, open_profiles) == 1 && json_at_key(&parser->json, "profile") &&
         json_look(&parser->json) == '{';
}

static bool parse_document(FirefoxParser *parser) {
  Buffer open_profiles = {0};  // OpenProfile, innermost last
  for (bool ok = enter_process(parser, &open_profiles); ok && open_profiles.size;) {
    OpenProfile *open = BUFFER_LAST(OpenProfile, &open_profiles);
    if (json_step(&open->children)) {
      ok = enter_process(parser, &open_profiles);
    } else if (!json_step(&open->members)) {
      open_profiles.size -= sizeof *open;
    } else if (is_at_wrapped_profile(parser, &open_profiles)) {
      ok = open_profile(parser, &open_profiles, open->process);
    } else {
      parse_profile_member(parser, open);
    }
  }
  buffer_free(&open_profiles);
  Error *error = parser->reading->error;
  return json_finish(&parser->json) && buffer_check(&parser->scratch, error) &&
         buffer_check(&parser->profile->counters, error);
}

static void describe_source(const FirefoxParser *parser) {
  FirefoxMeta *meta = &parser->profile->meta;
  // A truncated file may have lost `meta`. FunctionTrace must still be detected, or its calls would
  // be added up as if they were samples.
  if (!meta->is_present) meta->is_functiontrace = parser->has_tracer_thread;
  Source *source = builder_source(parser->reading->builder);
  source->clock_base = firefox_process(parser->profile, 0)->start_time;
  if (meta->is_functiontrace) {
    source->format = "functiontrace";
  } else if (parser->has_string_table && !meta->is_processed) {
    source->format = "gecko";
  }
}

static void free_profile(FirefoxProfile *profile) {
  interner_free(&profile->names);
  interner_free(&profile->string_fields);
  BUFFERS_FREE(&profile->processes, &profile->counters);
  spool_free(&profile->threads);
  for (size_t i = 0; i < MAX_FIREFOX_COLUMNS; i++) spool_free(&profile->columns[i]);
}

bool firefox_read(const Reading *reading) {
  FirefoxProfile profile = {.threads = reading_spool(reading)};
  for (size_t i = 0; i < MAX_FIREFOX_COLUMNS; i++) profile.columns[i] = reading_spool(reading);
  FirefoxParser parser = {reading, &profile, .json = reading_json(reading)};
  bool ok = parse_document(&parser);
  if (ok) describe_source(&parser);
  json_reader_free(&parser.json);
  buffer_free(&parser.scratch);
  ok = ok && firefox_replay(reading, &profile);
  free_profile(&profile);
  return ok;
}

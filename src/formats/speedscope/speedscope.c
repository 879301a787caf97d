// Parses the file. The frames may come last, and a unit after its values, so profiles are spooled.
#include "formats/speedscope/speedscope.h"

#include "formats/speedscope/profile.h"
#include "input/json/number.h"

typedef struct {
  const Reading *reading;
  JsonReader json;
  Spool spool;
  Buffer frames;    // FrameId, by index
  Buffer profiles;  // SpeedscopeProfile
  Buffer name;
  Buffer file;
} Reader;

bool speedscope_recognise(const Head *head) {
  Text schema = head_member(head, "$schema");
  return (schema.data && text_find(schema, TEXT("speedscope"))) ||
         head_member_holds(head, "shared", "frames") ||
         head_member_holds(head, "profiles", "events") ||
         head_member_holds(head, "profiles", "weights") ||
         (head_member_holds(head, "profiles", "samples") &&
          !head_member_holds(head, "profiles", "meta"));
}

static void read_frame(Reader *reader) {
  Text object = json_take(&reader->json);
  if (!object.data) return;
  Frame frame = {0};
  for (JsonItems item = json_items(object); item.in_object && json_next_item(&item);) {
    if (text_equal(item.key, TEXT("\"name\""))) {
      frame.name = json_text(item.value, &reader->name);
    } else if (text_equal(item.key, TEXT("\"file\""))) {
      frame.file = json_text(item.value, &reader->file);
    } else if (text_equal(item.key, TEXT("\"line\""))) {
      json_scaled_integer(item.value, 0, &frame.line);
    } else if (text_equal(item.key, TEXT("\"col\""))) {
      json_scaled_integer(item.value, 0, &frame.start_column);
    }
  }
  // py-spy writes a frame for each executing line, without a column. A frame that has a column, as
  // from JavaScript, gives the function's start instead, which tells anonymous functions apart.
  if (frame.start_column) frame.start_line = frame.line;
  FrameId id = frame.name.data
                   ? reading_frame(reader->reading, &frame)
                   : reading_missing_frame(reader->reading, window_offset(reader->json.input));
  BUFFER_PUSH(&reader->frames, id);
}

static void read_frames(Reader *reader) {
  for (JsonWalk walk = json_walk_array(&reader->json); json_step(&walk);) read_frame(reader);
}

typedef struct {
  char type;
  int64_t frame;  // `frame` and `at` are -1 until they are parsed
  int64_t at;
  Text at_text;  // used instead of `at` if it is set
} EventFields;

#define NO_EVENT ((EventFields){.frame = -1, .at = -1})

// Parses the member of an event that starts at `at`, in JSON without white space. Returns the
// member's end, or NULL if the fast path cannot handle it.
static inline const char *take_compact_member(const char *at, EventFields *event) {
  if (!memcmp(at, "\"type\":\"", 8) && at[9] == '"') {
    event->type = at[8];
    return at + 10;
  }
  if (!memcmp(at, "\"frame\":", 8)) return json_take_digits(at + 8, &event->frame);
  if (memcmp(at, "\"at\":", 5) != 0) return NULL;
  const char *start = at + 5;
  const char *end = json_take_digits(start, &event->at);
  if (end && (*end == ',' || *end == '}')) return end;
  if ((end = json_skip_number(start))) event->at_text = text_between(start, end);
  return end;
}

// Fast path: nearly every event is three members without white space, which are parsed in one pass.
// Returns false, consuming nothing, for any other event.
static inline bool take_compact_event(Window *input, EventFields *event) {
  const char *at = input->at;
  if (*at != '{') return false;
  do {
    at = take_compact_member(at + 1, event);
  } while (at && *at == ',');
  if (!at || *at != '}') return false;
  input->at = at + 1;
  return true;
}

static bool take_any_event(JsonReader *json, EventFields *event) {
  Text object = json_take_or_resume(json);
  *event = NO_EVENT;
  for (JsonItems item = json_items(object); item.in_object && json_next_item(&item);) {
    if (text_equal(item.key, TEXT("\"type\"")) && item.value.size == sizeof "\"O\"" - 1) {
      event->type = item.value.data[1];
    } else if (text_equal(item.key, TEXT("\"frame\""))) {
      if (!json_scaled_integer(item.value, 0, &event->frame)) event->frame = -1;
    } else if (text_equal(item.key, TEXT("\"at\""))) {
      event->at_text = item.value;
    }
  }
  return object.data && !text_equal(object, TEXT("null"));
}

static bool is_index(int64_t number) { return number >= 0 && number <= UINT32_MAX; }

static void read_events(Reader *reader) {
  JsonReader *json = &reader->json;
  int64_t last_at = 0;
  for (JsonWalk walk = json_walk_array(json); json_step(&walk);) {
    EventFields event = NO_EVENT;
    if (!take_compact_event(json->input, &event) && !take_any_event(json, &event)) continue;
    if ((event.type != 'O' && event.type != 'C') || !is_index(event.frame) ||
        (event.at < 0 && !event.at_text.data)) {
      json_warn(json, WARNING_BAD_RECORD);
      continue;
    }
    int64_t word = event.frame << EVENT_FLAG_BITS | (event.type == 'C' ? EVENT_CLOSES : 0);
    if (event.at_text.data) {
      spool_put(&reader->spool, word | EVENT_HAS_TEXT);
      spool_put_text(&reader->spool, event.at_text);
    } else {
      spool_put(&reader->spool, word);
      spool_put(&reader->spool, event.at - last_at);
      last_at = event.at;
    }
  }
}

static void read_samples(Reader *reader) {
  JsonReader *json = &reader->json;
  for (JsonWalk samples = json_walk_array(json); json_step(&samples);) {
    for (JsonWalk stack = json_walk_array(json); json_step(&stack);) {
      int64_t frame;
      bool is_valid = json_take_scaled(json, 0, &frame) && is_index(frame);
      spool_put(&reader->spool, is_valid ? frame : UINT32_MAX);
    }
    if (!json->stopped) spool_put(&reader->spool, END_OF_STACK);
  }
}

static void read_number(Reader *reader) {
  Text value = json_take(&reader->json);
  if (value.data) spool_put_text(&reader->spool, value);
}

static void read_weights(Reader *reader) {
  for (JsonWalk walk = json_walk_array(&reader->json); json_step(&walk);) read_number(reader);
}

static SpoolPart spool_with(Reader *reader, void (*read)(Reader *reader)) {
  int64_t start = spool_position(&reader->spool);
  read(reader);
  return (SpoolPart){start, spool_position(&reader->spool)};
}

static SpeedscopeUnit unit_named(Text name) {
  static const char *const NAMES[] = {[UNIT_NONE] = "none",
                                      [UNIT_BYTES] = "bytes",
                                      [UNIT_NANOSECONDS] = "nanoseconds",
                                      [UNIT_MICROSECONDS] = "microseconds",
                                      [UNIT_MILLISECONDS] = "milliseconds",
                                      [UNIT_SECONDS] = "seconds"};
  SpeedscopeUnit unit = UNIT_SECONDS;
  while (unit != UNIT_MISSING && !text_equal(name, text_of(NAMES[unit]))) unit--;
  return unit;
}

// Each profile is a thread, whose tid is the profile's position in the file, from 1.
static ThreadId name_thread(const Reader *reader, Text name) {
  Value tid = integer_value((int64_t)BUFFER_COUNT(SpeedscopeProfile, &reader->profiles) + 1);
  return builder_thread(reader->reading->builder, NULL_VALUE, tid, name, reader->reading->error);
}

static void read_profile(Reader *reader) {
  JsonReader *json = &reader->json;
  SpeedscopeProfile profile = {window_offset(json->input), .thread = name_thread(reader, NO_TEXT)};
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    if (json_at_key(json, "events")) {
      profile.events = spool_with(reader, read_events);
    } else if (json_at_key(json, "samples")) {
      profile.samples = spool_with(reader, read_samples);
    } else if (json_at_key(json, "weights")) {
      profile.weights = spool_with(reader, read_weights);
    } else if (json_at_key(json, "startValue")) {
      profile.start_value = spool_with(reader, read_number);
    } else if (json_at_key(json, "endValue")) {
      profile.end_value = spool_with(reader, read_number);
    } else if (json_at_key(json, "unit")) {
      profile.unit = unit_named(json_take_text(json));
    } else if (json_at_key(json, "name")) {
      name_thread(reader, json_take_text(json));
    } else {
      json_skip(json);
    }
  }
  BUFFER_PUSH(&reader->profiles, profile);
}

static void read_shared(Reader *reader) {
  for (JsonWalk walk = json_walk_object(&reader->json); json_step(&walk);) {
    if (json_at_key(&reader->json, "frames")) {
      read_frames(reader);
    } else {
      json_skip(&reader->json);
    }
  }
}

static bool read_document(Reader *reader) {
  JsonReader *json = &reader->json;
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    if (json_at_key(json, "shared")) {
      read_shared(reader);
    } else if (json_at_key(json, "profiles")) {
      for (JsonWalk profiles = json_walk_array(json); json_step(&profiles);) read_profile(reader);
    } else {
      reading_take_metadata(reader->reading, json);
    }
  }
  Error *error = json->error;
  return json_finish(json) && buffer_check(&reader->frames, error) &&
         buffer_check(&reader->profiles, error) && buffer_check(&reader->name, error) &&
         buffer_check(&reader->file, error);
}

bool speedscope_read(const Reading *reading) {
  Reader reader = {reading, reading_json(reading), .spool = reading_spool(reading)};
  bool ok = read_document(&reader);
  const SpeedscopeProfile *profiles = BUFFER_ITEMS(SpeedscopeProfile, &reader.profiles);
  for (size_t i = 0; ok && i < BUFFER_COUNT(SpeedscopeProfile, &reader.profiles); i++) {
    ok = speedscope_add_profile(reading, &reader.spool, &reader.frames, &profiles[i]);
  }
  json_reader_free(&reader.json);
  spool_free(&reader.spool);
  BUFFERS_FREE(&reader.frames, &reader.profiles, &reader.name, &reader.file);
  return ok;
}

#include "formats/firefox/meta.h"

static bool is_string_index(Text format) {
  return text_equal(format, TEXT("\"unique-string\"")) || text_equal(format, TEXT("\"flow-id\"")) ||
         text_equal(format, TEXT("\"terminating-flow-id\""));
}

static void add_string_fields(FirefoxParser *parser, Text type, Text fields) {
  for (JsonItems field = json_items(fields); json_next_item(&field);) {
    if (!is_string_index(json_member(field.value, TEXT("format")))) continue;
    parser->scratch.size = 0;
    buffer_add(&parser->scratch, type);
    buffer_add(&parser->scratch, json_member(field.value, TEXT("key")));
    interner_add(&parser->profile->string_fields, buffer_text(&parser->scratch),
                 parser->reading->error);
  }
}

static void parse_marker_schemas(FirefoxParser *parser) {
  for (JsonWalk walk = json_walk_array(&parser->json); json_step(&walk);) {
    Text schema = json_take(&parser->json);
    Text fields = json_member(schema, TEXT("fields"));
    add_string_fields(parser, json_member(schema, TEXT("name")),
                      fields.data ? fields : json_member(schema, TEXT("data")));
  }
}

static void parse_units(FirefoxParser *parser, Text units) {
  FirefoxMeta *meta = &parser->profile->meta;
  meta->has_untimed_samples = text_equal(json_member(units, TEXT("time")), TEXT("\"bytes\""));
  Text cpu = json_text(json_member(units, TEXT("threadCPUDelta")), &parser->scratch);
  if (text_equal(cpu, TEXT("ns"))) {
    meta->cpu_unit = CPU_NANOSECONDS;
  } else if (text_equal(cpu, TEXT("\u00B5s")) || text_equal(cpu, TEXT("\u03BCs")) ||
             text_equal(cpu, TEXT("us"))) {
    meta->cpu_unit = CPU_MICROSECONDS;
  } else if (text_equal(cpu, TEXT("variable CPU cycles"))) {
    meta->cpu_unit = CPU_CYCLES;
  }
}

static void store_member(FirefoxParser *parser, Text value) {
  const JsonReader *json = &parser->json;
  FirefoxMeta *meta = &parser->profile->meta;
  int64_t interval;
  if (json_at_key(json, "interval")) {
    if (json_scaled_integer(value, MILLISECOND_SCALE, &interval)) meta->interval = interval;
  } else if (json_at_key(json, "preprocessedProfileVersion")) {
    meta->is_processed = true;
  } else if (json_at_key(json, "appBuildID")) {
    meta->is_functiontrace = text_starts_with(value, TEXT("\"py-functiontrace"));
  } else if (json_at_key(json, "product")) {
    meta->is_vernier = text_equal(json_text(value, &parser->scratch), TEXT("Ruby/Vernier"));
  } else if (json_at_key(json, "sampleUnits")) {
    parse_units(parser, value);
  }
  meta->is_present = true;
  reading_json_metadata(parser->reading, buffer_text(&json->key), value);
}

static void parse_member(FirefoxParser *parser, size_t process) {
  Text value = json_take(&parser->json);
  int64_t time;
  if (json_at_key(&parser->json, "startTime") &&
      json_scaled_integer(value, MILLISECOND_SCALE, &time)) {
    firefox_process(parser->profile, process)->start_time = time;
  }
  if (value.data && !process) store_member(parser, value);
}

void firefox_parse_meta(FirefoxParser *parser, size_t process) {
  JsonReader *json = &parser->json;
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    if (json_at_key(json, "markerSchema")) {
      parse_marker_schemas(parser);
    } else if (json_at_key(json, "categories") && !process) {
      firefox_parse_records(parser, FIREFOX_FIELDS({"name", &parser->profile->meta.categories}));
    } else {
      parse_member(parser, process);
    }
  }
}

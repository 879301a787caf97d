#include "formats/firefox/parser.h"

#include "formats/firefox/gecko_rows.h"

// Returns the column for the current member, emptied and ready for cells. Returns NULL if the
// member is not among `fields`.
static Column *begin_field(FirefoxParser *parser, const FirefoxField *fields) {
  for (size_t i = 0; fields[i].key; i++) {
    if (!text_equal(buffer_text(&parser->json.key), text_of(fields[i].key))) continue;
    column_begin(fields[i].column, &parser->profile->columns[i]);
    return fields[i].column;
  }
  return NULL;
}

static void parse_column(FirefoxParser *parser, const FirefoxField *fields) {
  JsonReader *json = &parser->json;
  char first = json_look(json);
  Column *column = first == 'n' ? NULL : begin_field(parser, fields);
  if (!column) {
    json_skip(json);
  } else if (first == '"') {
    column_add(column, json_take(json));
  } else {
    column_add_array(column, json);
  }
}

// A member named `data` holds either the rows of a Gecko table or the payloads of processed
// markers.
static void parse_data(FirefoxParser *parser, GeckoRows *rows) {
  JsonReader *json = &parser->json;
  Column *payloads = begin_field(parser, rows->fields);
  for (JsonWalk walk = json_walk_array(json); json_step(&walk);) {
    Text value = json_take(json);
    if (!value.data) return;
    if (json_is_array(value)) {
      gecko_rows_add(rows, value);
      if (rows->has_schema) columns_add_plain_rows(rows->columns, rows->width, json->input);
    } else if (payloads && !rows->has_schema) {
      column_add(payloads, value);
    } else {
      json_warn(json, WARNING_BAD_RECORD);
    }
  }
}

// Parses a table in either layout: {column: [cells], ...} if processed, or Gecko's {schema, data}.
static void parse_table(FirefoxParser *parser, const FirefoxField *fields) {
  JsonReader *json = &parser->json;
  GeckoRows rows = {fields, parser->profile->columns, .pending = reading_spool(parser->reading)};
  for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
    if (json_at_key(json, "schema")) {
      gecko_rows_set_schema(&rows, json_take(json));
    } else if (json_at_key(json, "data")) {
      parse_data(parser, &rows);
    } else {
      parse_column(parser, fields);
    }
  }
  if (spool_position(&rows.pending)) json_warn(json, WARNING_BAD_RECORD);
  spool_free(&rows.pending);
}

void firefox_parse_records(FirefoxParser *parser, const FirefoxField *fields) {
  for (size_t i = 0; fields[i].key; i++) {
    column_begin(fields[i].column, &parser->profile->columns[i]);
  }
  for (JsonWalk walk = json_walk_array(&parser->json); json_step(&walk);) {
    Text record = json_take(&parser->json);
    for (const FirefoxField *field = fields; record.data && field->key; field++) {
      column_add(field->column, json_member(record, text_of(field->key)));
    }
  }
}

void firefox_parse_samples(FirefoxParser *parser, FirefoxSamples *samples) {
  parse_table(
      parser,
      FIREFOX_FIELDS({"time", &samples->time}, {"timeDeltas", &samples->time_deltas},
                     {"stack", &samples->stack}, {"weight", &samples->weight},
                     {"duration", &samples->weight}, {"count", &samples->weight},
                     {"weightType", &samples->weight_type}, {"threadCPUDelta", &samples->cpu_delta},
                     {"memoryAddress", &samples->address}, {"threadId", &samples->tid}));
}

void firefox_parse_markers(FirefoxParser *parser, FirefoxMarkers *markers) {
  parse_table(parser,
              FIREFOX_FIELDS({"name", &markers->name}, {"time", &markers->time},
                             {"startTime", &markers->start_time}, {"endTime", &markers->end_time},
                             {"phase", &markers->phase}, {"category", &markers->category},
                             {"data", &markers->payload}));
}

void firefox_parse_libraries(FirefoxParser *parser, FirefoxLibraries *libraries) {
  firefox_parse_records(parser,
                        FIREFOX_FIELDS({"name", &libraries->name}, {"start", &libraries->start},
                                       {"end", &libraries->end}, {"path", &libraries->path},
                                       {"codeId", &libraries->code_id}));
}

static void parse_stacks(FirefoxParser *parser, FirefoxTables *tables) {
  parse_table(parser,
              FIREFOX_FIELDS({"frame", &tables->stacks.frame}, {"prefix", &tables->stacks.prefix},
                             {"prefixOffset", &tables->stacks.prefix_offset}));
}

static void parse_frames(FirefoxParser *parser, FirefoxTables *tables) {
  parse_table(
      parser,
      FIREFOX_FIELDS({"func", &tables->frames.function}, {"location", &tables->frames.location},
                     {"line", &tables->frames.line}, {"category", &tables->frames.category},
                     {"lib", &tables->frames.library}, {"address", &tables->frames.address}));
}

static void parse_functions(FirefoxParser *parser, FirefoxTables *tables) {
  parse_table(parser, FIREFOX_FIELDS({"name", &tables->functions.name},
                                     {"fileName", &tables->functions.file},
                                     {"source", &tables->functions.source},
                                     {"resource", &tables->functions.resource},
                                     {"lineNumber", &tables->functions.line},
                                     {"columnNumber", &tables->functions.column}));
}

static void parse_resources(FirefoxParser *parser, FirefoxTables *tables) {
  parse_table(parser,
              FIREFOX_FIELDS({"name", &tables->resources.name}, {"type", &tables->resources.type},
                             {"lib", &tables->resources.library}));
}

void firefox_parse_table_member(FirefoxParser *parser, FirefoxTables *tables) {
  JsonReader *json = &parser->json;
  if (json_at_key(json, "stackTable")) {
    parse_stacks(parser, tables);
  } else if (json_at_key(json, "frameTable")) {
    parse_frames(parser, tables);
  } else if (json_at_key(json, "funcTable")) {
    parse_functions(parser, tables);
  } else if (json_at_key(json, "resourceTable")) {
    parse_resources(parser, tables);
  } else if (json_at_key(json, "sources")) {
    parse_table(parser, FIREFOX_FIELDS({"filename", &tables->source_files}));
  } else if (json_at_key(json, "stringArray") || json_at_key(json, "stringTable")) {
    parser->has_string_table |= json_at_key(json, "stringTable");
    column_begin(&tables->strings, parser->profile->columns);
    column_add_array(&tables->strings, json);
  } else {
    json_skip(json);
  }
}

// What the parts of the Firefox parser share, and the tables that it knows. Each function takes the
// value that `json` is at. firefox_read owns the parser.
#ifndef TRACED_FORMATS_FIREFOX_PARSER_H
#define TRACED_FORMATS_FIREFOX_PARSER_H

#include "formats/firefox/profile.h"
#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  FirefoxProfile *profile;
  JsonReader json;
  Buffer scratch;
  bool has_string_table;   // as only Gecko has
  bool has_tracer_thread;  // as FunctionTrace has
} FirefoxParser;

// A column that is wanted. Lists of these end in a zeroed one, and field n uses spool n.
typedef struct {
  const char *key;
  Column *column;
} FirefoxField;

#define FIREFOX_FIELDS(...) ((const FirefoxField[]){__VA_ARGS__, {0}})

void firefox_parse_samples(FirefoxParser *parser, FirefoxSamples *samples);
void firefox_parse_markers(FirefoxParser *parser, FirefoxMarkers *markers);
void firefox_parse_libraries(FirefoxParser *parser, FirefoxLibraries *libraries);

// For a member of a thread or of `shared`, which is skipped unless it is one of the tables.
void firefox_parse_table_member(FirefoxParser *parser, FirefoxTables *tables);

// An array of objects, each a row.
void firefox_parse_records(FirefoxParser *parser, const FirefoxField *fields);

#endif

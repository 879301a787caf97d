// The state that the parsing files share, and the parsers for each kind of table. Each function
// consumes the value that `json` is at. firefox_read owns the parser.
#ifndef TRACED_FORMATS_FIREFOX_PARSER_H
#define TRACED_FORMATS_FIREFOX_PARSER_H

#include "formats/firefox/profile.h"
#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  FirefoxProfile *profile;
  JsonReader json;
  Buffer scratch;
  bool has_string_table;   // saw "stringTable", which only Gecko writes
  bool has_tracer_thread;  // saw "isJsTracer": true, which FunctionTrace writes
} FirefoxParser;

// Maps a key in the file to the column that receives its values. A list of fields ends in a zeroed
// one. Field n uses spool n of FirefoxProfile.columns.
typedef struct {
  const char *key;
  Column *column;
} FirefoxField;

#define FIREFOX_FIELDS(...) ((const FirefoxField[]){__VA_ARGS__, {0}})

void firefox_parse_samples(FirefoxParser *parser, FirefoxSamples *samples);
void firefox_parse_markers(FirefoxParser *parser, FirefoxMarkers *markers);
void firefox_parse_libraries(FirefoxParser *parser, FirefoxLibraries *libraries);

// Parses a member of a thread or of `shared` if it is one of the FirefoxTables, and else skips it.
void firefox_parse_table_member(FirefoxParser *parser, FirefoxTables *tables);

// Parses a table that is an array of objects, one for each row.
void firefox_parse_records(FirefoxParser *parser, const FirefoxField *fields);

#endif

// Turns one of Gecko's tables, whose schema says where in a row each column is, into columns.
// The owner fills in the first three members, zeroes the rest, and frees `waiting`.
#ifndef TRACED_FORMATS_FIREFOX_GECKO_ROWS_H
#define TRACED_FORMATS_FIREFOX_GECKO_ROWS_H

#include "formats/firefox/parser.h"

typedef struct {
  const FirefoxField *fields;
  Spool *spools;  // one for each field
  Spool waiting;  // the rows that came before the schema
  bool has_schema;
  size_t width;                // up to the last cell that is wanted
  Column *columns[MAX_CELLS];  // by position, or NULL
} GeckoRows;

// Both take strict JSON. A schema that is no object is ignored.
void gecko_rows_set_schema(GeckoRows *rows, Text schema);
void gecko_rows_add(GeckoRows *rows, Text row);

#endif

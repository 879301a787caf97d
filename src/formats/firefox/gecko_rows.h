// Converts the rows of a Gecko table to columns. The table's schema gives each column's position in
// a row.
// The owner sets the first three members, zeroes the rest, and frees `pending`.
#ifndef TRACED_FORMATS_FIREFOX_GECKO_ROWS_H
#define TRACED_FORMATS_FIREFOX_GECKO_ROWS_H

#include "formats/firefox/parser.h"

typedef struct {
  const FirefoxField *fields;
  Spool *spools;  // one for each field
  Spool pending;  // the rows that came before the schema
  bool has_schema;
  size_t width;                // the number of cells up to the last wanted one
  Column *columns[MAX_CELLS];  // by position in a row; NULL for an unwanted cell
} GeckoRows;

// Both functions take strict JSON. A schema that is not an object is ignored.
void gecko_rows_set_schema(GeckoRows *rows, Text schema);
void gecko_rows_add(GeckoRows *rows, Text row);

#endif

// A frame of a stack, as readers state it and stored traces give it back. It borrows its texts.
#ifndef TRACED_STORE_TRACEFILE_FRAME_H
#define TRACED_STORE_TRACEFILE_FRAME_H

#include "store/db/db.h"

// What is unknown is NO_TEXT or 0. Lines and columns count from 1.
typedef struct {
  Text name;
  Text file;    // empty is unknown too
  Text module;  // the library or program
  Text category;
  int64_t line;        // the one being executed
  int64_t start_line;  // where the function is defined
  int64_t start_column;
  Text line_file;  // if `line` lies in another file than the function
} Frame;

// For a query of `frames f` and `functions fn`: the columns that frame_in_row takes.
#define FRAME_COLUMNS                                                               \
  "f.name, fn.file, fn.module, f.category, f.line, fn.start_line, fn.start_column," \
  " nullif(f.file, fn.file)"

enum { FRAME_COLUMN_COUNT = 8 };

// Valid until the statement moves on.
static inline Frame frame_in_row(sqlite3_stmt *row, int first) {
  return (Frame){db_column_text(row, first),           db_column_text(row, first + 1),
                 db_column_text(row, first + 2),       db_column_text(row, first + 3),
                 sqlite3_column_int64(row, first + 4), sqlite3_column_int64(row, first + 5),
                 sqlite3_column_int64(row, first + 6), db_column_text(row, first + 7)};
}

#endif

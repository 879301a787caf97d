// A stack frame, as readers pass it to the builder and as it is read from a stored trace. It
// borrows its texts.
#ifndef TRACED_STORE_TRACEFILE_FRAME_H
#define TRACED_STORE_TRACEFILE_FRAME_H

#include "store/db/db.h"

// Unknown members are NO_TEXT or 0. Lines and columns count from 1.
typedef struct {
  Text name;
  Text file;    // empty also means unknown
  Text module;  // the library or program
  Text category;
  int64_t line;        // the line being executed
  int64_t start_line;  // where the function is defined
  int64_t start_column;
  Text line_file;  // the file of `line`, if that is not `file`
} Frame;

// The columns that frame_in_row reads, for a query that joins `frames f` and `functions fn`.
#define FRAME_COLUMNS                                                               \
  "f.name, fn.file, fn.module, f.category, f.line, fn.start_line, fn.start_column," \
  " nullif(f.file, fn.file)"

enum { FRAME_COLUMN_COUNT = 8 };

// `first` is the index of the first of FRAME_COLUMNS. The texts are valid until the next step.
static inline Frame frame_in_row(sqlite3_stmt *row, int first) {
  return (Frame){db_column_text(row, first),           db_column_text(row, first + 1),
                 db_column_text(row, first + 2),       db_column_text(row, first + 3),
                 sqlite3_column_int64(row, first + 4), sqlite3_column_int64(row, first + 5),
                 sqlite3_column_int64(row, first + 6), db_column_text(row, first + 7)};
}

#endif

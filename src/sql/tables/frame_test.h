// A condition on the name or category of slices, which is decided once for each frame instead of
// once for each slice. The owner sets the first three members of a zeroed FrameTest, and calls
// frame_test_free.
#ifndef TRACED_SQL_TABLES_FRAME_TEST_H
#define TRACED_SQL_TABLES_FRAME_TEST_H

#include "base/interner.h"
#include "base/pattern.h"
#include "sql/session.h"

typedef struct {
  int op;  // a SQLITE_INDEX_CONSTRAINT_ constant
  bool is_of_category;
  bool ignores_case;  // the collation is NOCASE

  Buffer operand;  // padded
  Pattern *regexp;
  const Interner *list;  // for IN
  Buffer subject;        // a padded copy of the text being matched
  Buffer verdicts;       // uint8_t by frame: `epoch` if it fails, and one more if it passes
  uint8_t epoch;         // even; changes with the operand, which outdates all verdicts
} FrameTest;

// Whether there is a FrameTest for `op`.
bool frame_test_supports(int op);

// Whether the test can decide as SQLite would with this right-hand side. If not, as for a number,
// whose comparison with text depends on affinities, the condition must be left to SQLite.
bool frame_test_accepts(int op, sqlite3_value *operand);

// One of these must be called before a search. `operand` is copied, and `list` is borrowed.
bool frame_test_set_operand(FrameTest *test, sqlite3_value *operand, Error *error);
void frame_test_set_list(FrameTest *test, const Interner *list);

// Returns the first row of the scan's block, from `row` on, that passes. Returns scan->end_row if
// there is none, and on failure.
size_t frame_test_search(FrameTest *test, const EventScan *scan, size_t row, SqlSession *session);

void frame_test_free(FrameTest *test);

#endif

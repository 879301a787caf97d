// Skips the events that a query's conditions reject, much faster than SQLite would. A RowFilter
// borrows its conditions, and the owner of a Condition calls condition_free.
#ifndef TRACED_SQL_TABLES_ROW_FILTER_H
#define TRACED_SQL_TABLES_ROW_FILTER_H

#include "sql/tables/event_fields.h"
#include "sql/tables/frame_test.h"

// SQLite can omit its own check only for this many.
enum { MAX_CONDITIONS = 16 };

// `field OP value`, where the value is an argument of xFilter.
typedef struct {
  const EventField *field;
  int op;           // a SQLITE_INDEX_CONSTRAINT_ constant
  bool is_literal;  // so the value is the same in every scan
  bool is_list;     // the value is a whole IN list
  bool is_key;      // of the plan's transient index

  // The value in the current scan.
  bool is_set;
  Bounds bounds;   // for an integer field
  Interner list;   // of texts, or of int64_t
  FrameTest test;  // for a name or category
} Condition;

static inline bool is_within(Bounds bounds, int64_t value) {
  return value >= bounds.low && value <= bounds.high;
}

// Whether the condition narrows the part of the table that a scan reads.
static inline bool condition_is_seek(const Condition *condition) {
  Pushdown pushdown = condition->field->pushdown;
  if (pushdown == PUSHDOWN_ID || pushdown == PUSHDOWN_KEY) return sql_is_comparison(condition->op);
  return condition->op == SQLITE_INDEX_CONSTRAINT_EQ &&
         (pushdown == PUSHDOWN_OWNER || pushdown == PUSHDOWN_PARENT ||
          pushdown == PUSHDOWN_FLOW_END);
}

// A zeroed RowFilter passes every event.
typedef struct {
  size_t count;
  Condition *conditions[MAX_CONDITIONS];
} RowFilter;

// Sets the condition's value, and adds it to the filter if it can reject rows. A filter may pass
// too many rows, except for a value that frame_test_accepts.
bool row_filter_add(RowFilter *filter, Condition *condition, sqlite3_value *value, Error *error);

// The slow path of row_filter_next.
size_t row_filter_search(const RowFilter *filter, const EventScan *scan, size_t row,
                         SqlSession *session);

// Returns the first row of the scan's block, from `row` on, that passes. Returns scan->end_row if
// there is none, and on failure.
static inline size_t row_filter_next(const RowFilter *filter, const EventScan *scan, size_t row,
                                     SqlSession *session) {
  return filter->count ? row_filter_search(filter, scan, row, session) : row;
}

// Moves the scan to the first event that passes, from the current one on.
bool row_filter_skip(const RowFilter *filter, EventScan *scan, SqlSession *session);

void condition_free(Condition *condition);

#endif

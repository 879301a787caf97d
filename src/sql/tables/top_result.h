// The rows of one call of top(...) in SQL, cached with the call's options so that a join can reuse
// them. The owner calls top_result_destroy.
#ifndef TRACED_SQL_TABLES_TOP_RESULT_H
#define TRACED_SQL_TABLES_TOP_RESULT_H

#include "analysis/top.h"
#include "sql/session.h"

enum { MAX_TOP_OPTIONS = 16 };

// Rows are numbered from 1 in top's order, and 0 means no row.
typedef struct {
  Buffer options[MAX_TOP_OPTIONS];  // `data` is NULL for an option that was not given
  Selection selection;
  Top top;
  Interner names;
  Buffer first_rows;  // size_t, by id in `names`
  Buffer next_rows;   // size_t, by row: the next row with the same name
} TopResult;

// Each option is "NAME=VALUE", "NAME" or NO_TEXT. A failure sets the session's error.
TopResult *top_result_create(SqlSession *session, const Text options[static MAX_TOP_OPTIONS]);

// Whether `result` was computed with these options. Returns false for NULL.
bool top_result_has_options(const TopResult *result, const Text options[static MAX_TOP_OPTIONS]);

size_t top_result_first_named(const TopResult *result, Text name);

static inline size_t top_result_next_with_same_name(const TopResult *result, size_t row) {
  return BUFFER_ITEMS(size_t, &result->next_rows)[row];
}

// The columns are those of `traced top --wide`. Text is valid until the next call.
Value top_result_cell(TopResult *result, size_t row, int column);

// Accepts NULL.
void top_result_destroy(TopResult *result);

#endif

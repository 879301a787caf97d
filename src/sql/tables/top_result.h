// The rows of one call of top(...) in SQL, kept with its options so that a join can use them again.
// The owner calls top_result_destroy.
#ifndef TRACED_SQL_TABLES_TOP_RESULT_H
#define TRACED_SQL_TABLES_TOP_RESULT_H

#include "analysis/top.h"
#include "sql/session.h"

enum { MAX_TOP_OPTIONS = 16 };

// Rows are numbered from 1 in top's order, and 0 is none.
typedef struct {
  Buffer options[MAX_TOP_OPTIONS];  // without data where none was given
  Selection selection;
  Top top;
  Interner names;
  Buffer first_rows;  // size_t, by id in `names`
  Buffer next_rows;   // size_t, by row: the next one of the same name
} TopResult;

// Each option is "NAME=VALUE", "NAME" or NO_TEXT. Fails through the session's fault.
TopResult *top_result_create(SqlSession *session, const Text options[static MAX_TOP_OPTIONS]);

// Accepts NULL.
bool top_result_answers(const TopResult *result, const Text options[static MAX_TOP_OPTIONS]);

size_t top_result_first_named(const TopResult *result, Text name);

static inline size_t top_result_next_namesake(const TopResult *result, size_t row) {
  return BUFFER_ITEMS(size_t, &result->next_rows)[row];
}

// Columns are those of `traced top --wide`. Text lasts until the next call.
Value top_result_cell(TopResult *result, size_t row, int column);

// Accepts NULL.
void top_result_destroy(TopResult *result);

#endif

#include "sql/tables/row_filter.h"

// Returns false if the item's type makes its comparison depend on affinities, and on failure.
static bool add_item(Condition *condition, sqlite3_value *item, Error *error) {
  int type = sqlite3_value_type(item);
  if (type == SQLITE_NULL) return true;
  if (field_is_of_frame(condition->field)) {
    Text text = type == SQLITE_TEXT ? sql_text(item) : NO_TEXT;
    return text.data && interner_add(&condition->list, text, error);
  }
  if (type != SQLITE_INTEGER) return false;
  int64_t integer = sqlite3_value_int64(item);
  Bounds *bounds = &condition->bounds;
  *bounds = (Bounds){min_int64(bounds->low, integer), max_int64(bounds->high, integer)};
  return interner_add(&condition->list, KEY_OF(integer), error);
}

// A join restarts its inner scan many times, and reading a long list each time would be quadratic.
static bool read_list(Condition *condition, sqlite3_value *list, Error *error) {
  enum { MAX_ITEMS_ON_RESTART = 64 };
  size_t room = condition->is_set ? MAX_ITEMS_ON_RESTART : SIZE_MAX;
  interner_free(&condition->list);
  condition->bounds = (Bounds){INT64_MAX, INT64_MIN};
  frame_test_set_list(&condition->test, &condition->list);
  sqlite3_value *item;
  int status = sqlite3_vtab_in_first(list, &item);
  while (status == SQLITE_OK && room-- && add_item(condition, item, error)) {
    status = sqlite3_vtab_in_next(list, &item);
  }
  return status == SQLITE_DONE;
}

static bool set_value(Condition *condition, sqlite3_value *value, Error *error) {
  if (condition->is_list) return read_list(condition, value, error);
  if (field_is_of_frame(condition->field)) {
    return frame_test_accepts(condition->op, value) &&
           frame_test_set_operand(&condition->test, value, error);
  }
  if (!field_is_stored_integer(condition->field) || !sql_is_comparison(condition->op)) return false;
  condition->bounds = UNBOUNDED;
  sql_narrow(&condition->bounds, condition->op, value);
  return true;
}

bool row_filter_add(RowFilter *filter, Condition *condition, sqlite3_value *value, Error *error) {
  if ((condition->is_literal && condition->is_set) || set_value(condition, value, error)) {
    filter->conditions[filter->count++] = condition;
    condition->is_set = true;
  }
  return !error_occurred(error);
}

static size_t search_integers(const Condition *condition, const EventScan *scan, size_t row,
                              Error *error) {
  const EventField *field = condition->field;
  Bounds bounds = condition->bounds;
  size_t end = scan->end_row;
  bool passes_unfinished = field->pushdown == PUSHDOWN_FINISHED_DUR && is_within(bounds, -1);
  if (field_is_dur(field) && !passes_unfinished && scan->block->info->longest_dur < bounds.low) {
    return end;
  }
  const int64_t *values = block_column(scan->block, field->column, error);
  const int64_t *unfinished =
      passes_unfinished ? block_column(scan->block, SLICE_UNFINISHED, error) : NULL;
  if (error_occurred(error)) return end;
  for (; row < end; row++) {
    if (unfinished && unfinished[row]) break;
    if (!is_within(bounds, values[row])) continue;
    if (!condition->is_list || interner_find(&condition->list, KEY_OF(values[row]))) break;
  }
  return row;
}

// Each condition in turn skips the rows that it rejects, until all of them stop at the same row.
size_t row_filter_search(const RowFilter *filter, const EventScan *scan, size_t row,
                         SqlSession *session) {
  for (size_t i = 0, agreeing = 0; agreeing < filter->count && row < scan->end_row;) {
    Condition *condition = filter->conditions[i];
    size_t found = field_is_of_frame(condition->field)
                       ? frame_test_search(&condition->test, scan, row, session)
                       : search_integers(condition, scan, row, &session->error);
    agreeing = found == row ? agreeing + 1 : 1;
    row = found;
    if (++i == filter->count) i = 0;
  }
  return row;
}

bool row_filter_skip(const RowFilter *filter, EventScan *scan, SqlSession *session) {
  Error *error = &session->error;
  while (scan->block &&
         (scan->row = row_filter_next(filter, scan, scan->row, session)) == scan->end_row) {
    if (error_occurred(error) || !event_scan_next_block(scan, error) ||
        (scan->block && !progress_update(&session->progress, 0, error))) {
      return false;
    }
  }
  return true;
}

void condition_free(Condition *condition) {
  interner_free(&condition->list);
  frame_test_free(&condition->test);
}

#include "formats/firefox_columns.h"

enum { MOST_CELL_DIGITS = 17 };

void column_begin(Column *column, Spool *spool) {
  int64_t start = spool_position(spool);
  *column = (Column){spool, {start, start}, 0};
}

// Packs null or a short plain number, and returns where it ends, or NULL. An exponent may follow.
static inline const char *pack_cell(const char *at, int64_t *word) {
  bool is_negative = *at == '-';
  const char *first = at + is_negative;
  uint64_t digits = 0;
  const char *point = json_append_digits(first, &digits);
  if (point == first) {
    *word = CELL_NULL;
    return memcmp(at, "null", 4) ? NULL : at + 4;
  }
  const char *end = *point == '.' ? json_append_digits(point + 1, &digits) : point;
  int64_t decimals = end > point ? end - point - 1 : 0;
  if (point - first + decimals > MOST_CELL_DIGITS || end == point + 1) return NULL;
  *word = (is_negative ? -(int64_t)digits : (int64_t)digits) * CELL_FORMS + decimals;
  return end;
}

void column_add(Column *column, Text value) {
  int64_t word = CELL_NULL;
  if (!value.data || pack_cell(value.data, &word) == value.data + value.size) {
    spool_put(column->spool, word);
  } else {
    spool_put(column->spool, CELL_JSON);
    spool_put_text(column->spool, value);
  }
  column->part.end = spool_position(column->spool);
  column->count++;
}

void columns_add_row(Column *const *columns, size_t count, Text row) {
  const char *at = json_is_array(row) ? json_skip_space(row.data + 1) : "]";
  for (size_t i = 0; i < count; i++) {
    int64_t word = CELL_NULL;
    const char *end = *at == ']' ? at : pack_cell(at, &word);
    bool is_plain = end && (*end == ',' || *end == ']');
    if (!is_plain) end = json_skip_value(at);
    Column *column = columns[i];
    if (column && is_plain) {
      spool_put(column->spool, word);
      column->part.end = spool_position(column->spool);
      column->count++;
    } else if (column) {
      column_add(column, text_between(at, end));
    }
    at = json_skip_space(end);
    if (*at == ',') at = json_skip_space(at + 1);
  }
}

// Most of a large file is runs of ",12.5", which this takes as far as the window goes.
static void add_plain_run(Column *column, Window *input) {
  Spool *spool = column->spool;
  const char *at = input->at;
  size_t count = 0;
  for (int64_t word; *at == ','; count++) {
    const char *end = pack_cell(json_skip_space(at + 1), &word);
    if (!end || *end != ',') break;
    spool_put(spool, word);
    at = end;
  }
  input->at = at;
  column->part.end = spool_position(spool);
  column->count += count;
}

void column_add_array(Column *column, JsonReader *json) {
  for (JsonWalk walk = json_walk_array(json); json_step(&walk);) {
    Text value = json_take(json);
    if (!value.data) return;
    column_add(column, value);
    add_plain_run(column, json->input);
  }
}

void column_cursors_free(ColumnCursor *const *cursors) {
  for (; *cursors; cursors++) column_cursor_free(*cursors);
}

static int64_t power_of_ten(unsigned exponent) {
  unsigned half = exponent / 2;
  return (int64_t)(JSON_POWERS_OF_TEN[half] * JSON_POWERS_OF_TEN[exponent - half]);
}

bool cell_scaled_carefully(Cell cell, unsigned scale, int64_t *result) {
  if (cell.form == CELL_NULL) return false;
  if (cell.form == CELL_JSON) return json_scaled_integer(cell_json(cell), scale, result);
  int64_t divisor = power_of_ten(cell.form - scale);
  *result = (cell.digits + (cell.digits < 0 ? -divisor : divisor) / 2) / divisor;
  return true;
}

Value cell_number(Cell cell) {
  if (!cell.form) return integer_value(cell.digits);
  if (cell.form == CELL_NULL) return NULL_VALUE;
  Value number = cell.form == CELL_JSON
                     ? json_number(cell_json(cell))
                     : real_value((double)cell.digits / (double)power_of_ten(cell.form));
  return number.type == VALUE_REAL ? simplest_number(number.real) : number;
}

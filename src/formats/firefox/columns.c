#include "formats/firefox/columns.h"

enum { MAX_CELL_DIGITS = 17 };

void column_begin(Column *column, Spool *spool) {
  int64_t start = spool_position(spool);
  *column = (Column){spool, {start, start}, 0};
}

// Packs null or a short plain number into `word`, and returns its end. Returns NULL for any other
// value. It stops before an exponent, so the caller must check what follows.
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
  if (point - first + decimals > MAX_CELL_DIGITS || end == point + 1) return NULL;
  *word = (is_negative ? -(int64_t)digits : (int64_t)digits) * CELL_FORMS + decimals;
  return end;
}

static inline void count_cell(Column *column) {
  column->part.end = spool_position(column->spool);
  column->count++;
}

void column_add(Column *column, Text value) {
  int64_t word = CELL_NULL;
  if (!value.data || pack_cell(value.data, &word) == value.data + value.size) {
    spool_put(column->spool, word);
  } else {
    spool_put(column->spool, CELL_JSON);
    spool_put_text(column->spool, value);
  }
  count_cell(column);
}

void columns_add_row(Column *const *columns, size_t count, Text row) {
  JsonItems cells = json_items(row);
  for (size_t i = 0; i < count; i++) {
    Text value = json_next_item(&cells) ? cells.value : NO_TEXT;
    if (columns[i]) column_add(columns[i], value);
  }
}

// `at` is just after the row's opening bracket. Returns the row's end, or NULL if a cell cannot be
// packed.
static inline const char *pack_row(const char *at, size_t count, int64_t words[static MAX_CELLS]) {
  for (size_t i = 0; i < MAX_CELLS; i++, at++) {
    at = json_skip_space(at);
    const char *digits = at + (*at == '-');
    if ((*digits == '0' && is_digit(digits[1])) || !(at = pack_cell(at, &words[i]))) return NULL;
    if (*at == ']') {
      while (++i < count) words[i] = CELL_NULL;
      return at + 1;
    }
    if (*at != ',') break;
  }
  return NULL;
}

void columns_add_plain_rows(Column *const *columns, size_t count, Window *input) {
  int64_t words[MAX_CELLS];
  size_t max_row_size = max_string_size();
  while (*input->at == ',') {
    const char *start = json_skip_space(input->at + 1);
    const char *end = *start == '[' ? pack_row(start + 1, count, words) : NULL;
    if (!end || (size_t)(end - start) > max_row_size) break;
    input->at = end;
    for (size_t i = 0; i < count; i++) {
      if (!columns[i]) continue;
      spool_put(columns[i]->spool, words[i]);
      count_cell(columns[i]);
    }
  }
}

// Fast path: most of a large file is runs of numbers such as ",12.5". Adds the run as far as the
// window reaches.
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

bool cell_scaled_slow(Cell cell, unsigned scale, int64_t *result) {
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

// The spooled columns of a Firefox profile's tables. A number's meaning can depend on members that
// come later in the file, so each cell keeps the file's value exactly.
// A Column borrows its spool. The owner of a cursor calls column_cursor_free.
#ifndef TRACED_FORMATS_FIREFOX_COLUMNS_H
#define TRACED_FORMATS_FIREFOX_COLUMNS_H

#include "base/spool.h"
#include "input/json/number.h"
#include "input/json/reader.h"

// A zeroed Column is empty.
typedef struct {
  Spool *spool;
  SpoolPart part;
  size_t count;
} Column;

// A cell is spooled as digits * CELL_FORMS + form. A form below CELL_NULL is the number of
// decimals, so 12.5 has digits 125 and form 1. CELL_JSON is followed by the value's text.
enum { CELL_NULL = 30, CELL_JSON, CELL_FORMS };

// One value of a column, small enough to be passed in registers. Anything other than null or a
// short plain number has the form CELL_JSON.
typedef struct {
  uint32_t form;
  uint32_t json_size;
  union {
    int64_t digits;  // without the decimal point
    const char *json;
  };
} Cell;

// `value` is strict JSON as from json_take, or NO_TEXT.
static inline Cell json_cell(Text value) {
  return (Cell){CELL_JSON, (uint32_t)value.size, .json = value.data};
}

// Returns NO_TEXT unless the form is CELL_JSON. The text is valid until the cursor's next cell.
static inline Text cell_json(Cell cell) {
  return cell.form == CELL_JSON ? (Text){cell.json, cell.json_size} : NO_TEXT;
}

typedef struct {
  SpoolCursor cells;
  size_t left;
} ColumnCursor;

// The file's milliseconds times 10^6 are traced's nanoseconds.
enum { MILLISECOND_SCALE = 6 };

// The limit on cells in a row. It is several times the width of any real table.
enum { MAX_CELLS = 64 };

enum { NO_INDEX = -1, BAD_INDEX = -2 };

// Empties the column. Nothing else may use `spool` until its last cell has been added.
void column_begin(Column *column, Spool *spool);

// Appends a cell. `value` is strict JSON, or NO_TEXT for null.
void column_add(Column *column, Text value);

// Appends cell i of `row` to columns[i], unless that is NULL. `row` is a strict JSON array. If it
// has fewer than `count` cells, the rest are null.
void columns_add_row(Column *const *columns, size_t count, Text row);

// The fast path of columns_add_row. Consumes the rows that come next in `input`, each after its
// comma, for as long as they hold only short plain numbers and nulls. `count` is at most MAX_CELLS.
void columns_add_plain_rows(Column *const *columns, size_t count, Window *input);

// Adds each element of the array that `json` is at.
void column_add_array(Column *column, JsonReader *json);

static inline ColumnCursor column_read(const Column *column) {
  return (ColumnCursor){spool_read(column->spool, column->part), column->count};
}

// Returns null cells once the column is exhausted.
static inline Cell column_next(ColumnCursor *cursor) {
  if (!cursor->left) return (Cell){.form = CELL_NULL};
  cursor->left--;
  int64_t word = spool_get(&cursor->cells);
  uint32_t form = (uint32_t)((uint64_t)word % CELL_FORMS);
  if (form == CELL_JSON) return json_cell(spool_get_text(&cursor->cells));
  return (Cell){form, .digits = (word - form) / CELL_FORMS};
}

static inline void column_cursor_free(ColumnCursor *cursor) { spool_cursor_free(&cursor->cells); }

#define COLUMN_CURSORS_FREE(...) column_cursors_free((ColumnCursor *[]){__VA_ARGS__, NULL})
void column_cursors_free(ColumnCursor *const *cursors);

// The slow path of cell_scaled.
bool cell_scaled_slow(Cell cell, unsigned scale, int64_t *result);

// Like json_scaled_integer, for a cell.
static inline bool cell_scaled(Cell cell, unsigned scale, int64_t *result) {
  if (cell.form > scale) return cell_scaled_slow(cell, scale, result);
  return !__builtin_mul_overflow(cell.digits, JSON_POWERS_OF_TEN[scale - cell.form], result);
}

// Reads the cell as an index into another table. Returns NO_INDEX for null and -1, and BAD_INDEX
// for any other value that is not a valid index.
static inline int32_t cell_index(Cell cell) {
  int64_t index = NO_INDEX;
  if (cell.form != CELL_NULL && !cell_scaled(cell, 0, &index)) return BAD_INDEX;
  return index >= NO_INDEX && index <= INT32_MAX ? (int32_t)index : BAD_INDEX;
}

// Reads the cell as milliseconds. Returns nanoseconds, or NO_TIME.
static inline int64_t cell_time(Cell cell) {
  int64_t time;
  return cell_scaled(cell, MILLISECOND_SCALE, &time) ? time : NO_TIME;
}

// Returns an integer for a whole number, a real for any other, and NULL_VALUE for a non-number.
Value cell_number(Cell cell);

#endif

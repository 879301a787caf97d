// The columns of a Firefox profile's tables, as they wait in spools. What a number means depends on
// members that may follow it, so each cell keeps exactly what the file says.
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

// A cell is spooled as digits * CELL_FORMS + form. Lower forms than these count the decimals.
enum { CELL_NULL = 30, CELL_JSON, CELL_FORMS };

// Small enough to travel in registers. CELL_JSON is all that is no short plain number.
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

// NO_TEXT for other forms. Valid until the cursor's next cell.
static inline Text cell_json(Cell cell) {
  return cell.form == CELL_JSON ? (Text){cell.json, cell.json_size} : NO_TEXT;
}

typedef struct {
  SpoolCursor cells;
  size_t left;
} ColumnCursor;

// The files' times are milliseconds, and ours nanoseconds.
enum { MILLISECOND_SCALE = 6 };

// Several times the width of any table.
enum { MAX_CELLS = 64 };

enum { NO_INDEX = -1, BAD_INDEX = -2 };

// Empties the column. Nothing else may use `spool` until its last cell has been added.
void column_begin(Column *column, Spool *spool);

// `value` is strict JSON, or NO_TEXT for null.
void column_add(Column *column, Text value);

// The same for each of a row's cells whose column is not NULL. `row` is a strict JSON array, and
// cells that it leaves out are null.
void columns_add_row(Column *const *columns, size_t count, Text row);

// The same for the rows that `input` goes on with, each after its comma, as long as they hold only
// short plain numbers and null. `count` is at most MAX_CELLS.
void columns_add_plain_rows(Column *const *columns, size_t count, Window *input);

// Adds each element of the array that `json` is at.
void column_add_array(Column *column, JsonReader *json);

static inline ColumnCursor column_read(const Column *column) {
  return (ColumnCursor){spool_read(column->spool, column->part), column->count};
}

// Null after the last.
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

// For the inline function.
bool cell_scaled_slow(Cell cell, unsigned scale, int64_t *result);

// As json_scaled_integer.
static inline bool cell_scaled(Cell cell, unsigned scale, int64_t *result) {
  if (cell.form > scale) return cell_scaled_slow(cell, scale, result);
  return !__builtin_mul_overflow(cell.digits, JSON_POWERS_OF_TEN[scale - cell.form], result);
}

// A row of another table. NO_INDEX for null and -1, and BAD_INDEX for what cannot be one.
static inline int32_t cell_index(Cell cell) {
  int64_t index = NO_INDEX;
  if (cell.form != CELL_NULL && !cell_scaled(cell, 0, &index)) return BAD_INDEX;
  return index >= NO_INDEX && index <= INT32_MAX ? (int32_t)index : BAD_INDEX;
}

// In nanoseconds, or NO_TIME.
static inline int64_t cell_time(Cell cell) {
  int64_t time;
  return cell_scaled(cell, MILLISECOND_SCALE, &time) ? time : NO_TIME;
}

// An integer if it is one, and NULL_VALUE if it is no number.
Value cell_number(Cell cell);

#endif

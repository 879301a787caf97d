#include "export/parquet/result.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/limits.h"
#include "base/row_spool.h"
#include "export/parquet/writer.h"

// The kinds of values that a column has had.
enum { SEEN_INTEGER = 1, SEEN_BEYOND_DOUBLE = 2, SEEN_REAL = 4, SEEN_TEXT = 8, SEEN_BYTES = 16 };

struct ParquetResult {
  ParquetWriter writer;
  Buffer seen;  // uint8_t: SEEN_ flags for each column
  Spool spool;
  RowCursor rows;
  enum { COLLECTING, WRITING, FINISHED } state;
};

// Readers take names that differ only in case for the same.
static void fold_case(Text name, Buffer *key) {
  key->size = 0;
  for (size_t i = 0; i < name.size; i++) {
    char c = name.data[i];
    buffer_add_char(key, (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c));
  }
}

// Returns whether the name was free.
static bool claim(Interner *taken, Text name, Error *error) {
  Buffer key = {0};
  fold_case(name, &key);
  uint32_t count = interner_count(taken);
  bool is_new = buffer_check(&key, error) && interner_add(taken, buffer_text(&key), error) > count;
  buffer_free(&key);
  return is_new;
}

// Every name is claimed before any is changed, so that a name that does not repeat always stays.
static bool add_columns(ParquetWriter *writer, const Value *names, size_t count, Error *error) {
  Interner taken = {0};
  Buffer repeated = {0};  // size_t
  for (size_t i = 0; i < count && parquet_add_column(writer, TEXT(""), PARQUET_NULL, error); i++) {
    Buffer *name = &parquet_column(writer, i)->name;
    escape_invalid_utf8(name, names[i].text);
    if (!buffer_check(name, error)) break;
    if (!name->size || !claim(&taken, buffer_text(name), error)) BUFFER_PUSH(&repeated, i);
  }
  for (size_t i = 0; i < BUFFER_COUNT(size_t, &repeated); i++) {
    Buffer *name = &parquet_column(writer, BUFFER_ITEMS(size_t, &repeated)[i])->name;
    size_t size = name->size;
    for (size_t suffix = 1; !error_occurred(error); suffix++) {
      name->size = size;
      buffer_printf(name, "_%zu", suffix);
      if (buffer_check(name, error) && claim(&taken, buffer_text(name), error)) break;
    }
  }
  buffer_check(&repeated, error);
  buffer_free(&repeated);
  interner_free(&taken);
  return !error_occurred(error);
}

ParquetResult *parquet_result_create(const Value *names, size_t count, Error *error) {
  if (!count) {
    error_set(error, ERROR_SQL, "Parquet needs columns, and the last statement gives none");
    return NULL;
  }
  ParquetResult *result = allocate(sizeof *result, error);
  if (!result) return NULL;
  result->spool.directory = limits.spill_directory ? limits.spill_directory : P_tmpdir;
  if ((buffer_zero_extend(&result->seen, count) || FAIL_MEMORY(error)) &&
      add_columns(&result->writer, names, count, error)) {
    return result;
  }
  parquet_result_destroy(result);
  return NULL;
}

static bool fits_double(int64_t integer) {
  double real = (double)integer;
  return real < 0x1p63 && (int64_t)real == integer;
}

static uint8_t kind_of(Value value) {
  switch (value.type) {
    case VALUE_INTEGER:
      return fits_double(value.integer) ? SEEN_INTEGER : SEEN_BEYOND_DOUBLE;
    case VALUE_REAL:
      return SEEN_REAL;
    case VALUE_TEXT:
      return is_valid_utf8(value.text) ? SEEN_TEXT : SEEN_BYTES;
    case VALUE_BLOB:
      return SEEN_BYTES;
    default:
      return 0;
  }
}

static ParquetType type_for(uint8_t seen) {
  if (seen & SEEN_BYTES) return PARQUET_BINARY;
  if (seen & SEEN_TEXT) return PARQUET_STRING;
  if (seen & SEEN_REAL) return seen & SEEN_BEYOND_DOUBLE ? PARQUET_STRING : PARQUET_DOUBLE;
  return seen ? PARQUET_INT64 : PARQUET_NULL;
}

bool parquet_result_add(ParquetResult *result, const Value *cells, Error *error) {
  uint8_t *seen = BUFFER_ITEMS(uint8_t, &result->seen);
  for (size_t i = 0; i < result->seen.size; i++) seen[i] |= kind_of(cells[i]);
  result->spool.error = error;
  row_spool_put(&result->spool, cells, result->seen.size);
  return !error_occurred(error);
}

bool parquet_result_next(ParquetResult *result, Buffer *out, Error *error) {
  ParquetWriter *writer = &result->writer;
  result->spool.error = error;
  if (result->state == FINISHED) return false;
  if (result->state == COLLECTING) {
    for (size_t i = 0; i < result->seen.size; i++) {
      parquet_column(writer, i)->type = type_for(BUFFER_ITEMS(uint8_t, &result->seen)[i]);
    }
    result->rows = row_spool_read(&result->spool);
    result->state = WRITING;
  }
  while (row_cursor_next(&result->rows)) {
    for (size_t i = 0; i < result->rows.count; i++) {
      parquet_add_value(parquet_column(writer, i), result->rows.cells[i]);
    }
    if (!parquet_room(writer)) return parquet_end_row_group(writer, out, error);
  }
  result->state = FINISHED;
  return !error_occurred(error) && parquet_finish(writer, out, error);
}

void parquet_result_destroy(ParquetResult *result) {
  if (!result) return;
  parquet_writer_free(&result->writer);
  row_cursor_free(&result->rows);
  spool_free(&result->spool);
  buffer_free(&result->seen);
  free(result);
}

#include "export/parquet/column.h"

#include <math.h>

#include "base/escape.h"
#include "base/json_writer.h"

int parquet_physical_type(ParquetType type) {
  enum { INT32 = 1, INT64 = 2, DOUBLE = 5, BYTE_ARRAY = 6 };
  static const int TYPES[] = {[PARQUET_NULL] = INT32,
                              [PARQUET_INT64] = INT64,
                              [PARQUET_DOUBLE] = DOUBLE,
                              [PARQUET_STRING] = BYTE_ARRAY,
                              [PARQUET_BINARY] = BYTE_ARRAY};
  return TYPES[type];
}

bool is_valid_utf8(Text text) {
  while (text.size) {
    uint64_t word;
    size_t size = sizeof word;
    if (text.size >= size) memcpy(&word, text.data, size);
    if (text.size < size || word & 0x8080808080808080U)
      size = *text.data & 0x80 ? utf8_length(text) : 1;
    if (!size) return false;
    text = text_after(text, size);
  }
  return true;
}

uint32_t parquet_text_id(ParquetColumn *column, Text text) {
  if (!text.data) return 0;
  if (column->type == PARQUET_STRING && !is_valid_utf8(text)) {
    column->scratch.size = 0;
    escape_invalid_utf8(&column->scratch, text);
    text = buffer_text(&column->scratch);
    column->has_repairs = true;
  }
  Error failure;
  failure.code = ERROR_NONE;  // zeroing the message too would take as long as the lookup
  uint32_t id = interner_add(&column->texts, text, &failure);
  column->values.failed |= !id || column->scratch.failed;
  return id;
}

// Spells a number as CSV does.
static Text as_text(Value value, Buffer *scratch) {
  if (value.type == VALUE_TEXT || value.type == VALUE_BLOB)
    return value.text.data ? value.text : TEXT("");
  if (value.type == VALUE_REAL && isinf(value.real))
    return value.real > 0 ? TEXT("Inf") : TEXT("-Inf");
  scratch->size = 0;
  JsonWriter json = json_writer(scratch);
  json_put_value(&json, NULL, value);
  return buffer_text(scratch);
}

void parquet_add_value(ParquetColumn *column, Value value) {
  buffer_add_char(&column->is_defined, (char)(value.type != VALUE_NULL));
  if (value.type == VALUE_NULL) return;
  if (parquet_is_byte_array(column->type)) {
    value.integer = parquet_text_id(column, as_text(value, &column->scratch));
  } else if (column->type == PARQUET_DOUBLE) {
    value.real = number_as_real(value);
  }
  BUFFER_PUSH(&column->values, value.integer);
}

static void add_levels(ParquetColumn *column, bool is_defined, size_t count) {
  Buffer *levels = &column->is_defined;
  if (!buffer_reserve(levels, count)) return;
  memset(levels->data + levels->size, is_defined, count);
  levels->size += count;
}

void parquet_add_all(ParquetColumn *column, const int64_t *values, size_t count) {
  add_levels(column, true, count);
  buffer_append(&column->values, values, count * sizeof *values);
}

void parquet_add_sequence(ParquetColumn *column, int64_t first, int64_t step, size_t count) {
  add_levels(column, first != 0, count);
  if (!first || !buffer_reserve(&column->values, count * sizeof first)) return;
  uint64_t *values =
      BUFFER_ITEMS(uint64_t, &column->values) + BUFFER_COUNT(uint64_t, &column->values);
  for (size_t i = 0; i < count; i++) values[i] = (uint64_t)first + i * (uint64_t)step;
  column->values.size += count * sizeof first;
}

void parquet_add_nullable(ParquetColumn *column, const int64_t *values, size_t count,
                          int64_t null) {
  if (!buffer_reserve(&column->is_defined, count) ||
      !buffer_reserve(&column->values, count * sizeof *values)) {
    return;
  }
  char *is_defined = column->is_defined.data + column->is_defined.size;
  int64_t *kept = BUFFER_ITEMS(int64_t, &column->values);
  size_t kept_count = BUFFER_COUNT(int64_t, &column->values);
  for (size_t i = 0; i < count; i++) {
    bool has_value = values[i] != null;
    kept[kept_count] = values[i];
    kept_count += has_value;
    is_defined[i] = (char)has_value;
  }
  column->is_defined.size += count;
  column->values.size = kept_count * sizeof *kept;
}

void parquet_column_clear(ParquetColumn *column) {
  column->is_defined.size = column->values.size = 0;
  interner_free(&column->texts);
}

void parquet_column_free(ParquetColumn *column) {
  BUFFERS_FREE(&column->name, &column->is_defined, &column->values, &column->scratch);
  interner_free(&column->texts);
}

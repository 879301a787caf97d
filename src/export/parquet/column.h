// The values of one Parquet column in the current row group. Every column is optional. A failed
// allocation is kept in the column, and reported when the row group is written. The ParquetWriter
// owns its columns.
#ifndef TRACED_EXPORT_PARQUET_COLUMN_H
#define TRACED_EXPORT_PARQUET_COLUMN_H

#include "base/interner.h"
#include "base/value.h"

typedef enum {
  PARQUET_NULL,  // of unknown type, since it has no value
  PARQUET_INT64,
  PARQUET_DOUBLE,
  PARQUET_STRING,
  PARQUET_BINARY,
} ParquetType;

typedef struct {
  ParquetType type;
  Buffer name;
  Buffer is_defined;  // uint8_t, for each row
  Buffer values;      // int64_t, without NULLs: integers, doubles' bits, or ids in `texts`
  Interner texts;     // the dictionary
  bool has_repairs;   // invalid UTF-8 was replaced, in any row group
  Buffer scratch;
} ParquetColumn;

static inline bool parquet_is_byte_array(ParquetType type) { return type >= PARQUET_STRING; }

// The number in Parquet's enum Type.
int parquet_physical_type(ParquetType type);

// Adds any value that the type can hold. An integer may become the nearest double, and a number may
// become text.
void parquet_add_value(ParquetColumn *column, Value value);

// The fast ways to add values, which must be as in ParquetColumn.values. `null` stands for NULL.
void parquet_add_all(ParquetColumn *column, const int64_t *values, size_t count);
void parquet_add_nullable(ParquetColumn *column, const int64_t *values, size_t count, int64_t null);

// Adds `first`, `first + step` and so on. If `first` is 0, which is no id, it adds NULLs instead.
void parquet_add_sequence(ParquetColumn *column, int64_t first, int64_t step, size_t count);

// Returns an id that is valid in the current row group, or 0 for NO_TEXT. In a string, U+FFFD
// replaces invalid UTF-8, for which readers would refuse the file.
uint32_t parquet_text_id(ParquetColumn *column, Text text);

bool is_valid_utf8(Text text);

// Empties the column for the next row group.
void parquet_column_clear(ParquetColumn *column);

void parquet_column_free(ParquetColumn *column);

#endif

#include "export/parquet/writer.h"

#include "export/parquet/encodings.h"
#include "export/parquet/thrift.h"

#define MAGIC TEXT("PAR1")

enum { MAX_ROW_GROUP_ROWS = 1 << 17, MAX_ROW_GROUP_CELLS = 1 << 21 };

bool parquet_add_column(ParquetWriter *writer, Text name, ParquetType type, Error *error) {
  ParquetColumn column = {.type = type};
  if (buffer_add(&column.name, name) && BUFFER_PUSH(&writer->columns, column)) return true;
  parquet_column_free(&column);
  return FAIL_MEMORY(error);
}

static bool has_failed(const ParquetColumn *column) {
  return column->is_defined.failed || column->values.failed;
}

static size_t waiting_rows(const ParquetWriter *writer) {
  return parquet_column(writer, 0)->is_defined.size;
}

size_t parquet_room(const ParquetWriter *writer) {
  size_t count = parquet_column_count(writer);
  size_t text_size = 0;
  assert(count);
  for (size_t i = 0; i < count; i++) {
    if (has_failed(parquet_column(writer, i))) return 0;
    text_size += parquet_column(writer, i)->texts.keys.size;
  }
  size_t most = min_size(MAX_ROW_GROUP_ROWS, MAX_ROW_GROUP_CELLS / count);
  return text_size < MAX_ROW_GROUP_TEXT ? most - min_size(most, waiting_rows(writer)) : 0;
}

static bool write_row_group(ParquetWriter *writer, Buffer *out, Error *error) {
  enum { COLUMNS = 1, TOTAL_BYTE_SIZE, NUM_ROWS, FILE_OFFSET = 5, TOTAL_COMPRESSED_SIZE };
  ChunkWriter *chunks = &writer->chunks;
  size_t rows = waiting_rows(writer);
  int64_t start = chunks->offset;
  chunks->uncompressed_bytes = 0;
  Thrift group = {.out = &writer->row_groups};
  thrift_list(&group, COLUMNS, THRIFT_STRUCT, parquet_column_count(writer));
  for (size_t i = 0; i < parquet_column_count(writer); i++) {
    ParquetColumn *column = parquet_column(writer, i);
    assert(column->is_defined.size == rows);
    if (!chunk_write(chunks, column, out, &writer->row_groups, error)) return false;
    parquet_column_clear(column);
  }
  thrift_i64(&group, TOTAL_BYTE_SIZE, chunks->uncompressed_bytes);
  thrift_i64(&group, NUM_ROWS, (int64_t)rows);
  thrift_i64(&group, FILE_OFFSET, start);
  thrift_i64(&group, TOTAL_COMPRESSED_SIZE, chunks->offset - start);
  thrift_end(&group);
  writer->row_group_count++;
  writer->row_count += (int64_t)rows;
  return buffer_check(&writer->row_groups, error);
}

bool parquet_end_row_group(ParquetWriter *writer, Buffer *out, Error *error) {
  for (size_t i = 0; i < parquet_column_count(writer); i++) {
    if (has_failed(parquet_column(writer, i))) return FAIL_MEMORY(error);
  }
  if (!writer->chunks.offset) {
    buffer_add(out, MAGIC);
    writer->chunks.offset = (int64_t)MAGIC.size;
  }
  return (!waiting_rows(writer) || write_row_group(writer, out, error)) && buffer_check(out, error);
}

static void put_schema(const ParquetWriter *writer, Buffer *out) {
  enum { TYPE = 1, REPETITION_TYPE = 3, NAME, NUM_CHILDREN, CONVERTED_TYPE, LOGICAL_TYPE = 10 };
  enum { OPTIONAL = 1, CONVERTED_UTF8 = 0, LOGICAL_STRING = 1, LOGICAL_UNKNOWN = 11 };
  Thrift root = {.out = out};
  thrift_binary(&root, NAME, TEXT("schema"));
  thrift_i32(&root, NUM_CHILDREN, (int32_t)parquet_column_count(writer));
  thrift_end(&root);
  for (size_t i = 0; i < parquet_column_count(writer); i++) {
    const ParquetColumn *column = parquet_column(writer, i);
    Thrift element = {.out = out};
    thrift_i32(&element, TYPE, parquet_physical_type(column->type));
    thrift_i32(&element, REPETITION_TYPE, OPTIONAL);
    thrift_binary(&element, NAME, buffer_text(&column->name));
    if (column->type == PARQUET_STRING) thrift_i32(&element, CONVERTED_TYPE, CONVERTED_UTF8);
    if (column->type == PARQUET_STRING || column->type == PARQUET_NULL) {
      Thrift logical = thrift_struct(&element, LOGICAL_TYPE);
      thrift_empty_member(&logical,
                          column->type == PARQUET_NULL ? LOGICAL_UNKNOWN : LOGICAL_STRING);
    }
    thrift_end(&element);
  }
}

bool parquet_finish(ParquetWriter *writer, Buffer *out, Error *error) {
  enum { FORMAT_VERSION = 1, SCHEMA, NUM_ROWS, ROW_GROUPS, CREATED_BY = 6, COLUMN_ORDERS };
  enum { TYPE_ORDER = 1 };
  if (!parquet_end_row_group(writer, out, error)) return false;
  size_t count = parquet_column_count(writer);
  size_t start = out->size;
  Thrift file = {.out = out};
  thrift_i32(&file, FORMAT_VERSION, 1);
  thrift_list(&file, SCHEMA, THRIFT_STRUCT, 1 + count);
  put_schema(writer, out);
  thrift_i64(&file, NUM_ROWS, writer->row_count);
  thrift_list(&file, ROW_GROUPS, THRIFT_STRUCT, writer->row_group_count);
  buffer_add(out, buffer_text(&writer->row_groups));
  thrift_binary(&file, CREATED_BY, TEXT("traced version " PACKAGE_VERSION));
  // Without an order, readers ignore the statistics.
  thrift_list(&file, COLUMN_ORDERS, THRIFT_STRUCT, count);
  for (size_t i = 0; i < count; i++) thrift_empty_member(&(Thrift){.out = out}, TYPE_ORDER);
  thrift_end(&file);
  encode_uint32(out, (uint32_t)(out->size - start));
  buffer_add(out, MAGIC);
  return buffer_check(out, error);
}

void parquet_writer_free(ParquetWriter *writer) {
  for (size_t i = 0; i < parquet_column_count(writer); i++) {
    parquet_column_free(parquet_column(writer, i));
  }
  chunk_writer_free(&writer->chunks);
  BUFFERS_FREE(&writer->columns, &writer->row_groups);
}

#include "export/parquet/table.h"

bool table_file_begin(TableFile *file, const TableColumn *columns, size_t count) {
  ParquetWriter *writer = &file->writer;
  Error *error = file->export->error;
  assert(count <= MAX_TABLE_COLUMNS);
  file->column_count = count;
  bool ok = parquet_add_column(writer, TEXT("trace_id"), PARQUET_STRING, error);
  for (size_t i = 0; ok && i < count; i++) {
    ok = parquet_add_column(writer, text_of(columns[i].name), columns[i].type, error);
  }
  for (size_t i = 0; ok && i < count; i++) {
    if (!columns[i].is_mixed) continue;
    file->integer_columns[i] = parquet_column_count(writer);
    Path name = path_format("%s_int", columns[i].name);
    ok = parquet_add_column(writer, text_of(name.text), PARQUET_INT64, error);
  }
  return ok;
}

void table_file_add(TableFile *file, size_t column, Value value) {
  ParquetColumn *target = table_file_column(file, column);
  if (!parquet_is_byte_array(target->type) &&
      value.type > (target->type == PARQUET_INT64 ? VALUE_INTEGER : VALUE_REAL)) {
    error_set(file->export->error, ERROR_DAMAGED_STORE,
              "the trace has a value of the wrong type in the column %.*s", (int)target->name.size,
              target->name.data);
    return;
  }
  parquet_add_value(target, value);
  if (file->integer_columns[column]) {
    parquet_add_value(parquet_column(&file->writer, file->integer_columns[column]),
                      value.type == VALUE_INTEGER ? value : NULL_VALUE);
  }
}

bool table_file_end_rows(TableFile *file, size_t count) {
  const Export *export = file->export;
  ParquetColumn *trace_id = parquet_column(&file->writer, 0);
  Text id = text_of(export->trace_id);
  parquet_add_sequence(trace_id, id.size ? parquet_text_id(trace_id, id) : 0, 0, count);
  return !error_occurred(export->error) &&
         progress_update(export->analysis->progress, 0, export->error) &&
         (parquet_room(&file->writer) ||
          (parquet_end_row_group(&file->writer, &file->output->pending, export->error) &&
           output_flush(file->output, export->error)));
}

bool table_file_finish(TableFile *file) {
  const Export *export = file->export;
  for (size_t i = 0; i < file->column_count; i++) {
    const ParquetColumn *column = table_file_column(file, i);
    if (!column->has_repairs) continue;
    buffer_printf(export->note, "%sU+FFFD replaces invalid UTF-8 in %s.%.*s",
                  export->note->size ? "; " : "", file->name, (int)column->name.size,
                  column->name.data);
  }
  return parquet_finish(&file->writer, &file->output->pending, export->error) &&
         output_flush(file->output, export->error);
}

void table_file_free(TableFile *file) { parquet_writer_free(&file->writer); }

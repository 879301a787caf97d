#include "export/rows.h"

#include <math.h>

#include "base/display_width.h"
#include "base/escape.h"
#include "base/numbers.h"
#include "export/parquet/result.h"

enum { MEASURED_ROWS = 1000, MEASURED_BYTES = 1 << 20, MAX_PADDING = 80 };

typedef struct {
  size_t size;   // bytes in RowWriter.texts
  size_t width;  // characters
  bool is_number;
} Cell;

bool row_format_named(const char *name, RowFormat *format) {
  static const char *const NAMES[] = {[ROWS_TABLE] = "table",
                                      [ROWS_CSV] = "csv",
                                      [ROWS_JSON] = "json",
                                      [ROWS_MARKDOWN] = "markdown",
                                      [ROWS_PARQUET] = "parquet"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    if (strcmp(name, NAMES[i]) != 0) continue;
    *format = (RowFormat)i;
    return true;
  }
  return false;
}

static bool is_figure(const RowWriter *writer, size_t column) {
  return column < 32 && writer->figure_columns >> column & 1;
}

static bool is_number(const RowWriter *writer, size_t column, Value value) {
  return value.type == VALUE_INTEGER || value.type == VALUE_REAL || is_figure(writer, column);
}

static void put_cells(JsonWriter *json, const char *key, const Value *cells, size_t count) {
  json_begin_array(json, key);
  for (size_t i = 0; i < count; i++) json_put_value(json, NULL, cells[i]);
  json_end_array(json);
}

static void write_json(RowWriter *writer, const Value *cells, Buffer *out) {
  JsonWriter *json = &writer->json;
  if (writer->written) {
    json->out = out;
    json_break_line(json);
    put_cells(json, NULL, cells, writer->column_count);
    return;
  }
  *json = json_writer(out);
  json_begin_object(json, NULL);
  json_put_members(json, writer->members);
  put_cells(json, "columns", cells, writer->column_count);
  json_begin_array(json, "rows");
}

// Formats a number or blob for CSV or a table: as in JSON, except that infinities are kept.
static void write_plain_value(Value value, Buffer *out) {
  if (value.type == VALUE_REAL && isinf(value.real)) {
    buffer_add(out, value.real > 0 ? TEXT("Inf") : TEXT("-Inf"));
  } else {
    JsonWriter json = json_writer(out);
    json_put_value(&json, NULL, value);
  }
}

static void write_csv(RowWriter *writer, const Value *cells, Buffer *out) {
  RowFormat format = writer->format;
  bool is_on_terminal = format == ROWS_CSV_ON_TERMINAL || format == ROWS_UNGUARDED_CSV_ON_TERMINAL;
  bool is_guarded = format == ROWS_CSV || format == ROWS_CSV_ON_TERMINAL;
  void (*escape)(Buffer *, Text) = is_guarded ? escape_csv : escape_csv_unguarded;
  for (size_t i = 0; i < writer->column_count; i++) {
    if (i) buffer_add_char(out, ',');
    if (cells[i].type == VALUE_TEXT && is_on_terminal) {
      writer->scratch.size = 0;
      escape_terminal(&writer->scratch, cells[i].text);
      escape(out, buffer_text(&writer->scratch));
    } else if (cells[i].type == VALUE_TEXT) {
      escape(out, cells[i].text);
    } else if (cells[i].type != VALUE_NULL) {
      write_plain_value(cells[i], out);
    }
  }
  buffer_add_char(out, '\n');
}

// Whether a column's name is lowercase words, joined by underscores, that Markdown leaves alone.
static bool is_plain_name(Text name) {
  for (size_t i = 0; i < name.size; i++) {
    bool joins = name.data[i] == '_' && i && i + 1 < name.size;
    if (!joins && (name.data[i] < 'a' || name.data[i] > 'z')) return false;
  }
  return true;
}

// The first row's `cells` decide how each column is aligned. It is NULL if there are no rows.
static void write_markdown_rule(const RowWriter *writer, const Value *cells, Buffer *out) {
  for (size_t i = 0; i < writer->column_count; i++) {
    buffer_add(out, cells && is_number(writer, i, cells[i]) ? TEXT("|---:") : TEXT("|---"));
  }
  buffer_add(out, TEXT("|\n"));
}

static void write_markdown(const RowWriter *writer, const Value *cells, Buffer *out) {
  if (writer->written == 1) write_markdown_rule(writer, cells, out);
  for (size_t i = 0; i < writer->column_count; i++) {
    buffer_add(out, TEXT("| "));
    if (cells[i].type != VALUE_TEXT) {
      if (cells[i].type != VALUE_NULL) write_plain_value(cells[i], out);
    } else if (is_figure(writer, i) || (!writer->written && is_plain_name(cells[i].text))) {
      buffer_add(out, cells[i].text);
    } else {
      escape_markdown(out, cells[i].text);
    }
    buffer_add_char(out, ' ');
  }
  buffer_add(out, TEXT("|\n"));
}

static size_t measure(const RowWriter *writer, Text text) {
  if (writer->max_column_width) return display_width(text);
  size_t characters = 0;
  for (size_t i = 0; i < text.size; i++) characters += (text.data[i] & 0xC0) != 0x80;
  return characters;
}

static void buffer_cell(RowWriter *writer, size_t column, Value value) {
  Buffer *texts = &writer->texts;
  size_t start = texts->size;
  if (value.type == VALUE_TEXT || value.type == VALUE_NULL) {
    escape_terminal(texts, value.type == VALUE_TEXT ? value.text : TEXT("NULL"));
  } else {
    write_plain_value(value, texts);
  }
  Text text = text_after(buffer_text(texts), start);
  Cell cell = {text.size, measure(writer, text), is_number(writer, column, value)};
  BUFFER_PUSH(&writer->cells, cell);
}

static void repeat(Buffer *out, char c, size_t count) {
  while (count--) buffer_add_char(out, c);
}

static void write_rule(const RowWriter *writer, Buffer *out) {
  for (size_t i = 0; i < writer->column_count; i++) {
    repeat(out, ' ', i ? 2 : 0);
    repeat(out, '-', BUFFER_ITEMS(size_t, &writer->widths)[i]);
  }
  buffer_add_char(out, '\n');
}

static void flush_table_rows(RowWriter *writer, Buffer *out) {
  size_t columns = writer->column_count;
  bool has_header = !writer->widths.size;
  if (!columns || !buffer_zero_extend(&writer->widths, columns * sizeof(size_t))) return;
  size_t *widths = BUFFER_ITEMS(size_t, &writer->widths);
  const Cell *cells = BUFFER_ITEMS(Cell, &writer->cells);
  size_t count = BUFFER_COUNT(Cell, &writer->cells);
  size_t max_width = writer->max_column_width ? writer->max_column_width : MAX_PADDING;
  for (size_t i = 0; has_header && i < count; i++) {
    widths[i % columns] = max_size(widths[i % columns], min_size(cells[i].width, max_width));
  }
  Text texts = buffer_text(&writer->texts);
  for (size_t i = 0; i < count; i++) {
    bool is_last = i % columns == columns - 1;
    size_t padding = widths[i % columns] - min_size(widths[i % columns], cells[i].width);
    if (cells[i].is_number) repeat(out, ' ', padding);
    buffer_append(out, texts.data, cells[i].size);
    texts = text_after(texts, cells[i].size);
    repeat(out, is_last ? '\n' : ' ', is_last ? 1 : cells[i].is_number ? 2 : padding + 2);
    if (has_header && i == columns - 1) write_rule(writer, out);
  }
  writer->cells.size = writer->texts.size = 0;
}

static void write_parquet(RowWriter *writer, const Value *cells) {
  Error *error = &writer->parquet_error;
  if (!writer->written) {
    writer->parquet = parquet_result_create(cells, writer->column_count, error);
  } else if (!error_occurred(error)) {
    parquet_result_add(writer->parquet, cells, error);
  }
}

static void propagate_failure(const RowWriter *writer, Buffer *out) {
  out->failed |= writer->scratch.failed || writer->cells.failed || writer->texts.failed ||
                 writer->widths.failed;
}

void rows_write(RowWriter *writer, const Value *cells, size_t count, Buffer *out) {
  writer->column_count = count;
  if (writer->format == ROWS_JSON) {
    write_json(writer, cells, out);
  } else if (writer->format == ROWS_MARKDOWN) {
    write_markdown(writer, cells, out);
  } else if (writer->format == ROWS_PARQUET) {
    write_parquet(writer, cells);
  } else if (writer->format != ROWS_TABLE) {
    write_csv(writer, cells, out);
  } else {
    for (size_t i = 0; i < count; i++) buffer_cell(writer, i, cells[i]);
    bool is_measured = writer->written >= MEASURED_ROWS || writer->texts.size >= MEASURED_BYTES;
    if (writer->widths.size || (is_measured && !writer->max_column_width)) {
      flush_table_rows(writer, out);
    }
  }
  writer->written++;
  propagate_failure(writer, out);
}

void rows_finish(RowWriter *writer, const Error *failure, Buffer *out) {
  if (writer->format == ROWS_TABLE) flush_table_rows(writer, out);
  if (writer->format == ROWS_MARKDOWN && writer->written == 1 && writer->column_count)
    write_markdown_rule(writer, NULL, out);
  propagate_failure(writer, out);
  if (writer->format != ROWS_JSON) return;
  JsonWriter *json = &writer->json;
  json->out = out;
  json_end_array(json);
  if (failure) json_put_error(json, "error", failure);
  json_end_object(json);
  buffer_add_char(out, '\n');
}

bool rows_check(const RowWriter *writer, const Buffer *out, Error *error) {
  const Error *failure = &writer->parquet_error;
  return (!error_occurred(failure) || FAIL_WITH(error, failure)) && buffer_check(out, error);
}

bool rows_drain(RowWriter *writer, Buffer *out, Error *error) {
  return rows_check(writer, out, error) && writer->parquet &&
         parquet_result_next(writer->parquet, out, error);
}

bool rows_flush_all(RowWriter *writer, Output *output, Error *error) {
  while (rows_drain(writer, &output->pending, error) && output_flush(output, error)) continue;
  rows_finish(writer, NULL, &output->pending);
  return output_flush(output, error);
}

void rows_free(RowWriter *writer) {
  parquet_result_destroy(writer->parquet);
  writer->parquet = NULL;
  BUFFERS_FREE(&writer->scratch, &writer->cells, &writer->texts, &writer->widths);
}

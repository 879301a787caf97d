#include "export/perfetto_rows.h"

#include <endian.h>

#include "base/escape.h"
#include "export/protobuf_writer.h"

enum { RESULT_COLUMN_NAME = 1, RESULT_BATCH = 3 };
enum { BATCH_TYPES = 1, BATCH_INTEGERS, BATCH_REALS, BATCH_BLOB, BATCH_STRINGS, BATCH_IS_LAST };
enum { CELL_NULL = 1, CELL_VARINT, CELL_FLOAT64, CELL_STRING, CELL_BLOB };
enum { BATCH_SIZE = 128 << 10 };

static void write_string(Buffer *out, unsigned field, Text text) {
  Buffer valid = {0};
  escape_invalid_utf8(&valid, text);
  encode_message(out, field, &valid);
  buffer_free(&valid);
}

// A NUL ends each string of a batch, so one within a string would shift all later cells.
static void add_string(Buffer *strings, Text text) {
  for (const char *nul; text.size && (nul = memchr(text.data, '\0', text.size));) {
    escape_invalid_utf8(strings, text_between(text.data, nul));
    buffer_add(strings, TEXT(REPLACEMENT_CHARACTER));
    text = text_between(nul + 1, text.data + text.size);
  }
  escape_invalid_utf8(strings, text);
  buffer_add_char(strings, '\0');
}

static void add_real(Buffer *reals, double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  bits = htole64(bits);
  BUFFER_PUSH(reals, bits);
}

// Returns the cell's type.
static char add_cell(PerfettoRows *rows, Value cell) {
  switch (cell.type) {
    case VALUE_INTEGER:
      encode_varint(&rows->integers, (uint64_t)cell.integer);
      return CELL_VARINT;
    case VALUE_REAL:
      add_real(&rows->reals, cell.real);
      return CELL_FLOAT64;
    case VALUE_TEXT:
      add_string(&rows->strings, cell.text);
      return CELL_STRING;
    case VALUE_BLOB:
      encode_bytes(&rows->batch, BATCH_BLOB, cell.text);
      return CELL_BLOB;
    default:
      return CELL_NULL;
  }
}

static void write_batch(PerfettoRows *rows, bool is_last, Buffer *out) {
  encode_message(&rows->batch, BATCH_TYPES, &rows->types);
  encode_message(&rows->batch, BATCH_INTEGERS, &rows->integers);
  encode_message(&rows->batch, BATCH_REALS, &rows->reals);
  encode_message(&rows->batch, BATCH_STRINGS, &rows->strings);
  encode_number(&rows->batch, BATCH_IS_LAST, is_last);
  encode_message(out, RESULT_BATCH, &rows->batch);
}

void perfetto_rows_write(PerfettoRows *rows, const Value *cells, size_t count, Buffer *out) {
  for (size_t i = 0; i < count; i++) {
    if (rows->has_columns) {
      buffer_add_char(&rows->types, add_cell(rows, cells[i]));
    } else {
      write_string(out, RESULT_COLUMN_NAME, cells[i].text);
    }
  }
  rows->has_columns = true;
  size_t size = rows->types.size + rows->integers.size + rows->reals.size + rows->strings.size +
                rows->batch.size;
  if (size >= BATCH_SIZE) write_batch(rows, false, out);
}

void perfetto_rows_finish(PerfettoRows *rows, Buffer *out) { write_batch(rows, true, out); }

void perfetto_write_error(const Error *error, unsigned field, Buffer *out) {
  write_string(out, field, text_of(error->message));
}

void perfetto_rows_free(PerfettoRows *rows) {
  BUFFERS_FREE(&rows->types, &rows->integers, &rows->reals, &rows->strings, &rows->batch);
}

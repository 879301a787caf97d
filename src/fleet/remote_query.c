// The format TabSeparatedWithNamesAndTypes can hold any type, which RowBinary would have to know.
#include "fleet/remote_query.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

typedef enum { COLUMN_STRING, COLUMN_INTEGER, COLUMN_REAL, COLUMN_COMPOSITE } ColumnKind;

typedef struct {
  RowVisitor visit;
  void *context;
  size_t line_count;
  Buffer line;
  Buffer kinds;  // uint8_t, by column
  Buffer cells;
} Reply;

static ColumnKind kind_of(const char *type) {
  for (const char *open; (open = strchr(type, '('));) {
    Text outer = text_between(type, open);
    if (text_equal(outer, TEXT("Array")) || text_equal(outer, TEXT("Tuple")) ||
        text_equal(outer, TEXT("Map")) || text_equal(outer, TEXT("Nested")))
      return COLUMN_COMPOSITE;
    if (!text_equal(outer, TEXT("Nullable")) && !text_equal(outer, TEXT("LowCardinality"))) break;
    type = open + 1;
  }
  if (text_starts_with(text_of(type), TEXT("Float"))) return COLUMN_REAL;
  type += *type == 'U';
  return text_starts_with(text_of(type), TEXT("Int")) ? COLUMN_INTEGER : COLUMN_STRING;
}

// Works in place.
static Text unescape(char *field, size_t size) {
  static const char LETTERS[] = "btnfr0";
  static const char BYTES[] = "\b\t\n\f\r";
  char *out = field;
  for (size_t i = 0; i < size; i++) {
    bool is_escaped = field[i] == '\\' && i + 1 < size;
    i += is_escaped;
    const char *letter = is_escaped && field[i] ? strchr(LETTERS, field[i]) : NULL;
    *out++ = *(letter ? BYTES + (letter - LETTERS) : field + i);
  }
  return text_between(field, out);
}

// `field` ends with a NUL.
static Value read_cell(char *field, size_t size, ColumnKind kind) {
  Text text = {field, size};
  int64_t integer;
  if (text_equal(text, TEXT("\\N"))) return NULL_VALUE;
  if (kind == COLUMN_INTEGER && text_to_int64(text, &integer)) return integer_value(integer);
  if (kind != COLUMN_REAL) return text_value(kind == COLUMN_STRING ? unescape(field, size) : text);
  double real = strtod(field, NULL);
  return isnan(real) ? NULL_VALUE : real_value(real);
}

static bool take_line(Reply *reply, Error *error) {
  enum { NAMES, TYPES };
  size_t number = reply->line_count++;
  size_t column_count = reply->kinds.size;
  if (!buffer_pad(&reply->line)) return FAIL_MEMORY(error);
  // An empty line comes before the row of WITH TOTALS. Only a lone string can look the same.
  bool is_lone_string = column_count == 1 && *reply->kinds.data == COLUMN_STRING;
  if (!reply->line.size && column_count && !is_lone_string) return true;
  reply->cells.size = 0;
  char *end = reply->line.data + reply->line.size;
  for (char *field = reply->line.data, *stop; field <= end; field = stop + 1) {
    stop = memchr(field, '\t', (size_t)(end - field));
    *(stop = stop ? stop : end) = '\0';
    size_t column = BUFFER_COUNT(Value, &reply->cells);
    if (number == TYPES) buffer_add_char(&reply->kinds, (char)kind_of(field));
    ColumnKind kind =
        column < column_count ? BUFFER_ITEMS(uint8_t, &reply->kinds)[column] : COLUMN_STRING;
    Value cell = read_cell(field, (size_t)(stop - field), kind);
    BUFFER_PUSH(&reply->cells, cell);
  }
  size_t count = BUFFER_COUNT(Value, &reply->cells);
  if (!buffer_check(&reply->cells, error) || !buffer_check(&reply->kinds, error)) return false;
  if (number > TYPES && count != column_count)
    return FAIL(error, ERROR_UNAVAILABLE, "a row of ClickHouse's reply does not fit its columns");
  return number == TYPES ||
         reply->visit(reply->context, BUFFER_ITEMS(Value, &reply->cells), count, error);
}

static bool take_piece(void *context, Text piece, Error *error) {
  Reply *reply = context;
  for (const char *end; (end = memchr(piece.data, '\n', piece.size));) {
    buffer_add(&reply->line, text_between(piece.data, end));
    if (!take_line(reply, error)) return false;
    reply->line.size = 0;
    piece = text_between(end + 1, piece.data + piece.size);
  }
  return buffer_add(&reply->line, piece) || FAIL_MEMORY(error);
}

bool remote_query(ClickHouse *server, Text sql, RowVisitor visit, void *context, Error *error) {
  while (sql.size &&
         (isspace((unsigned char)sql.data[sql.size - 1]) || sql.data[sql.size - 1] == ';'))
    sql.size--;
  Reply reply = {visit, .context = context};
  Buffer statement = {0};
  buffer_add(&statement, sql);
  buffer_add(&statement, TEXT("\nFORMAT TabSeparatedWithNamesAndTypes"));
  bool ok = buffer_check(&statement, error) &&
            clickhouse_stream(server, buffer_text(&statement), take_piece, &reply, error) &&
            ((reply.kinds.size && !reply.line.size) ||
             FAIL(error, ERROR_UNAVAILABLE, "the reply of ClickHouse is not a whole table"));
  BUFFERS_FREE(&statement, &reply.line, &reply.kinds, &reply.cells);
  return ok;
}

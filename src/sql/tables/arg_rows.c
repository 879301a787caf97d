#include "sql/tables/arg_rows.h"

#include "input/json/scan.h"

// An arg's id is its slice's id, followed by this many bits for its index within the slice.
enum { ARG_INDEX_BITS = 26 };

typedef struct {
  size_t start;  // in `texts`
  size_t key_size;
  size_t flat_key_size;
  size_t json_size;
  int64_t integer;
  int64_t index;
} ArgRow;

bool arg_rows_constrain(ArgRows *rows, ArgConstraint constraint, sqlite3_value *operand) {
  Error *error = &rows->session->error;
  return is_key_column(constraint.column)
             ? key_filter_add(&rows->keys, constraint, operand, error)
             : value_filter_add(&rows->values, constraint, operand, error);
}

static bool add_row(void *context, const Arg *arg) {
  ArgRows *rows = context;
  Error *error = &rows->session->error;
  int64_t index = rows->visited++;
  if (!key_filter_passes(&rows->keys, arg, error) ||
      !value_filter_passes(&rows->values, arg, error)) {
    return true;
  }
  Buffer *texts = &rows->texts;
  ArgRow row = {texts->size,    arg->key.size, arg->flat_key.size,
                arg->json.size, arg->integer,  index};
  return (buffer_add(texts, arg->key) && buffer_add(texts, arg->flat_key) &&
          buffer_add(texts, arg->json) && buffer_add_char(texts, '\0') &&
          BUFFER_PUSH(&rows->rows, row)) ||
         FAIL_MEMORY(error);
}

static bool load_rows(ArgRows *rows, MemberSelection *selection) {
  Error *error = &rows->session->error;
  rows->flattener.visit = add_row;
  rows->flattener.context = rows;
  rows->has_ids = !selection;
  rows->visited = 0;
  rows->rows.size = rows->texts.size = 0;
  bool ok = flatten_args(&rows->flattener, &rows->slice, selection, error) &&
            (!rows->rows.size || buffer_pad(&rows->texts) || FAIL_MEMORY(error));
  rows->count = ok ? BUFFER_COUNT(ArgRow, &rows->rows) : 0;
  return ok;
}

bool arg_rows_load(ArgRows *rows) {
  return load_rows(rows, rows->keys.is_selective ? &rows->keys.selection : NULL);
}

// Few queries read ids, so only they pay for counting the args in the members that were skipped.
static Value read_id(ArgRows *rows, size_t row) {
  if ((!rows->has_ids && !load_rows(rows, NULL)) || row >= rows->count) return NULL_VALUE;
  return integer_value(event_id(&rows->slice) << ARG_INDEX_BITS |
                       BUFFER_ITEMS(ArgRow, &rows->rows)[row].index);
}

static Arg arg_in_row(const ArgRows *rows, size_t index) {
  const ArgRow *row = BUFFER_ITEMS(ArgRow, &rows->rows) + index;
  Text key = {rows->texts.data + row->start, row->key_size};
  Text flat_key = {key.data + key.size, row->flat_key_size};
  Text json = row->json_size ? (Text){flat_key.data + flat_key.size, row->json_size} : NO_TEXT;
  return (Arg){key, flat_key, json, row->integer};
}

static Text display_text(const Arg *arg, Buffer *scratch) {
  if (arg->json.data) return json_text(arg->json, scratch);
  scratch->size = 0;
  buffer_add_int(scratch, arg->integer);
  return buffer_text(scratch);
}

static const char *type_name(Text json, Value value) {
  if (json.data && (*json.data == 't' || *json.data == 'f')) return "bool";
  if (value.type == VALUE_INTEGER) return "int";
  return value.type == VALUE_REAL ? "real" : value.type == VALUE_TEXT ? "string" : "null";
}

static Value arg_column(const Arg *arg, ArgColumn column, Buffer *scratch) {
  if (is_key_column(column)) return text_value(column == ARG_KEY ? arg->key : arg->flat_key);
  if (column == ARG_DISPLAY_VALUE) return text_value(display_text(arg, scratch));
  Value value = arg_value(arg, scratch);
  if (column == ARG_VALUE_TYPE) return string_value(type_name(arg->json, value));
  ValueType wanted = column == ARG_INT_VALUE    ? VALUE_INTEGER
                     : column == ARG_REAL_VALUE ? VALUE_REAL
                                                : VALUE_TEXT;
  return value.type == wanted ? value : NULL_VALUE;
}

Value arg_rows_get(ArgRows *rows, size_t row, ArgColumn column) {
  if (column == ARG_ID) return read_id(rows, row);
  if (column == ARG_SET_ID) return integer_value(event_id(&rows->slice));
  Arg arg = arg_in_row(rows, row);
  Value value = arg_column(&arg, column, &rows->scratch);
  return buffer_check(&rows->scratch, &rows->session->error) ? value : NULL_VALUE;
}

void arg_rows_free(ArgRows *rows) {
  event_scan_stop(&rows->slice);
  key_filter_free(&rows->keys);
  value_filter_free(&rows->values);
  flattener_free(&rows->flattener);
  BUFFERS_FREE(&rows->rows, &rows->texts, &rows->scratch);
}

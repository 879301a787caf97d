#include "sql/tables/event_cursor.h"

#include <stdio.h>

#include "sql/tables/event_copy.h"

// `definition` is "NAME TYPE" or "NAME TYPE FROM FIELD".
static const EventField *add_column(const EventSchema *schema, const char *definition,
                                    Buffer *sql) {
  static const char FROM[] = " FROM ";
  const char *from = strstr(definition, FROM);
  Text name = from ? text_of(from + strlen(FROM)) : (Text){definition, strcspn(definition, " ")};
  buffer_add(sql, from ? text_between(definition, from) : text_of(definition));
  const EventField *field = schema->fields;
  while (field->name && !text_equal(text_of(field->name), name)) field++;
  return field->name ? field : NULL;
}

int event_table_connect(sqlite3 *db, SqlSession *session, const EventSchema *schema,
                        const EventTableShape *shape, int argc, const char *const *argv,
                        sqlite3_vtab **table) {
  enum { TABLE_NAME = 2, FIRST_COLUMN };
  EventTable made = {.schema = schema, .column_count = argc - FIRST_COLUMN};
  snprintf(made.name, sizeof made.name, "%s", argv[TABLE_NAME]);
  bool ok = made.column_count > 0 && made.column_count <= MAX_EVENT_COLUMNS;
  Buffer sql = {0};
  for (int i = 0; ok && i < made.column_count; i++) {
    buffer_add(&sql, i ? TEXT(", ") : TEXT("CREATE TABLE x ("));
    made.columns[i] = add_column(schema, argv[FIRST_COLUMN + i], &sql);
    ok = made.columns[i] != NULL;
  }
  if (shape->parameter) buffer_printf(&sql, ", %s HIDDEN", shape->parameter);
  buffer_add_char(&sql, ')');
  int status = !ok                 ? SQLITE_ERROR
               : !buffer_pad(&sql) ? SQLITE_NOMEM
                                   : table_connect(db, session, sql.data, &shape->shape, table);
  buffer_free(&sql);
  if (status != SQLITE_OK) return status;
  made.base = *(SqlTable *)*table;
  *(EventTable *)*table = made;
  return SQLITE_OK;
}

void event_cursor_clear(sqlite3_vtab_cursor *base) {
  EventCursor *cursor = (EventCursor *)base;
  event_scan_stop(&cursor->scan);
  event_scan_stop(&cursor->stored);
  buffer_free(&cursor->scratch);
}

int event_cursor_at_end(sqlite3_vtab_cursor *base) { return !((EventCursor *)base)->scan.block; }

// Not inlined, so that the fast path in event_cursor_column need not save registers.
__attribute__((noinline)) static int return_field(EventCursor *cursor, const EventField *field,
                                                  sqlite3_context *context) {
  SqlSession *session = session_of(&cursor->base);
  const EventScan *event = &cursor->scan;
  if (event_is_copy(event) && field_columns(field) == NOT_IN_COLUMNS) {
    if (!event_scan_find(&cursor->stored, event->trace, event->kind, event_id(event),
                         &session->error)) {
      return SQLITE_ERROR;
    }
    event = &cursor->stored;
  }
  Value value = field->read(event, field->column, &cursor->scratch, &session->error);
  sql_return(context, value, value.type == VALUE_TEXT && value.text.data != cursor->scratch.data);
  return sql_status(session);
}

// The most common fields are read here, once their columns have been decoded.
int event_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const EventField *field = ((EventTable *)base->pVtab)->columns[column];
  EventCursor *cursor = (EventCursor *)base;
  const int64_t *const *decoded = cursor->scan.block->decoded;
  size_t row = cursor->scan.row;
  if (!decoded[field->column]) return return_field(cursor, field, context);
  int64_t stored = decoded[field->column][row];
  if (field->read == read_integer || (field->pushdown == PUSHDOWN_PARENT && stored)) {
    sqlite3_result_int64(context, stored);
  } else if (field->pushdown == PUSHDOWN_FINISHED_DUR && decoded[SLICE_UNFINISHED]) {
    sqlite3_result_int64(context, decoded[SLICE_UNFINISHED][row] ? -1 : stored);
  } else if (field_is_of_frame(field)) {
    const StackTable *stacks = &cursor->scan.trace->stacks;
    Text text = field->pushdown == PUSHDOWN_NAME ? stack_name(stacks, stored)
                                                 : stack_category(stacks, stored);
    if (text.data) sqlite3_result_text64(context, text.data, text.size, SQLITE_STATIC, SQLITE_UTF8);
  } else {
    return return_field(cursor, field, context);
  }
  return SQLITE_OK;
}

int event_cursor_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  const EventField *field = ((EventTable *)base->pVtab)->schema->fields;
  SqlSession *session = session_of(base);
  *id = field->read(&((EventCursor *)base)->scan, 0, NULL, &session->error).integer;
  return sql_status(session);
}

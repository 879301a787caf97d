// The base of every virtual table whose rows are events: its columns, and a cursor that reads them.
// The table's module decides which events the cursor visits. SQLite owns both structs.
#ifndef TRACED_SQL_TABLES_EVENT_CURSOR_H
#define TRACED_SQL_TABLES_EVENT_CURSOR_H

#include "sql/tables/event_fields.h"
#include "sql/tables/table.h"

enum { MAX_EVENT_COLUMNS = 32 };

typedef struct {
  SqlTable base;
  char name[MAX_TABLE_NAME];
  const EventSchema *schema;
  int column_count;
  const EventField *columns[MAX_EVENT_COLUMNS];
} EventTable;

typedef struct {
  sqlite3_vtab_cursor base;
  EventScan scan;    // at the current row, which may be an EventCopy
  EventScan stored;  // finds the original of a copy, for the fields that a copy lacks
  Buffer scratch;
} EventCursor;

// Describes a table whose struct starts with an EventTable, and whose cursor starts with an
// EventCursor.
typedef struct {
  TableShape shape;
  const char *parameter;  // the definition of a hidden last column, or NULL
} EventTableShape;

// `argv` is what SQLite passes to xConnect. sql/tables.sql explains the syntax of its columns.
int event_table_connect(sqlite3 *db, SqlSession *session, const EventSchema *schema,
                        const EventTableShape *shape, int argc, const char *const *argv,
                        sqlite3_vtab **table);

// Callbacks for a TableShape and a TABLE_MODULE.
void event_cursor_clear(sqlite3_vtab_cursor *base);
int event_cursor_at_end(sqlite3_vtab_cursor *base);
int event_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
int event_cursor_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id);

#endif

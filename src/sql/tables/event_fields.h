// The fields that SQL can read from each kind of event. sql/tables.sql and sql/perfetto.sql map
// columns to these fields. Everything here is static.
#ifndef TRACED_SQL_TABLES_EVENT_FIELDS_H
#define TRACED_SQL_TABLES_EVENT_FIELDS_H

#include "store/tracefile/event_scan.h"

// How a constraint on a field can be pushed down into the scan, so that it reads fewer rows.
typedef enum {
  PUSHDOWN_NONE,
  PUSHDOWN_ID,
  PUSHDOWN_OWNER,
  PUSHDOWN_KEY,
  PUSHDOWN_PARENT,
  PUSHDOWN_FLOW_END,
  PUSHDOWN_NAME,
  PUSHDOWN_DUR,
  PUSHDOWN_COUNT,
} Pushdown;

typedef struct {
  const char *name;
  // Returned text is in `scratch`, or else lives as long as the trace. The caller checks `error`.
  Value (*read)(const EventScan *event, int column, Buffer *scratch, Error *error);
  int column;  // a column of layout.h, for a `read` that serves several fields
  Pushdown pushdown;
} EventField;

// The `read` callback of a field that is a stored column, unchanged.
Value read_integer(const EventScan *event, int column, Buffer *scratch, Error *error);

typedef struct {
  const char *module;
  EventKind kind;
  const EventField *fields;  // the id comes first, and an entry without a name ends the list
} EventSchema;

// An entry without a module ends the list.
extern const EventSchema EVENT_SCHEMAS[];

// Returns a bit for each column of layout.h that a slice field is read from.
uint32_t slice_field_columns(const EventField *field);

#endif

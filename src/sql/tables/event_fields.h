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
  PUSHDOWN_FLOW_END,
  PUSHDOWN_NAME,
  PUSHDOWN_CATEGORY,
  // The rest are integers that equal their stored column, unless they are NULL.
  PUSHDOWN_KEY,
  PUSHDOWN_PARENT,
  PUSHDOWN_DUR,
  PUSHDOWN_FINISHED_DUR,  // or -1, for an unfinished slice
  PUSHDOWN_STACK,
  PUSHDOWN_SMALL_INTEGER,  // with few distinct values
  PUSHDOWN_INTEGER,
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

static inline bool field_is_of_frame(const EventField *field) {
  return field->pushdown == PUSHDOWN_NAME || field->pushdown == PUSHDOWN_CATEGORY;
}

static inline bool field_is_stored_integer(const EventField *field) {
  return field->pushdown >= PUSHDOWN_KEY;
}

static inline bool field_is_dur(const EventField *field) {
  return field->pushdown == PUSHDOWN_DUR || field->pushdown == PUSHDOWN_FINISHED_DUR;
}

#define NOT_IN_COLUMNS UINT32_MAX

// Returns a bit for each column of layout.h that the field is read from, or NOT_IN_COLUMNS if it
// needs more than columns, as args do.
uint32_t field_columns(const EventField *field);

#endif

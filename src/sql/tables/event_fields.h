// What SQL can read of each kind of event. sql/tables.sql and sql/perfetto.sql make columns of it.
#ifndef TRACED_SQL_TABLES_EVENT_FIELDS_H
#define TRACED_SQL_TABLES_EVENT_FIELDS_H

#include "store/tracefile/event_scan.h"

// How a constraint on a field narrows a scan.
typedef enum {
  NARROWS_NOTHING,
  NARROWS_ID,
  NARROWS_OWNER,
  NARROWS_KEY,
  NARROWS_PARENT,
  NARROWS_FLOW_END,
  NARROWS_NAME,
  NARROWS_DUR,
  NARROWING_COUNT,
} Narrowing;

typedef struct {
  const char *name;
  // Text lies in `scratch`, or else lasts as long as the trace. The caller checks for failure.
  Value (*read)(const EventScan *event, int column, Buffer *scratch, Error *error);
  int column;  // of layout.h, where `read` serves several
  Narrowing narrows;
} EventField;

// The `read` of a field that is its column as it stands.
Value read_integer(const EventScan *event, int column, Buffer *scratch, Error *error);

typedef struct {
  const char *module;
  EventKind kind;
  const EventField *fields;  // the first is the id, and one without a name ends them
} EventSchema;

// One without a module ends them.
extern const EventSchema EVENT_SCHEMAS[];

// The columns of layout.h that a field of slices is read from, as bits.
uint32_t slice_field_columns(const EventField *field);

#endif

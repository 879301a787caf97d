// Writes the tables of events, with the columns of sql/tables.sql, straight from their blocks.
// Nothing here owns memory.
#ifndef TRACED_EXPORT_PARQUET_EVENT_TABLES_H
#define TRACED_EXPORT_PARQUET_EVENT_TABLES_H

#include "export/parquet/table.h"

// The kinds of events from 0 up to this one have a table.
enum { EVENT_TABLE_COUNT = EVENTS_FLOWS + 1 };

const char *event_table_name(EventKind kind);

// Begins the file, and adds all rows.
bool event_table_write(TableFile *file, EventKind kind);

#endif

// The virtual tables over blocks of events. They push down constraints on id, track or thread,
// time, a slice's parent, name and dur, and a flow's ends. SQLite owns the tables and cursors.
#ifndef TRACED_SQL_TABLES_EVENT_TABLE_H
#define TRACED_SQL_TABLES_EVENT_TABLE_H

#include "sql/session.h"

// Registers a module for each of EVENT_SCHEMAS. Returns SQLite's status.
int event_tables_register(sqlite3 *db, SqlSession *session);

#endif

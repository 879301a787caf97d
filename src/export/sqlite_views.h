// Gives the SQLite export the views that run in any SQLite. Nothing here owns memory.
#ifndef TRACED_EXPORT_SQLITE_VIEWS_H
#define TRACED_EXPORT_SQLITE_VIEWS_H

#include "store/db/db.h"

// `db` must have the export's tables, and none of traced's own functions.
bool sqlite_create_views(sqlite3 *db, Error *error);

#endif

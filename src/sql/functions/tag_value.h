// tag_value(tags, key), which reads a tag key=value. Nothing here owns memory.
#ifndef TRACED_SQL_FUNCTIONS_TAG_VALUE_H
#define TRACED_SQL_FUNCTIONS_TAG_VALUE_H

#include "sql/session.h"

// Returns SQLite's status. It does not use `session`, which may be NULL.
int tag_value_register(sqlite3 *db, SqlSession *session);

#endif

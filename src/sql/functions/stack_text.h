// The function stack_text(stack_id [, separator]): the names of a stack's frames, root first.
// Nothing here owns memory.
#ifndef TRACED_SQL_FUNCTIONS_STACK_TEXT_H
#define TRACED_SQL_FUNCTIONS_STACK_TEXT_H

#include "sql/session.h"

// Returns SQLite's status.
int stack_text_register(sqlite3 *db, SqlSession *session);

#endif

// Tells the author of a query that ran out of time how to rewrite it. Nothing here owns memory.
#ifndef TRACED_SQL_ADVICE_H
#define TRACED_SQL_ADVICE_H

#include "sql/session.h"

// Appends advice to the message of an ERROR_TIME_LIMIT, and leaves other errors alone. `statement`
// is the one that was running, or NULL.
void advise_on_timeout(const SqlSession *session, sqlite3_stmt *statement, Error *error);

#endif

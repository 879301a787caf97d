#include "sql/advice.h"

#include <inttypes.h>
#include <stdio.h>

static bool has_sorted(sqlite3_stmt *statement) {
  return statement && sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_SORT, false);
}

void advise_on_timeout(const SqlSession *session, sqlite3_stmt *statement, Error *error) {
  if (error->code != ERROR_TIME_LIMIT) return;
  const InnerLoop *loop = &session->loop;
  size_t used = strlen(error->message);
  char *end = error->message + used;
  size_t room = sizeof error->message - used;
  if (loop->matches > loop->rows / 2) {
    snprintf(end, room,
             ". It looked up %s %" PRIu64 " times, and found about %" PRIu64
             " rows each time. Join on more columns, or group the rows before joining them",
             loop->table, loop->starts, loop->matches / loop->starts);
  } else if (loop->starts) {
    snprintf(end, room,
             ". It scanned %s %" PRIu64
             " times, as the inner table of a join or in a subquery. Compare one of its plain "
             "columns with =, or bound its ts on both sides. To join on an expression, index it "
             "first: CREATE TEMP TABLE t AS SELECT *, EXPRESSION AS k FROM %s; "
             "CREATE INDEX i ON t (k)",
             loop->table, loop->starts, loop->table);
  } else {
    snprintf(end, room,
             ". %sTo read fewer events, add a condition on ts, track_id, name or category, or use "
             "name_totals. EXPLAIN QUERY PLAN shows what is scanned",
             has_sorted(statement) ? "It was sorting, which is faster by columns of one table "
                                     "than by expressions, and before a join than after it. "
                                   : "");
  }
}

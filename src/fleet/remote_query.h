// Runs a user's query in ClickHouse, and passes its rows on as values. Memory holds one row.
#ifndef TRACED_FLEET_REMOTE_QUERY_H
#define TRACED_FLEET_REMOTE_QUERY_H

#include "fleet/clickhouse.h"
#include "sql/query.h"

// `visit` gets the names of the columns, and then each row. Numbers keep their types, and an
// integer that does not fit is text. So are dates, arrays and the rest, as ClickHouse writes them.
bool remote_query(ClickHouse *server, Text sql, RowVisitor visit, void *context, Error *error);

#endif

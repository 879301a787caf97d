// A client of ClickHouse's HTTP interface, for one thread at a time. No message holds the
// credentials, or more of the URL than its host and port. The owner calls clickhouse_close.
//
//     ClickHouse *server = clickhouse_open(&settings, progress, 0, error);
//     Buffer sql = {0};
//     buffer_printf(&sql, "SELECT count() FROM traces WHERE name = ");
//     sql_add_text(&sql, name);
//     bool ok = server && clickhouse_select(server, &sql, &rows, error);
//
// A reply is whole or an error: the server holds it back until the query has ended, and never
// passes over a shard that is down.
#ifndef TRACED_FLEET_CLICKHOUSE_H
#define TRACED_FLEET_CLICKHOUSE_H

#include "base/buffer.h"
#include "base/progress.h"
#include "fleet/settings.h"

typedef struct ClickHouse ClickHouse;

// Checks the URL and reads the credentials, but does not connect. `progress` only cancels.
// `time_limit` is in seconds for each request, or 0.
ClickHouse *clickhouse_open(const FleetSettings *settings, Progress progress, double time_limit,
                            Error *error);

// The database that the URL names, or NULL for the user's default.
const char *clickhouse_database(const ClickHouse *server);

// Appends the rows of a query to `rows`, as RowBinary. Both functions free `sql`.
bool clickhouse_select(ClickHouse *server, Buffer *sql, Buffer *rows, Error *error);

// The same for a statement that must not need the URL's database. `rows` is NULL if it gives none.
bool clickhouse_manage(ClickHouse *server, Buffer *sql, Buffer *rows, Error *error);

// Returns once every shard has stored its share of the RowBinary `rows`. After a failure some may
// be there. They are never sent twice.
bool clickhouse_insert(ClickHouse *server, const char *table, Text rows, Error *error);

// Runs a user's query, which cannot change anything, and hands over the reply piece by piece.
typedef bool (*ReplySink)(void *context, Text piece, Error *error);
bool clickhouse_stream(ClickHouse *server, Text sql, ReplySink sink, void *context, Error *error);

// Accepts NULL.
void clickhouse_close(ClickHouse *server);

// Appends a string literal. This is the only way for text from a trace into a statement.
void sql_add_text(Buffer *sql, Text text);

// Appends an array of UInt64. It is one literal, however long it is.
void sql_add_keys(Buffer *sql, const uint64_t *keys, size_t count);

// Appends "EXPRESSION IN (...)" for such an array.
void sql_add_in(Buffer *sql, const char *expression, const uint64_t *keys, size_t count);

// Whether a name of a database or cluster has only letters, digits and those of `others`.
bool sql_is_plain_name(Text name, const char *others);

#endif

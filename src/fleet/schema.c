#include "fleet/schema.h"

#include <stdio.h>

#include "base/assets.h"
#include "base/files.h"
#include "base/interner.h"
#include "fleet/row_binary.h"

typedef struct {
  FleetSchema *schema;
  ClickHouse *server;
  Interner existing;  // the names of the database's tables
  Error *error;
} SetUp;

// One statement of the schema.
typedef struct {
  Text sql;
  Text name;
  Text sharding_key;  // NO_TEXT for a view
} Statement;

static bool next_statement(const char **script, Statement *statement) {
  const char *start = strstr(*script, "\nCREATE ");
  if (!start) return false;
  *script = strstr(start, ";\n");
  const char *name = strstr(start, "{db}.") + strlen("{db}.");
  *statement = (Statement){text_between(start + 1, *script), .name = {name, strcspn(name, "{")}};
  if (text_starts_with(statement->sql, TEXT("CREATE TABLE"))) {
    const char *column = strchr(name, '(');
    column += strspn(column, "( \n");
    statement->sharding_key = (Text){column, strcspn(column, " ")};
  }
  return true;
}

static bool has_table(const SetUp *set_up, Text name, const char *ending) {
  Path full = path_format("%.*s%s", (int)name.size, name.data, ending);
  return interner_find(&set_up->existing, text_of(full.text));
}

// Copies the first value of a query, or "" if it has no rows.
static bool ask(const SetUp *set_up, Buffer *sql, char *answer, size_t size) {
  Buffer rows = {0};
  bool ok = clickhouse_manage(set_up->server, sql, &rows, set_up->error);
  RowReader in = row_reader(buffer_text(&rows));
  Text text = get_text(&in);
  snprintf(answer, size, "%.*s", (int)text.size, text.data);
  buffer_free(&rows);
  return ok;
}

static bool is_listed(const SetUp *set_up, const char *table, const char *column,
                      const char *name) {
  char found[2];
  Buffer sql = {0};
  buffer_printf(&sql, "SELECT 'y' FROM system.%s WHERE %s = ", table, column);
  sql_add_text(&sql, text_of(name));
  return ask(set_up, &sql, found, sizeof found) && *found;
}

static bool find_database(const SetUp *set_up) {
  char *database = set_up->schema->database;
  const char *named = clickhouse_database(set_up->server);
  Buffer sql = {0};
  if (!named) {
    buffer_printf(&sql, "SELECT currentDatabase()");
    return ask(set_up, &sql, database, sizeof set_up->schema->database) &&
           (sql_is_plain_name(text_of(database), "_-") ||
            FAIL(set_up->error, ERROR_USAGE, "name a database in the URL, as in ?database=traced"));
  }
  snprintf(database, sizeof set_up->schema->database, "%s", named);
  if (is_listed(set_up, "databases", "name", named)) return true;
  buffer_printf(&sql, "CREATE DATABASE IF NOT EXISTS `%s`", named);
  return clickhouse_manage(set_up->server, &sql, NULL, set_up->error);
}

// Also finds the cluster that the tables were made for.
static bool list_tables(SetUp *set_up) {
  FleetSchema *schema = set_up->schema;
  Buffer sql = {0};
  Buffer rows = {0};
  buffer_printf(&sql,
                "SELECT name, extract(engine_full, '^Distributed.[^a-zA-Z0-9_]?([a-zA-Z0-9_.-]+)')"
                " FROM system.tables WHERE database = '%s'",
                schema->database);
  bool ok = clickhouse_manage(set_up->server, &sql, &rows, set_up->error);
  for (RowReader in = row_reader(buffer_text(&rows)); ok && has_more_rows(&in);) {
    Text name = get_text(&in);
    Text cluster = get_text(&in);
    if (text_equal(name, TEXT("stored_traces")))
      snprintf(schema->cluster, sizeof schema->cluster, "%.*s", (int)cluster.size, cluster.data);
    ok = row_reader_check(&in, set_up->error) &&
         interner_add(&set_up->existing, name, set_up->error);
  }
  buffer_free(&rows);
  return ok;
}

// stored_traces is made first, so without it a table with one of our names is someone else's.
static bool check_names_are_free(const SetUp *set_up) {
  Statement statement;
  for (const char *at = asset_find("sql/clickhouse.sql").data; next_statement(&at, &statement);) {
    if (!has_table(set_up, statement.name, "")) continue;
    return FAIL(set_up->error, ERROR_USAGE,
                "the database %s has a table %.*s that is not traced's; name another database in "
                "the URL, as in ?database=traced",
                set_up->schema->database, (int)statement.name.size, statement.name.data);
  }
  return true;
}

static bool choose_cluster(const SetUp *set_up, const char *cluster) {
  FleetSchema *schema = set_up->schema;
  Error *error = set_up->error;
  if (has_table(set_up, TEXT("stored_traces"), "")) {
    return !cluster || !strcmp(cluster, schema->cluster) ||
           FAIL(error, ERROR_USAGE, "the tables in %s were made %s%s, not for the cluster %s",
                schema->database, *schema->cluster ? "for the cluster " : "without a cluster",
                schema->cluster, cluster);
  }
  if (!cluster && has_table(set_up, TEXT("stored_traces"), "_local"))
    return FAIL(error, ERROR_USAGE, "the tables are half made; give --clickhouse-cluster again");
  if (!cluster) return check_names_are_free(set_up);
  snprintf(schema->cluster, sizeof schema->cluster, "%s", cluster);
  return (sql_is_plain_name(text_of(cluster), "_.-") &&
                  is_listed(set_up, "clusters", "cluster", cluster)
              ? check_names_are_free(set_up)
              : FAIL(error, ERROR_USAGE, "ClickHouse knows no cluster %s", cluster));
}

static bool create_local(const SetUp *set_up, Text rest) {
  Buffer sql = {0};
  for (const char *brace; (brace = text_find(rest, TEXT("{")));) {
    buffer_add(&sql, text_between(rest.data, brace));
    if (brace[1] == 'd') {
      buffer_printf(&sql, "`%s`", set_up->schema->database);
    } else {
      buffer_add(&sql, text_of(fleet_schema_local(set_up->schema)));
    }
    rest = text_between(strchr(brace, '}') + 1, rest.data + rest.size);
  }
  buffer_add(&sql, rest);
  return clickhouse_manage(set_up->server, &sql, NULL, set_up->error);
}

static bool create_distributed(const SetUp *set_up, const Statement *statement) {
  const char *database = set_up->schema->database;
  Path name = path_format("%.*s", (int)statement->name.size, statement->name.data);
  Buffer sql = {0};
  buffer_printf(&sql,
                "CREATE TABLE IF NOT EXISTS `%s`.%s AS `%s`.%s_local"
                " ENGINE = Distributed('%s', '%s', '%s_local'%s",
                database, name.text, database, name.text, set_up->schema->cluster, database,
                name.text, statement->sharding_key.data ? ", " : "");
  buffer_add(&sql, statement->sharding_key);
  buffer_add_char(&sql, ')');
  return clickhouse_manage(set_up->server, &sql, NULL, set_up->error);
}

bool fleet_schema_create(FleetSchema *schema, ClickHouse *server, const char *cluster,
                         Error *error) {
  *schema = (FleetSchema){0};
  SetUp set_up = {schema, server, .error = error};
  bool ok = find_database(&set_up) && list_tables(&set_up) && choose_cluster(&set_up, cluster);
  const char *script = asset_find("sql/clickhouse.sql").data;
  for (Statement it; ok && next_statement(&script, &it);) {
    ok = has_table(&set_up, it.name, fleet_schema_local(schema)) || create_local(&set_up, it.sql);
    if (ok && *schema->cluster && !has_table(&set_up, it.name, ""))
      ok = create_distributed(&set_up, &it);
  }
  interner_free(&set_up.existing);
  return ok;
}

#include "sql/sandbox.h"

#include <stdio.h>

#include "base/assets.h"
#include "sql/functions/natural_order.h"
#include "sql/functions/percentile.h"
#include "sql/functions/perfetto_times.h"
#include "sql/functions/regexp.h"
#include "sql/functions/stack_text.h"
#include "sql/functions/tag_value.h"
#include "sql/perfetto/kept_tables.h"
#include "sql/tables/args_table.h"
#include "sql/tables/event_table.h"
#include "sql/tables/extract_arg.h"
#include "sql/tables/missing_symbols_table.h"
#include "sql/tables/relatives_table.h"
#include "sql/tables/sums_table.h"
#include "sql/tables/top_table.h"
#include "sql/torch/torch_tables.h"

enum { MAX_VALUE_LENGTH = 256 << 20 };

static bool is_one_of(const char *name, const char *const *names) {
  while (*names && sqlite3_stricmp(*names, name) != 0) names++;
  return *names != NULL;
}

static int refuse(SqlSession *session, const char *reason) {
  error_set(&session->error, ERROR_SQL, "not authorized: %s", reason);
  return SQLITE_DENY;
}

static int authorize(void *session, int action, const char *first, const char *second,
                     const char *database, const char *view) {
  static const char *const PRAGMAS[] = {"table_info", "table_xinfo",   "table_list", "index_list",
                                        "index_info", "function_list", NULL};
  static const char *const FORBIDDEN_FUNCTIONS[] = {"load_extension", "fts3_tokenizer", NULL};
  (void)view;
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
      return SQLITE_OK;
    case SQLITE_FUNCTION:
      return is_one_of(second, FORBIDDEN_FUNCTIONS) ? refuse(session, "queries cannot load code")
                                                    : SQLITE_OK;
    case SQLITE_PRAGMA:
      return is_one_of(first, PRAGMAS) ? SQLITE_OK
                                       : refuse(session, "a PRAGMA may only describe the schema");
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
      return refuse(session, "queries cannot open files");
    case SQLITE_CREATE_VTABLE:
      return refuse(session, "queries cannot create virtual tables");
    case SQLITE_ALTER_TABLE:
      database = first;
      break;
    case SQLITE_UPDATE:
      // SQLite asks for this when json_each and similar tables declare their columns. Nothing is
      // written.
      if (!strcmp(first, "sqlite_master")) return SQLITE_OK;
      break;
    default:
      break;
  }
  return database && (!strcmp(database, "temp") || !strcmp(database, KEPT_SCHEMA))
             ? SQLITE_OK
             : refuse(session, "a trace is read-only; use CREATE TEMP TABLE or CREATE TEMP VIEW");
}

static int restrict_connection(sqlite3 *db) {
  static const int SWITCHED_OFF[] = {SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER,
                                     SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, SQLITE_DBCONFIG_DQS_DML,
                                     SQLITE_DBCONFIG_DQS_DDL};
  static const char *KEPT_MODULES[] = {"json_each", "json_tree", NULL};
  for (size_t i = 0; i < COUNT_OF(SWITCHED_OFF); i++) {
    int result = sqlite3_db_config(db, SWITCHED_OFF[i], 0, NULL);
    if (result != SQLITE_OK) return result;
  }
  sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_VALUE_LENGTH);
  sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MAX_PATTERN_LENGTH);
  return sqlite3_drop_modules(db, KEPT_MODULES);
}

static int register_extensions(sqlite3 *db, SqlSession *session) {
  static const struct {
    int (*add)(sqlite3 *db, SqlSession *session);
    bool needs_trace;
  } EXTENSIONS[] = {
      {event_tables_register, true},
      {args_table_register, true},
      {relatives_tables_register, true},
      {top_table_register, true},
      {percentile_register, false},
      {regexp_register, false},
      {stack_text_register, true},
      {sums_table_register, true},
      {torch_tables_register, true},
      {extract_arg_register, true},
      {tag_value_register, false},
      {natural_order_register, false},
      {missing_symbols_table_register, true},
      {trace_bounds_register, true},
      {time_conversions_register, false},
  };
  int result = SQLITE_OK;
  for (size_t i = 0; i < COUNT_OF(EXTENSIONS) && result == SQLITE_OK; i++) {
    if (session->trace || !EXTENSIONS[i].needs_trace) result = EXTENSIONS[i].add(db, session);
  }
  return result;
}

static bool create_tables_and_views(sqlite3 *db, Error *error) {
  static const char *const SCRIPTS[] = {"sql/tables.sql", "sql/perfetto.sql", "sql/views.sql",
                                        "sql/pytorch.sql"};
  for (size_t i = 0; i < COUNT_OF(SCRIPTS); i++) {
    if (!db_exec(db, asset_find(SCRIPTS[i]).data, error)) return false;
  }
  return true;
}

sqlite3 *sandbox_open(SqlSession *session, Error *error) {
  const Trace *trace = session->trace;
  sqlite3 *db = db_open_immutable(trace ? trace->path.text : ":memory:", error);
  if (!db) return NULL;
  session->space =
      (SortSpace){sqlite3_temp_directory ? sqlite3_temp_directory : P_tmpdir, DEFAULT_RUN_SIZE};
  int result = restrict_connection(db);
  if (result == SQLITE_OK) result = register_extensions(db, session);
  if ((result == SQLITE_OK || db_fail(db, result, error)) &&
      (!trace || (trace_prepare_connection(trace, db, session->may_collate_lists, error) &&
                  create_tables_and_views(db, error)))) {
    sqlite3_set_authorizer(db, authorize, session);
    return db;
  }
  sqlite3_close(db);
  return NULL;
}

bool sandbox_admit_client(sqlite3 *db, SqlSession *session, const char *kept_tables, Error *error) {
  int64_t is_protobuf;
  // Perfetto reads "text" as a string if there is no such column, and its scripts rely on that.
  sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 1, NULL);
  sqlite3_set_authorizer(db, NULL, NULL);
  bool ok =
      db_get_integer(db, "SELECT min(format = 'perfetto') FROM sources", &is_protobuf, error) &&
      (!is_protobuf || db_exec(db, asset_find("sql/perfetto-args.sql").data, error)) &&
      kept_tables_attach(db, kept_tables, error);
  sqlite3_set_authorizer(db, authorize, session);
  return ok;
}

bool sandbox_inspect(sqlite3 *db, SqlSession *session, const char *sql, SqlAuthorizer inspect,
                     void *context) {
  sqlite3_stmt *statement;
  sqlite3_set_authorizer(db, inspect, context);
  int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  sqlite3_finalize(statement);
  sqlite3_set_authorizer(db, authorize, session);
  return result == SQLITE_OK;
}

void sandbox_set_temporary_directory(const char *directory) {
  sqlite3_free(sqlite3_temp_directory);
  sqlite3_temp_directory = directory ? sqlite3_mprintf("%s", directory) : NULL;
}

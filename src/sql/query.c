#include "sql/query.h"

#include <stdlib.h>

#include "sql/advice.h"
#include "sql/from_totals.h"
#include "sql/origins.h"
#include "sql/perfetto/dialect.h"
#include "sql/perfetto/kept_tables.h"
#include "sql/process/remote.h"
#include "sql/sandbox.h"
#include "sql/tokens.h"

// Kept low, since one step on a huge value can take a good part of a second.
enum { STEPS_BETWEEN_CHECKS = 200 };

struct Query {
  SqlSession session;
  QueryOptions options;
  Remote *remote;  // if the SQL runs in a child process; the next three are then NULL
  sqlite3 *db;
  sqlite3_stmt *statement;  // produces the rows
  sqlite3_stmt *original;   // if `statement` is a rewrite, the original, for the column names
  RowWriter writer;
  Buffer origins;  // the JSON member
  Buffer cells;    // Value, one for each column
  Budget budget;
  bool started;
  bool has_read_all;
  bool finished;
};

static int should_stop(void *context) {
  Query *query = context;
  Error *cause = &query->session.error;
  Budget *before = budget_switch(&query->budget);  // progress callbacks run under no budget
  budget_has_time();
  bool within_budget = budget_check(cause);
  budget_switch(before);
  return !within_budget || !progress_update(&query->options.progress, 0, cause);
}

static bool should_continue(void *query, double done) {
  (void)done;
  return !should_stop(query);
}

static bool fail_query(Query *query, int result, Error *error) {
  const Error *cause = &query->session.error;
  if (!budget_check(error)) return false;
  // An invalid pattern or option is a mistake in the SQL, not in the command or request around it.
  if (cause->code == ERROR_USAGE || cause->code == ERROR_NOT_FOUND) {
    return FAIL(error, ERROR_SQL, "%s", cause->message);
  }
  if (error_occurred(cause)) return FAIL_WITH(error, cause);
  if (result == SQLITE_NOMEM || result == SQLITE_FULL || result == SQLITE_IOERR ||
      result == SQLITE_CORRUPT || result == SQLITE_CANTOPEN) {
    return db_fail(query->db, result, error);
  }
  return FAIL(error, ERROR_SQL, "%s", sqlite3_errmsg(query->db));
}

static void advise(const Query *query, Error *error) {
  if (query->budget.exceeded == EXCEEDED_TIME && query->session.trace) {
    advise_on_timeout(&query->session, query->statement, error);
  }
}

// Skips white space, comments and empty statements.
static const char *next_statement(const char *sql) {
  while (*(sql = sql_skip_space(sql)) == ';') sql++;
  return sql;
}

static bool has_keyword(const char *sql, const char *keywords) {
  for (Text token; (token = sql_next_token(&sql)).size;) {
    if (token_is_one_of(token, keywords)) return true;
  }
  return false;
}

// The tables plan by these facts, which SQLite does not tell them.
static void note_keywords(SqlSession *session, const char *sql) {
  session->lacks_conditions = !has_keyword(sql, "where having ");
  session->has_outer_joins = has_keyword(sql, "left right full ");
  session->may_collate_lists = has_keyword(sql, "collate ") && has_keyword(sql, "in or ");
}

static bool prefer_totals(Query *query, Error *error) {
  sqlite3_stmt *rewritten =
      prepare_from_totals(query->db, &query->session, sqlite3_sql(query->statement));
  if (rewritten) {
    query->original = query->statement;
    query->statement = rewritten;
  }
  return !error_occurred(&query->session.error) || fail_query(query, SQLITE_ERROR, error);
}

// Always returns false.
static bool note_invalid(const Query *query, const Error *error) {
  if (query->options.is_invalid) *query->options.is_invalid = error->code == ERROR_SQL;
  return false;
}

static bool prepare_last_statement(Query *query, const char *sql, Error *error) {
  if (!*(sql = next_statement(sql))) {
    return FAIL(error, ERROR_SQL, "the SQL is empty") || note_invalid(query, error);
  }
  // Only a lone statement may use the totals: an earlier one could have redefined a table's name.
  for (bool is_first = true;; is_first = false) {
    int result = sqlite3_prepare_v2(query->db, sql, -1, &query->statement, &sql);
    if (result != SQLITE_OK) return fail_query(query, result, error) || note_invalid(query, error);
    if (query->options.only_compiles) return true;
    if (!*(sql = next_statement(sql))) {
      return !is_first || !query->session.trace || prefer_totals(query, error);
    }
    while ((result = sqlite3_step(query->statement)) == SQLITE_ROW) continue;
    if (result != SQLITE_DONE || should_stop(query)) return fail_query(query, result, error);
    sqlite3_finalize(query->statement);
    query->session.statement++;
  }
}

typedef struct {
  SetUp set_up;  // first, so that its functions find the rest
  sqlite3 *db;
  sqlite3_stmt *statement;
} LocalSetUp;

static bool prepare_set_up(SetUp *set_up, const char *sql, Error *error) {
  LocalSetUp *local = (LocalSetUp *)set_up;
  sqlite3_finalize(local->statement);
  return (local->statement = db_prepare(local->db, sql, NO_VALUES, error)) != NULL;
}

static bool run_set_up(SetUp *set_up, const Value *values, size_t count, Error *error) {
  sqlite3_stmt *statement = ((LocalSetUp *)set_up)->statement;
  if (db_bind(statement, values, count, error)) db_step(statement, error);
  return !error_occurred(error);
}

// The time limit is for the user's SQL, so it does not count the time that this takes.
static bool create_tables(Query *query, Error *error) {
  Error failure = {0};
  budget_limit_time(0);
  LocalSetUp local = {{prepare_set_up, run_set_up}, .db = query->db};
  bool ok = query->options.create_tables(query->options.context, &local.set_up, &failure);
  sqlite3_finalize(local.statement);
  budget_limit_time(query->options.time_limit);
  // SQLite only says that it was interrupted.
  return ok ||
         FAIL_WITH(error, error_occurred(&query->session.error) ? &query->session.error : &failure);
}

static sqlite3_stmt *written_statement(const Query *query) {
  return query->original ? query->original : query->statement;
}

static bool find_origins(Query *query, const char *script, Error *error) {
  JsonWriter json = json_writer(&query->origins);
  origins_write(written_statement(query), script, &json);
  return buffer_check(&query->origins, error);
}

// The keywords of kept views and tables count too, since the script may read them.
static bool open_sandbox(Query *query, const char *script, Error *error) {
  const char *kept = query->options.kept_tables;
  Buffer all = {0};
  bool ok = !kept || kept_tables_describe(kept, &all, error);
  buffer_add(&all, text_of(script));
  ok = ok && (buffer_pad(&all) || FAIL_MEMORY(error));
  if (ok) note_keywords(&query->session, all.data);
  buffer_free(&all);
  return ok && (query->db = sandbox_open(&query->session, error)) &&
         (!kept || sandbox_admit_client(query->db, &query->session, kept, error));
}

static bool start_script(Query *query, const char *script, Error *error) {
  if (!open_sandbox(query, script, error)) return false;
  sqlite3_progress_handler(query->db, STEPS_BETWEEN_CHECKS, should_stop, query);
  bool keeps_tables = query->options.kept_tables;
  Buffer plain = {0};
  bool ok = (query->session.trace || create_tables(query, error)) &&
            (dialect_translate(query->db, script, keeps_tables, &plain, error) ||
             note_invalid(query, error)) &&
            (!keeps_tables || kept_tables_restore_views(query->db, error)) &&
            prepare_last_statement(query, plain.data, error) &&
            (!query->options.with_origins || find_origins(query, plain.data, error));
  buffer_free(&plain);
  return ok;
}

static bool start_here(Query *query, Text sql, Error *error) {
  budget_limit_time(query->options.time_limit);
  if (text_starts_with(sql, BYTE_ORDER_MARK)) sql = text_after(sql, BYTE_ORDER_MARK.size);
  Buffer script = {0};
  buffer_add(&script, sql);
  bool ok = (buffer_pad(&script) || FAIL_MEMORY(error)) &&
            (strlen(script.data) == sql.size || FAIL(error, ERROR_SQL, "the SQL has a NUL byte") ||
             note_invalid(query, error)) &&
            start_script(query, script.data, error);
  buffer_free(&script);
  return ok;
}

Query *query_start(Trace *trace, Text sql, QueryOptions options, Error *error) {
  Query *query = allocate(sizeof *query, error);
  if (!query) return NULL;
  *query = (Query){
      .session = {.trace = trace, .progress = {.report = should_continue, .context = query}},
      .options = options,
      .writer = {.format = options.format}};
  budget_begin(&query->budget, BUDGET_QUERY);
  budget_admit(&query->options.progress);
  if (options.pool)
    query->remote = remote_start(trace, sql, &query->options, &query->origins, error);
  bool ok = options.pool ? query->remote != NULL : start_here(query, sql, error);
  if (options.with_origins) query->writer.members = query_origins(query);
  ok = budget_check(error) && !error_occurred(error) && ok;
  budget_switch(query->budget.outer);
  if (ok) return query;
  advise(query, error);
  query_destroy(query);
  return NULL;
}

// Fills `cells` with the names of the columns, or else with the current row.
static bool read_cells(Query *query, bool names, Error *error) {
  int count = sqlite3_column_count(query->statement);
  if (!buffer_zero_extend(&query->cells, (size_t)count * sizeof(Value))) return FAIL_MEMORY(error);
  Value *cells = BUFFER_ITEMS(Value, &query->cells);
  sqlite3_stmt *named = written_statement(query);
  for (int i = 0; i < count; i++) {
    cells[i] = names ? string_value(sqlite3_column_name(named, i)) : db_column(query->statement, i);
  }
  // When SQLite runs out of memory for a value, it returns NULL instead.
  return budget_check(error) && (sqlite3_errcode(query->db) != SQLITE_NOMEM || FAIL_MEMORY(error));
}

// Gives the names of the columns, and then each row. Returns false at the end, and on failure.
static bool next_row(Query *query, const Value **cells, size_t *count, Error *error) {
  if (query->remote) return remote_next(query->remote, cells, count, error);
  bool is_first = !query->started;
  query->started = true;
  int result = is_first ? SQLITE_ROW : sqlite3_step(query->statement);
  if (result != SQLITE_ROW) return result != SQLITE_DONE && fail_query(query, result, error);
  if (!read_cells(query, is_first, error)) return false;
  *cells = BUFFER_ITEMS(Value, &query->cells);
  *count = BUFFER_COUNT(Value, &query->cells);
  return true;
}

// With a few huge rows, SQLite takes too few steps to call the progress handler.
static bool may_go_on(Query *query, Error *error) {
  return !should_stop(query) || fail_query(query, SQLITE_INTERRUPT, error);
}

static bool write_row(Query *query, const Value *cells, size_t count, Buffer *out, Error *error) {
  size_t size = out->size;
  rows_write(&query->writer, cells, count, out);
  // Parquet gives no batches while it collects rows, after which to check.
  if (!out->failed) {
    return query->writer.format != ROWS_PARQUET ||
           (rows_check(&query->writer, out, error) && may_go_on(query, error));
  }
  // Drop the partly written row, so that the output can still be closed properly.
  out->size = size;
  out->failed = false;
  rows_free(&query->writer);
  return FAIL_MEMORY(error);
}

// Returns false at the end, and on failure.
static bool write_more(Query *query, Buffer *out, Error *error) {
  const Value *cells = NULL;
  size_t count = 0;
  if (!query->has_read_all && next_row(query, &cells, &count, error))
    return write_row(query, cells, count, out, error);
  query->has_read_all = true;
  return !error_occurred(error) && rows_drain(&query->writer, out, error);
}

bool query_write(Query *query, Buffer *out, size_t size, Error *error) {
  Budget *before = budget_switch(&query->budget);
  bool has_more;
  do {
    has_more = write_more(query, out, error);
  } while (has_more && out->size < size);
  if (has_more) may_go_on(query, error);
  bool ok = budget_check(error) && !error_occurred(error);
  budget_switch(before);  // so that the error can be written even over the limit
  if (!ok) advise(query, error);
  query->finished = !ok || !has_more;
  if (query->finished) rows_finish(&query->writer, ok ? NULL : error, out);
  return buffer_check(out, error) && ok;
}

bool query_flush(Query *query, Output *output, Error *error) {
  Budget *before = budget_switch(&query->budget);
  bool ok = output_flush(output, error);
  budget_switch(before);
  return ok;
}

bool query_visit(Query *query, RowVisitor visit, void *context, Error *error) {
  Budget *before = budget_switch(&query->budget);
  const Value *cells = NULL;
  size_t count = 0;
  bool ok = true;
  while (ok && next_row(query, &cells, &count, error)) {
    ok = visit(context, cells, count, error) && may_go_on(query, error);
  }
  ok = budget_check(error) && !error_occurred(error) && ok;
  budget_switch(before);
  if (!ok) advise(query, error);
  query->finished = true;
  return ok;
}

Text query_origins(const Query *query) { return buffer_text(&query->origins); }

bool query_is_finished(const Query *query) { return query->finished; }

void query_destroy(Query *query) {
  if (!query) return;
  remote_destroy(query->remote);
  sqlite3_finalize(query->statement);
  sqlite3_finalize(query->original);
  sqlite3_close(query->db);
  if (query->db && query->session.trace) block_reader_shrink(query->session.trace->blocks);
  rows_free(&query->writer);
  BUFFERS_FREE(&query->origins, &query->cells);
  budget_release(&query->budget);
  free(query);
}

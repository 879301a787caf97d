// The tokenizer only locates the table and the aggregates. To learn what else the query reads, a
// probe (the query with a stand-in for those aggregates) is prepared under an authorizer, to which
// SQLite reports every column and function.
#include "sql/from_totals.h"

#include "sql/sandbox.h"
#include "sql/tokens.h"

// With fewer slices than this for each row of totals, a scan is just as fast.
enum { MIN_SLICES_PER_TOTAL = 4 };

// An aggregate that a query has no use for, so that the authorizer can tell it from the query's
// own.
#define STAND_IN "json_group_array"

typedef struct {
  const char *functions;
  const char *arguments;  // only expressions that are never NULL
  const char *replacement;
} Aggregate;

static const Aggregate AGGREGATES[] = {
    {"count ", "* 1 id ts dur ", "coalesce(sum(_count), 0)"},
    {"sum ", "dur ", "sum(_dur)"},
    {"sum ", "self_dur ", "sum(_self_dur)"},
    {"total ", "dur ", "total(_dur)"},
    {"total ", "self_dur ", "total(_self_dur)"},
    {"avg ", "dur ", "(total(_dur) / sum(_count))"},
    {"avg ", "self_dur ", "(total(_self_dur) / sum(_count))"},
};

static const char *const KEYS[] = {"name", "category", "cat", "track_id", "stack_id", "depth"};

// Functions whose results do not change when equal rows are merged: scalar functions that depend
// only on their arguments, and the aggregates min and max.
static const char ALLOWED_FUNCTIONS[] = "abs coalesce format glob ifnull iif instr length like "
                                        "lower ltrim max min nullif printf regexp "
                                        "replace round rtrim substr substring trim upper ";

// Words that start a window or another SELECT, and names that the probe or the rewrite brings in.
static const char REFUSED_KEYWORDS[] = "over select values ";
static const char RESERVED_NAMES[] = "_count _dur _self_dur " STAND_IN " ";

typedef struct {
  const char *sql;
  Text table;  // "slices" or "slice"; points into `sql`
  bool has_alias;
  bool collapses_rows;      // aggregates, GROUP BY or DISTINCT, so equal rows may be merged
  bool mentions_aggregate;  // SQLite's parser may still drop it, as from `0 AND count(*)`
  bool sums_durs;
  bool sums_self_durs;
  bool may_filter_tracks;  // WHERE mentions track_id, so a scan might read only one track
  int selects;
  unsigned keys;  // a bit for each of KEYS that the query reads
} ParsedQuery;

// `at` points just after the function's name. If the call is one of AGGREGATES, advances `at` past
// it and returns that entry. Otherwise returns NULL.
static const Aggregate *read_aggregate(Text function, const char **at) {
  const char *rest = *at;
  if (!token_is_one_of(sql_next_token(&rest), "( ")) return NULL;
  Text argument = sql_next_token(&rest);
  Text next = sql_next_token(&rest);
  if (token_is_one_of(next, ". ")) {
    argument = sql_next_token(&rest);
    if (argument.size && is_digit(*argument.data)) return NULL;
    next = sql_next_token(&rest);
  }
  for (size_t i = 0; i < COUNT_OF(AGGREGATES) && token_is_one_of(next, ") "); i++) {
    if (token_is_one_of(function, AGGREGATES[i].functions) &&
        token_is_one_of(argument, AGGREGATES[i].arguments)) {
      *at = rest;
      return &AGGREGATES[i];
    }
  }
  return NULL;
}

static bool ends_table(Text token) {
  return !token.size || token_is_one_of(token, "; where group having order limit ");
}

// `at` points just after FROM. Returns false unless the clause is only the slices table, with an
// optional alias.
static bool read_table(ParsedQuery *query, const char *at) {
  if (query->table.data) return false;
  query->table = sql_next_token(&at);
  Text next = sql_next_token(&at);
  query->has_alias = !ends_table(next);
  if (token_is_one_of(next, "as ")) sql_next_token(&at);
  return token_is_one_of(query->table, "slices slice ") &&
         (!query->has_alias || ends_table(sql_next_token(&at)));
}

// A parameter is refused because its name may look like a call, as in `:sum(dur)`.
static bool is_refused(Text token) {
  return token_is_one_of(token, REFUSED_KEYWORDS) ||
         token_is_one_of(token_unquoted(token), RESERVED_NAMES) || strchr(":@#$", *token.data);
}

// Perfetto's `slice` has no self_dur, so there the word can only be an alias. Every other argument
// in AGGREGATES is a column of both tables, and inside a call a column wins over an alias.
static bool sums_an_alias(const ParsedQuery *query) {
  return query->sums_self_durs && token_is_one_of(query->table, "slice ");
}

static bool read_tokens(ParsedQuery *query) {
  const char *at = query->sql;
  if (!token_is_one_of(sql_next_token(&at), "select ")) return false;
  const char *second = at;
  query->collapses_rows = token_is_one_of(sql_next_token(&second), "distinct ");
  bool in_where = false;
  for (Text token; (token = sql_next_token(&at)).size;) {
    if (is_refused(token) || (token_is_one_of(token, "from ") && !read_table(query, at)))
      return false;
    if (ends_table(token)) in_where = token_is_one_of(token, "where ");
    query->may_filter_tracks |= in_where && token_is_one_of(token_unquoted(token), "track_id ");
    query->collapses_rows |= token_is_one_of(token, "group ");
    const Aggregate *aggregate = read_aggregate(token, &at);
    if (!aggregate) continue;
    query->mentions_aggregate = true;
    query->sums_durs |= !token_is_one_of(token, "count ");
    query->sums_self_durs |= token_is_one_of(TEXT("self_dur"), aggregate->arguments);
  }
  return query->table.data && (query->collapses_rows || query->mentions_aggregate) &&
         !sums_an_alias(query);
}

static int inspect(void *context, int action, const char *first, const char *second,
                   const char *database, const char *view) {
  (void)database;
  ParsedQuery *query = context;
  if (action == SQLITE_SELECT) return ++query->selects == 1 ? SQLITE_OK : SQLITE_DENY;
  if (action == SQLITE_FUNCTION && !strcmp(second, STAND_IN)) {
    query->collapses_rows = true;
    return SQLITE_OK;
  }
  if (action == SQLITE_FUNCTION) {
    return token_is_one_of(text_of(second), ALLOWED_FUNCTIONS) ? SQLITE_OK : SQLITE_DENY;
  }
  if (action != SQLITE_READ || view || !token_is_one_of(text_of(first), "slices slice "))
    return SQLITE_DENY;
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    if (strcmp(second, KEYS[i]) != 0) continue;
    query->keys |= 1U << i;
    return SQLITE_OK;
  }
  return *second ? SQLITE_DENY : SQLITE_OK;  // an empty name means that no column is read
}

// Writes the subquery that replaces the table. It exposes only the columns that the query reads, so
// that it shadows no other name.
static void write_table(const ParsedQuery *query, Buffer *out) {
  buffer_add(out, TEXT("(SELECT _count, _dur, _self_dur"));
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    if (query->keys >> i & 1) {
      buffer_printf(out, ", %s AS %s", strcmp(KEYS[i], "cat") ? KEYS[i] : "category", KEYS[i]);
    }
  }
  buffer_add(out, TEXT(" FROM _slice_sums) "));
  if (!query->has_alias) buffer_add(out, query->table);
}

static bool rewrite(const ParsedQuery *query, bool as_probe, Buffer *out, Error *error) {
  out->size = 0;
  const char *copied = query->sql;
  const char *at = query->sql;
  for (Text token; (token = sql_next_token(&at)).size;) {
    const Aggregate *aggregate = read_aggregate(token, &at);
    if (!aggregate && (as_probe || token.data != query->table.data)) continue;
    buffer_add(out, text_between(copied, token.data));
    copied = at;
    if (aggregate) {
      buffer_add(out, text_of(as_probe ? STAND_IN "(0)" : aggregate->replacement));
    } else {
      write_table(query, out);
    }
  }
  buffer_add(out, text_of(copied));
  return buffer_pad(out) || FAIL_MEMORY(error);
}

static bool is_true(Trace *trace, const char *sql, int64_t parameter, Error *error) {
  sqlite3_stmt *row = db_prepare(trace->db, sql, VALUES(integer_value(parameter)), error);
  bool result = db_step(row, error) && sqlite3_column_int(row, 0);
  sqlite3_finalize(row);
  return result;
}

static bool can_use_totals(const ParsedQuery *query, Trace *trace, Error *error) {
  static const char ALL_ARE_FINISHED[] =
      "SELECT NOT EXISTS (SELECT 1 FROM _blocks b CROSS JOIN _columns c"
      " ON c.id = 16 * b.id + ? WHERE b.kind = 0)";
  const BlockIndex *index = &trace->indexes[EVENTS_SLICES];
  int64_t scanned = index->event_count;
  if (query->may_filter_tracks && scanned) scanned /= (int64_t)block_index_owner_count(index);
  int64_t totals = (int64_t)packed_row_count(trace->packed, TABLE_slice_totals);
  if (!totals || totals > scanned / MIN_SLICES_PER_TOTAL) return false;
  // A stored total saturates, whereas SQL's sum() raises an error. And in Perfetto's `slice` table
  // an unfinished slice has dur -1, which the totals do not reflect.
  return !query->sums_durs || (block_index_sums_fit(index) &&
                               (token_is_one_of(query->table, "slices ") ||
                                is_true(trace, ALL_ARE_FINISHED, SLICE_UNFINISHED, error)));
}

sqlite3_stmt *prepare_from_totals(sqlite3 *db, SqlSession *session, const char *sql) {
  Error *error = &session->error;
  ParsedQuery query = {.sql = sql};
  Buffer text = {0};
  sqlite3_stmt *statement = NULL;
  if (read_tokens(&query) && can_use_totals(&query, session->trace, error) &&
      rewrite(&query, true, &text, error) &&
      sandbox_inspect(db, session, text.data, inspect, &query) && query.collapses_rows &&
      rewrite(&query, false, &text, error)) {
    sqlite3_prepare_v2(db, text.data, -1, &statement, NULL);
  }
  buffer_free(&text);
  return statement;
}

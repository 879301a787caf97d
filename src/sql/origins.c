// SQLite knows the origins, but for a compound SELECT it gives those of one part, as if the others
// did not exist: of the first if it is the whole statement, and otherwise of the last. So it is
// asked about a copy of the statement, in which the later parts have only computed columns.
#include "sql/origins.h"

#include "sql/tokens.h"

static const char COMPOUND_OPERATORS[] = "union intersect except ";

// Where the reader is, within one pair of parentheses.
typedef enum {
  ELSEWHERE,
  IN_LATER_COLUMNS,  // between a compound operator and the end of the columns after it
  IN_VALUES,         // whose rows are the parts of a compound
} Clause;

static bool has_compound_view(const char *script) {
  bool is_view = false;
  for (Text token; (token = sql_next_token(&script)).size;) {
    if (token_is_one_of(token, "view ; ")) is_view = *token.data != ';';
    if (is_view &&
        (token_is_one_of(token, COMPOUND_OPERATORS) || token_is_one_of(token, "values ")))
      return true;
  }
  return false;
}

static Clause clause_after(Clause clause, Text previous, Text token) {
  if (token_is_one_of(token, COMPOUND_OPERATORS)) return IN_LATER_COLUMNS;
  if (token_is_one_of(token, "values ")) return IN_VALUES;
  bool ends_columns = token_is_one_of(token, "from where group having order limit ") &&
                      !token_is_one_of(previous, "distinct ");  // IS DISTINCT FROM
  return ends_columns ? ELSEWHERE : clause;
}

// Copies `sql` with a unary + before those columns, which makes them expressions. Returns false if
// the whole statement is a compound.
static bool hide_later_parts(const char *sql, Buffer *out) {
  Buffer outer = {0};  // Clause, for each open parenthesis
  Clause clause = ELSEWHERE;
  bool is_simple = true;
  const char *copied = sql;
  for (Text previous = {0}, token; is_simple && (token = sql_next_token(&sql)).size;
       previous = token) {
    bool starts_column = clause == IN_LATER_COLUMNS && token_is_one_of(previous, "select , ( ");
    if (starts_column && token_is_one_of(token, "distinct all ")) {
      token = previous;
    } else if (starts_column) {
      buffer_add(out, text_between(copied, token.data));
      buffer_add_char(out, '+');
      copied = token.data;
    }
    if (token_is_one_of(token, "( ")) {
      BUFFER_PUSH(&outer, clause);
      clause = clause == IN_VALUES ? IN_LATER_COLUMNS : ELSEWHERE;
    } else if (token_is_one_of(token, ") ") && outer.size) {
      outer.size -= sizeof clause;
      clause = BUFFER_ITEMS(Clause, &outer)[BUFFER_COUNT(Clause, &outer)];
    } else {
      clause = clause_after(clause, previous, token);
    }
    is_simple = outer.size || clause == ELSEWHERE;
  }
  if (out->size) buffer_add(out, text_of(copied));
  out->failed |= outer.failed;
  buffer_free(&outer);
  return is_simple;
}

static void write_origin(sqlite3_stmt *statement, int column, JsonWriter *json) {
  const char *table = statement ? sqlite3_column_table_name(statement, column) : NULL;
  if (!table) {
    json_put_string(json, NULL, NULL);
    return;
  }
  json_begin_object(json, NULL);
  json_put_string(json, "table", table);
  json_put_string(json, "column", sqlite3_column_origin_name(statement, column));
  json_end_object(json);
}

void origins_write(sqlite3_stmt *statement, const char *script, JsonWriter *json) {
  Buffer sql = {0};  // stays empty if there is nothing to hide
  sqlite3_stmt *copy = NULL;
  bool is_known = !has_compound_view(script) && hide_later_parts(sqlite3_sql(statement), &sql);
  // This fails if a later part has `*`, which leaves all origins unknown.
  if (is_known && sql.size && buffer_pad(&sql)) {
    sqlite3_prepare_v2(sqlite3_db_handle(statement), sql.data, -1, &copy, NULL);
  }
  sqlite3_stmt *asked = is_known && !sql.size ? statement : copy;
  json_begin_array(json, "origins");
  for (int i = 0; i < sqlite3_column_count(statement); i++) write_origin(asked, i, json);
  json_end_array(json);
  json->out->failed |= sql.failed;
  sqlite3_finalize(copy);
  buffer_free(&sql);
}

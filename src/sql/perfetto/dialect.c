#include "sql/perfetto/dialect.h"

#include "sql/perfetto/kept_tables.h"
#include "sql/tokens.h"
#include "store/db/db.h"

// What these modules define is always there, so including one does nothing.
#define MODULES "slices.with_context time.conversion "

// Gives no columns and no rows.
#define NO_OPERATION "DROP VIEW IF EXISTS temp._nothing"

// The arguments of "%.*s".
#define SPELL(text) (int)(text).size, (text).data

// One statement.
typedef struct {
  sqlite3 *db;
  bool keeps_tables;
  Buffer *out;
  Error *error;
  const char *at;   // what has not been read yet
  const char *end;  // of its last token
} Translation;

// What CREATE PERFETTO TABLE or VIEW says.
typedef struct {
  Text name;
  Buffer columns;  // their names, joined by commas
  Text select;
} Definition;

static Text next_token(Translation *translation) {
  return translation->at < translation->end ? sql_next_token(&translation->at) : TEXT("");
}

// Reads the next token only if it is one of `words`.
static bool accept_word(Translation *translation, const char *words) {
  const char *before = translation->at;
  if (token_is_one_of(next_token(translation), words)) return true;
  translation->at = before;
  return false;
}

static Text unread(const Translation *translation) {
  return translation->at < translation->end
             ? text_between(sql_skip_space(translation->at), translation->end)
             : TEXT("");
}

static const char *schema_of(const Translation *translation) {
  return translation->keeps_tables ? KEPT_SCHEMA : "temp";
}

static bool refuse(const Translation *translation, const char *what, Text name) {
  return FAIL(translation->error, ERROR_SQL, "Perfetto's %s are not supported: %.*s", what,
              SPELL(name));
}

static bool expected(const Translation *translation, const char *what) {
  return FAIL(translation->error, ERROR_SQL, "syntax error: expected %s", what);
}

// Such a table would hide a built-in one from the views, or be hidden by it.
static bool check_name(const Translation *translation, Text name) {
  static const char FIND[] = "SELECT 1 FROM (SELECT name FROM main.sqlite_schema UNION ALL"
                             " SELECT name FROM temp.sqlite_schema) WHERE name = ? COLLATE NOCASE";
  Error *error = translation->error;
  sqlite3_stmt *row =
      db_prepare(translation->db, FIND, VALUES(text_value(token_unquoted(name))), error);
  if (db_step(row, error)) {
    error_set(error, ERROR_SQL, "%.*s is a built-in table; choose another name", SPELL(name));
  }
  sqlite3_finalize(row);
  return !error_occurred(error);
}

// Reads "name TYPE, ...)". A type may have parentheses, as in JOINID(slice.id).
static bool read_columns(Translation *translation, Buffer *columns) {
  for (size_t depth = 1; depth;) {
    Text token = next_token(translation);
    if (!token.size) return expected(translation, "a ) after the columns");
    if (depth == 1 && (!columns->size || *token.data == ',')) {
      Text name = columns->size ? next_token(translation) : token;
      const char *quote = token_unquoted(name).size == name.size ? "`" : "";
      buffer_printf(columns, "%s%s%.*s%s", columns->size ? ", " : "", quote, SPELL(name), quote);
    } else if (*token.data == '(') {
      depth++;
    } else if (*token.data == ')') {
      depth--;
    }
  }
  return true;
}

static bool read_definition(Translation *translation, Definition *definition) {
  definition->name = next_token(translation);
  if (accept_word(translation, "( ") && !read_columns(translation, &definition->columns))
    return false;
  if (!accept_word(translation, "as ")) return expected(translation, "a name, and then AS SELECT");
  definition->select = unread(translation);
  return buffer_check(&definition->columns, translation->error) &&
         check_name(translation, definition->name);
}

// As in Perfetto, the listed columns are found by name and not by position.
static void write_select(const Definition *definition, Buffer *out) {
  if (definition->columns.size) {
    buffer_printf(out, "SELECT %.*s FROM (%.*s)", SPELL(buffer_text(&definition->columns)),
                  SPELL(definition->select));
  } else {
    buffer_add(out, definition->select);
  }
}

// The new rows may come from the old table, which also has to survive a failure.
static void write_table(const Translation *translation, const Definition *table, bool replaces) {
  const char *schema = schema_of(translation);
  Buffer *out = translation->out;
  if (replaces) buffer_add(out, TEXT("SAVEPOINT _replacing;"));
  Text first = replaces ? TEXT("_replacement") : table->name;
  buffer_printf(out, "CREATE TABLE %s.%.*s AS ", schema, SPELL(first));
  write_select(table, out);
  if (!replaces) return;
  buffer_printf(out,
                ";DROP TABLE IF EXISTS %s.%.*s;CREATE TABLE %s.%.*s AS SELECT * FROM _replacement;"
                "DROP TABLE _replacement;RELEASE _replacing",
                schema, SPELL(table->name), schema, SPELL(table->name));
}

// kept_tables.h explains why a kept view is in two schemas.
static size_t count_view_schemas(const Translation *translation) {
  return translation->keeps_tables ? 2 : 1;
}

static const char *view_schema(const Translation *translation, size_t index) {
  return index ? "temp" : schema_of(translation);
}

// SQLite would find a mistake in a view only when it is read, so its SELECT is tried first.
static void write_view(const Translation *translation, const Definition *view, bool replaces) {
  Buffer *out = translation->out;
  buffer_add(out, TEXT("SELECT 1 FROM ("));
  write_select(view, out);
  buffer_add(out, TEXT(") LIMIT 0"));
  for (size_t i = 0; i < count_view_schemas(translation); i++) {
    const char *schema = view_schema(translation, i);
    if (replaces) buffer_printf(out, ";DROP VIEW IF EXISTS %s.%.*s", schema, SPELL(view->name));
    buffer_printf(out, ";CREATE VIEW %s.%.*s AS ", schema, SPELL(view->name));
    write_select(view, out);
  }
}

// The translate functions return false if they fail, or if the statement needs no translation.

static bool translate_perfetto_create(Translation *translation, bool replaces) {
  bool is_table = accept_word(translation, "table ");
  if (!is_table && !accept_word(translation, "view ")) {
    Text kind = next_token(translation);
    Text name = next_token(translation);
    return FAIL(translation->error, ERROR_SQL,
                "CREATE PERFETTO %.*s %.*s is not supported; only TABLE and VIEW are", SPELL(kind),
                SPELL(name));
  }
  Definition definition = {0};
  bool ok = read_definition(translation, &definition);
  if (ok) (is_table ? write_table : write_view)(translation, &definition, replaces);
  buffer_free(&definition.columns);
  return ok;
}

// Reads "[IF [NOT] EXISTS] name". Returns NO_TEXT if the name has a schema.
static Text read_plain_name(Translation *translation) {
  while (accept_word(translation, "if not exists ")) continue;
  Text name = next_token(translation);
  return !name.size || accept_word(translation, ". ") ? NO_TEXT : name;
}

// Writes "VERB KIND ... name ..." with a schema before the name. `kind` and `name` are its tokens.
static void write_kept(const Translation *translation, const char *verb, Text kind, Text name) {
  size_t count = token_is_one_of(kind, "view ") ? count_view_schemas(translation) : 1;
  for (size_t i = 0; i < count; i++) {
    buffer_printf(translation->out, "%s%s %.*s %s.%.*s", i ? ";" : "", verb,
                  SPELL(text_between(kind.data, name.data)), view_schema(translation, i),
                  SPELL(text_between(name.data, translation->end)));
  }
}

static bool translate_plain_create(Translation *translation) {
  accept_word(translation, "temp temporary ");
  bool is_unique = accept_word(translation, "unique ");
  Text kind = next_token(translation);
  if (!token_is_one_of(kind, "table view index ")) return false;
  Text name = read_plain_name(translation);
  if (!name.data || !check_name(translation, name)) return false;
  write_kept(translation, is_unique ? "CREATE UNIQUE" : "CREATE", kind, name);
  return true;
}

// The sandbox refuses the other virtual tables.
static bool refuse_span_join(Translation *translation) {
  for (Text token; (token = next_token(translation)).size;) {
    if (token_is_one_of(token, "span_join span_left_join span_outer_join "))
      return refuse(translation, "span joins", token);
  }
  return false;
}

static bool translate_create(Translation *translation) {
  bool replaces = accept_word(translation, "or ") && accept_word(translation, "replace ");
  if (accept_word(translation, "perfetto "))
    return translate_perfetto_create(translation, replaces);
  if (accept_word(translation, "virtual ")) return refuse_span_join(translation);
  return translation->keeps_tables && !replaces && translate_plain_create(translation);
}

static bool translate_drop(Translation *translation) {
  Text kind = next_token(translation);
  if (token_is_one_of(kind, "perfetto ")) {
    return FAIL(translation->error, ERROR_SQL, "DROP PERFETTO %.*s is not supported",
                SPELL(unread(translation)));
  }
  Text name = read_plain_name(translation);
  if (!translation->keeps_tables || !token_is_one_of(kind, "view ") || !name.data) return false;
  write_kept(translation, "DROP", kind, name);
  return true;
}

static bool translate_include(Translation *translation) {
  if (!accept_word(translation, "perfetto ") || !accept_word(translation, "module ")) return false;
  Text module = unread(translation);
  if (!token_is_one_of(module, MODULES)) {
    return FAIL(translation->error, ERROR_SQL,
                "Perfetto's module %.*s is not supported; these are: %.*s", SPELL(module),
                (int)strlen(MODULES) - 1, MODULES);
  }
  buffer_add(translation->out, TEXT(NO_OPERATION));
  return true;
}

static bool translate(Translation *translation) {
  if (accept_word(translation, "create ")) return translate_create(translation);
  if (accept_word(translation, "drop ")) return translate_drop(translation);
  return accept_word(translation, "include ") && translate_include(translation);
}

// Sets `end`, and returns what follows the statement and its semicolon. A trigger's body is taken
// for several statements, which is harmless since none of them is translated.
static const char *find_end(Translation *translation) {
  const char *at = translation->end = translation->at;
  Text previous = TEXT("");
  for (Text token; (token = sql_next_token(&at)).size && *token.data != ';'; previous = token) {
    if (*token.data == '!' && *sql_skip_space(at) == '(') refuse(translation, "macros", previous);
    translation->end = at;
  }
  return at;
}

bool dialect_translate(sqlite3 *db, const char *sql, bool keeps_tables, Buffer *out, Error *error) {
  while (*sql) {
    Translation translation = {db, keeps_tables, out, error, .at = sql};
    const char *next = find_end(&translation);
    buffer_add(out, text_between(translate(&translation) ? translation.end : sql, next));
    if (error_occurred(error)) return false;
    sql = next;
  }
  return buffer_pad(out) || FAIL_MEMORY(error);
}

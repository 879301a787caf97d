#include "sql/tables/table.h"

#include <stdlib.h>

int table_connect(sqlite3 *db, SqlSession *session, const char *schema, const TableShape *shape,
                  sqlite3_vtab **table) {
  int result = sqlite3_declare_vtab(db, schema);
  if (result != SQLITE_OK) return result;
  sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  SqlTable *made = allocate(shape->table_size, &session->error);
  if (!made) return SQLITE_NOMEM;
  *made = (SqlTable){.session = session, .shape = shape};
  *table = &made->base;
  return SQLITE_OK;
}

int table_disconnect(sqlite3_vtab *table) {
  const TableShape *shape = ((SqlTable *)table)->shape;
  if (shape->clear_table) shape->clear_table(table);
  free(table);
  return SQLITE_OK;
}

int table_open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
  SqlTable *sql_table = (SqlTable *)table;
  *cursor = allocate(sql_table->shape->cursor_size, &sql_table->session->error);
  sql_table->cursor_count += *cursor != NULL;
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

int table_close_cursor(sqlite3_vtab_cursor *cursor) {
  SqlTable *table = (SqlTable *)cursor->pVtab;
  table->shape->clear_cursor(cursor);
  table->cursor_count--;
  free(cursor);
  return SQLITE_OK;
}

// A condition in the ON of a LEFT JOIN must not drop rows of the left table. SQLite 3.40 still
// offers it to that table if its operator is <>, IS NOT, IS NOT NULL, LIKE, GLOB or REGEXP.
static bool may_belong_to_outer_join(const SqlSession *session, int op) {
  return session->has_outer_joins && !sql_is_comparison(op) && op != SQLITE_INDEX_CONSTRAINT_IS &&
         op != SQLITE_INDEX_CONSTRAINT_ISNULL;
}

// SQLite does not report a collation that comes from the subquery of an IN. And it offers a column
// of `(a, b) IN (...)` as a plain =, so any = that lacks a literal may be such a case.
static bool may_hide_collation(const SqlSession *session, sqlite3_index_info *info,
                               int constraint) {
  sqlite3_value *literal;
  return session->may_collate_lists &&
         info->aConstraint[constraint].op == SQLITE_INDEX_CONSTRAINT_EQ &&
         sqlite3_vtab_rhs_value(info, constraint, &literal) != SQLITE_OK;
}

bool table_may_filter_by(const SqlSession *session, sqlite3_index_info *info, int constraint,
                         bool may_be_text) {
  return info->aConstraint[constraint].usable &&
         !may_belong_to_outer_join(session, info->aConstraint[constraint].op) &&
         !(may_be_text && may_hide_collation(session, info, constraint));
}

ArgumentUse table_take_argument(sqlite3_index_info *info, int column, int argv_index) {
  ArgumentUse use = ARGUMENT_ABSENT;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (constraint->usable) {
      info->aConstraintUsage[i].argvIndex = argv_index;
      info->aConstraintUsage[i].omit = true;
      return ARGUMENT_TAKEN;
    }
    use = ARGUMENT_NOT_YET_KNOWN;
  }
  return use;
}

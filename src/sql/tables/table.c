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

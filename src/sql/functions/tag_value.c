#include "sql/functions/tag_value.h"

#include "store/catalog/tags.h"

static void tag_value(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  Text key = sql_text(argv[1]);
  if (key.data) sql_return(context, text_value(tags_find_value(sql_text(argv[0]), key)), false);
}

int tag_value_register(sqlite3 *db, SqlSession *session) {
  (void)session;
  return sqlite3_create_function(db, "tag_value", 2, SQL_PURE_FUNCTION, NULL, tag_value, NULL,
                                 NULL);
}

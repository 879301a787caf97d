// A rollback takes memory, so it can fail. No later change may be lost in that transaction.
#include <stdio.h>

#include "store/catalog/connection.h"
#include "store/store.h"
#include "support/support.h"

static int deny_transactions(void *context, int action, const char *first, const char *second,
                             const char *database, const char *trigger) {
  (void)context, (void)first, (void)second, (void)database, (void)trigger;
  return action == SQLITE_TRANSACTION ? SQLITE_DENY : SQLITE_OK;
}

static bool add(Catalog *catalog, const char *name) {
  Entry entry = {.listed = true};
  snprintf(entry.name, sizeof entry.name, "%s", name);
  return trace_id_generate(&entry.id, &(Error){0}) &&
         catalog_add(catalog, &entry, NULL, &(Error){0});
}

START_TEST(a_failed_rollback_is_finished_before_the_next_change) {
  Error error = {0};
  Store *store = store_open(new_path(), false, &error);
  REQUIRE(store);
  Catalog *catalog = store_catalog(store);
  sqlite3 *db = catalog_lock(catalog);
  catalog_unlock(catalog);

  REQUIRE(catalog_begin_unsynced(catalog, &error) && add(catalog, "abandoned"));
  sqlite3_set_authorizer(db, deny_transactions, NULL);
  ck_assert(!catalog_end(catalog, false, &error));
  ck_assert(!add(catalog, "refused"));
  sqlite3_set_authorizer(db, NULL, NULL);
  ck_assert(add(catalog, "kept"));

  sqlite3 *other = catalog_connect_again(catalog, &error);
  ck_assert(db_passes_check(other, "SELECT group_concat(name) = 'kept' FROM traces", &error));
  ck_assert(db_passes_check(db, "SELECT synchronous = 2 FROM pragma_synchronous", &error));
  sqlite3_close(other);
  store_close(store);
}
END_TEST

TEST_FILE(transactions) {
  tcase_add_test(tests, a_failed_rollback_is_finished_before_the_next_change);
}

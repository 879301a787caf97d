// The daemon's everyday work takes as many of SQLite's steps in a large store as in a smaller one.
// Every file that is listed or measured costs steps too.
#include <stdio.h>
#include <unistd.h>

#include "import/origin.h"
#include "store/catalog/connection.h"
#include "support/support.h"
#include "upkeep/quota.h"

// Both have more of a common tag than selector_sql.c counts.
enum { FEWER = 1200, MORE = 3600, FILE_SIZE = 1000, DAY_MS = 24 * 3600 * 1000 };

static int64_t steps;

static int add_steps(unsigned event, void *context, void *statement, void *time) {
  (void)event, (void)context, (void)time;
  steps += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
  return 0;
}

static int count_steps(sqlite3 *db, const char **message, const void *api) {
  (void)message, (void)api;
  return sqlite3_trace_v2(db, SQLITE_TRACE_PROFILE, add_steps, NULL);
}

static void write_file(const char *path) {
  int fd = file_create(path, &(Error){0});
  REQUIRE(fd >= 0 && ftruncate(fd, FILE_SIZE) == 0);
  close(fd);
}

// Trace `i` is named t`i`, and was recorded on day `i`. The first ten are tagged "rare".
static Store *open_store_of(int count) {
  Error error = {0};
  Store *store = store_open(new_path(), false, &error);
  REQUIRE(store);
  Entry entry = {.listed = true, .created_ms = date_now_ms()};
  const char *original = new_path();
  struct stat status;
  write_file(original);
  REQUIRE(stat(original, &status) == 0);
  origin_identify_file(original, &status, &entry);
  Catalog *catalog = store_catalog(store);
  bool ok = catalog_begin(catalog, &error);
  for (int i = 1; ok && i <= count; i++) {
    snprintf(entry.name, sizeof entry.name, "t%d", i);
    snprintf(entry.tags.text, sizeof entry.tags.text, i <= 10 ? "all,rare,a\"\\" : "all");
    entry.recorded_ms = (int64_t)i * DAY_MS;
    ok = trace_id_generate(&entry.id, &error) && catalog_add(catalog, &entry, NULL, &error) &&
         catalog_set_ready(catalog, &entry, &error);
    write_file(store_trace_path(store_paths(store), entry.id).text);
  }
  REQUIRE(catalog_end(catalog, ok, &error));
  return store;
}

static bool count_entry(void *count, Entry *entry, Error *error) {
  (void)entry, (void)error;
  ++*(int *)count;
  return true;
}

static const struct {
  const char *options[4];
  int listed;
} SELECTORS[] = {
    {{NULL}, 100},
    {{"tag", "all"}, 100},
    {{"tag", "rare"}, 10},
    {{"tag", "a\"\\"}, 10},
    {{"tag", "none"}, 0},
    {{"tag", "all,rare"}, 10},
    {{"name", "t7"}, 1},
    {{"name", "t99*"}, 11},
    {{"name", "t*"}, 100},
    {{"last", "5"}, 5},
    {{"tag", "rare", "last", "5"}, 5},
    {{"tag", "all", "last", "5"}, 5},
    {{"since", "1970-01-01"}, 100},
    {{"until", "1970-01-31"}, 30},
    {{"tag", "all", "until", "1970-01-31"}, 30},
};

typedef struct {
  Buffer names;  // const char *
  Buffer steps;  // int64_t
} Work;

static void note(Work *work, const char *name) {
  BUFFER_PUSH(&work->names, name);
  BUFFER_PUSH(&work->steps, steps);
  steps = 0;
}

static void list_in_every_way(Catalog *catalog, Work *work) {
  Error error = {0};
  for (size_t i = 0; i < COUNT_OF(SELECTORS); i++) {
    const char *const *options = SELECTORS[i].options;
    Selector selector = {0};
    for (size_t at = 0; at < 4 && options[at]; at += 2) {
      REQUIRE(selector_set(&selector, options[at], options[at + 1], &error));
    }
    for (int shows_runs = 0; shows_runs < 2; shows_runs++) {
      int count = 0;
      CatalogPage page = {.selector = &selector, .limit = 100, .shows_runs = shows_runs};
      REQUIRE(catalog_visit_listed(catalog, page, count_entry, &count, &error));
      ck_assert_int_eq(count, SELECTORS[i].listed);
    }
    if (SELECTORS[i].listed < 100) {
      int count = 0;
      REQUIRE(catalog_visit_selected(catalog, &selector, count_entry, &count, &error));
      ck_assert_int_eq(count, SELECTORS[i].listed);
    }
    note(work, format("selector %zu", i));
  }
  Entry entry = {0};
  REQUIRE(catalog_find(catalog, "tag:rare", &entry, &error));
  ck_assert_str_eq(entry.name, "t10");
  REQUIRE(catalog_find(catalog, "name:t1", &entry, &error));
  entry_clear(&entry);
  note(work, "labels");
}

static Work work_in_store_of(int count) {
  Work work = {0};
  Error error = {0};
  Store *store = open_store_of(count);
  Catalog *catalog = store_catalog(store);
  Quota *quota = quota_create(store, (int64_t)count * FILE_SIZE, &error);
  steps = 0;
  list_in_every_way(catalog, &work);

  int64_t bytes;
  int64_t ready;
  REQUIRE(store_measure(store, &bytes, &error) &&
          catalog_count(catalog, STATE_READY, &ready, &error));
  ck_assert_int_eq(bytes, (int64_t)count * FILE_SIZE);
  ck_assert_int_eq(ready, count);
  note(&work, "metrics");

  int due = 0;
  REQUIRE(quota_trim(quota, &error) &&
          catalog_visit_older(catalog, DAY_MS, count_entry, &due, &error) &&
          catalog_visit_ungrouped(catalog, count_entry, &due, &error));
  ck_assert_int_eq(due, 0);
  note(&work, "upkeep");

  Reservation room = {0};
  Entry upload = {.listed = true, .name = "upload"};
  Path file = store_temporary_path(store_paths(store));
  write_file(file.text);
  REQUIRE(quota_check(quota, FILE_SIZE, &error) && quota_reserve(quota, FILE_SIZE, &room, &error) &&
          store_submit(store, &upload, file.text, &error));
  quota_release(quota, &room);
  REQUIRE(store_measure(store, &bytes, &error));
  note(&work, "an upload to a full store");

  Store *again = store_open(store_paths(store)->directory.text, false, &error);
  REQUIRE(again);
  quota_destroy(quota_create(again, 0, &error));
  note(&work, "start-up");
  store_close(again);
  quota_destroy(quota);
  store_close(store);
  return work;
}

START_TEST(work_does_not_grow_with_the_store) {
  sqlite3_auto_extension((void (*)(void))count_steps);
  Work fewer = work_in_store_of(FEWER);
  Work more = work_in_store_of(MORE);
  sqlite3_cancel_auto_extension((void (*)(void))count_steps);
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &fewer.steps); i++) {
    long long before = BUFFER_ITEMS(int64_t, &fewer.steps)[i];
    long long after = BUFFER_ITEMS(int64_t, &more.steps)[i];
    ck_assert_msg(before > 0 && after < before + (MORE - FEWER) / 4, "%s: %lld steps, then %lld",
                  BUFFER_ITEMS(const char *, &fewer.names)[i], before, after);
  }
  BUFFERS_FREE(&fewer.names, &fewer.steps, &more.names, &more.steps);
}
END_TEST

TEST_FILE(scale) { tcase_add_test(tests, work_does_not_grow_with_the_store); }

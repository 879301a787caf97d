#include "base/spool.h"
#include "support/support.h"

static int64_t random_number(void) { return (int64_t)random_bits() >> random_below(64); }

static Text random_text(void) {
  static const char LETTERS[200000] = "some\0text";
  return random_below(9) ? (Text){LETTERS, (size_t)random_below(random_below(500) ? 12 : 200000)}
                         : NO_TEXT;
}

START_TEST(parts_read_back_in_any_order) {
  enum { PARTS = 5 };
  Error error = {0};
  Spool spool = {.directory = scratch_directory(), .error = &error};
  SpoolPart parts[PARTS];
  int count = _i ? 9000 * _i : 3;
  for (int part = 0; part < PARTS; part++) {
    random_seed(part);
    parts[part].start = spool_position(&spool);
    for (int i = 0; i < count; i++) {
      spool_put(&spool, random_number());
      spool_put_text(&spool, random_text());
    }
    parts[part].end = spool_position(&spool);
  }
  for (int part = PARTS; part-- > 0;) {
    random_seed(part);
    SpoolCursor cursor = spool_read(&spool, parts[part]);
    for (int i = 0; i < count; i++) {
      REQUIRE(spool_get(&cursor) == random_number());
      Text wanted = random_text();
      Text text = spool_get_text(&cursor);
      REQUIRE(!text.data == !wanted.data && text_equal(text, wanted));
    }
    ck_assert(!spool_has_more(&cursor));
    spool_cursor_free(&cursor);
  }
  spool_free(&spool);
  ASSERT_OK(&error);
}
END_TEST

START_TEST(cursors_read_while_more_is_added) {
  enum { PARTS = 3000, LATEST_READ = 3 };
  Error error = {0};
  Spool spool = {.directory = scratch_directory(), .error = &error};
  SpoolCursor cursors[LATEST_READ];
  for (int part = 0; part < PARTS + LATEST_READ; part++) {
    SpoolCursor *cursor = &cursors[part % LATEST_READ];
    if (part >= LATEST_READ) {
      random_seed(part - LATEST_READ);
      for (int64_t left = random_below(40); left; left--) {
        REQUIRE(text_equal(spool_get_text(cursor), random_text()));
        REQUIRE(spool_get(cursor) == INT64_MAX - left);
      }
      REQUIRE(!spool_has_more(cursor) && !spool_get(cursor) && !spool_get_text(cursor).data);
      spool_cursor_free(cursor);
    }
    random_seed(part);
    int64_t start = spool_position(&spool);
    spool_put(&spool, part);
    for (int64_t left = random_below(40); left; left--) {
      spool_put_text(&spool, random_text());
      spool_put(&spool, INT64_MAX - left);
    }
    *cursor = spool_read(&spool, (SpoolPart){start, spool_position(&spool)});
    REQUIRE(spool_get(cursor) == part);
  }
  for (int i = 0; i < LATEST_READ; i++) spool_cursor_free(&cursors[i]);
  spool_free(&spool);
  ASSERT_OK(&error);
}
END_TEST

TEST_FILE(spool) {
  tcase_add_test(tests, cursors_read_while_more_is_added);
  tcase_add_loop_test(tests, parts_read_back_in_any_order, 0, 3);
}

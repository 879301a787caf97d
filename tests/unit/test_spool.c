#include "base/spool.h"
#include "support.h"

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

void add_spool_tests(TCase *tests) {
  tcase_add_loop_test(tests, parts_read_back_in_any_order, 0, 3);
}

// Runs the unit tests. CK_RUN_CASE=json runs one file's.
#include "support.h"

int main(void) {
  static const struct {
    const char *name;
    void (*add)(TCase *tests);
  } FILES[] = {
      {"sorter", add_sorter_tests},     {"json", add_json_tests},
      {"unpack", add_unpack_tests},     {"store", add_store_tests},
      {"chrome", add_chrome_tests},     {"damage", add_damage_tests},
      {"nesting", add_nesting_tests},   {"tables", add_table_tests},
      {"timeline", add_timeline_tests}, {"recordings", add_recording_tests},
  };
  Suite *suite = suite_create("traced");
  for (size_t i = 0; i < COUNT_OF(FILES); i++) {
    TCase *tests = tcase_create(FILES[i].name);
    tcase_set_timeout(tests, 300);  // only to end a hang
    tcase_add_checked_fixture(tests, support_set_up, support_tear_down);
    FILES[i].add(tests);
    suite_add_tcase(suite, tests);
  }
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed != 0;
}

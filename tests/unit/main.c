// Runs the unit tests. CK_RUN_CASE=json runs one file's.
#include "support.h"

#define TEST_FILE(name) {#name, add_##name##_tests},

int main(void) {
  static const struct {
    const char *name;
    void (*add)(TCase *tests);
  } FILES[] = {FOR_EACH_TEST_FILE(TEST_FILE)};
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

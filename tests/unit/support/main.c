// Runs the unit tests. CK_RUN_CASE=json runs one file's.
#include "support/main.h"

#include <stdio.h>

#include "support/support.h"

static Suite *suite;

TCase *add_test_file(const char *name) {
  if (!suite) suite = suite_create("traced");
  TCase *tests = tcase_create(name);
  tcase_set_timeout(tests, 300);  // only to end a hang
  tcase_add_checked_fixture(tests, support_set_up, support_tear_down);
  suite_add_tcase(suite, tests);
  return tests;
}

int main(void) {
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int run = srunner_ntests_run(runner);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  if (!run) fputs("No test ran. CK_RUN_CASE=NAME selects the file test_NAME.c.\n", stderr);
  return !run || failed;
}

// How a file of tests joins the run. Each ends with
//
//     TEST_FILE(pprof) { tcase_add_test(tests, reads_a_profile); }
//
// and CK_RUN_CASE=pprof then runs that file alone.
#ifndef TRACED_TESTS_UNIT_SUPPORT_MAIN_H
#define TRACED_TESTS_UNIT_SUPPORT_MAIN_H

#include <check.h>

// Adds an empty test case to the suite, which owns it.
TCase *add_test_file(const char *name);

#define TEST_FILE(name)                                          \
  static void add_tests(TCase *tests);                           \
  __attribute__((constructor)) static void register_file(void) { \
    add_tests(add_test_file(#name));                             \
  }                                                              \
  static void add_tests(TCase *tests)

#endif

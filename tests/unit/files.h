// The test files. Each defines add_NAME_tests, which adds its tests to one case.
#ifndef TRACED_TESTS_FILES_H
#define TRACED_TESTS_FILES_H

#include <check.h>

// clang-format off
#define FOR_EACH_TEST_FILE(X) \
  X(sorter) X(spool) X(json) X(unpack) X(store) X(nesting) X(table) X(timeline) \
  X(chrome) X(damage) X(recording) X(folded) X(speedscope) \
  X(firefox) X(gecko) X(stackprof) X(pprof) X(rprof) X(perf) X(v8) \
  X(sql_function) X(sql_relative) X(sql_top) X(sql_view) X(sql_pytorch) X(sql_total) \
  X(filter) X(top) X(flame) X(memory) X(merge) X(archive) X(export) X(released) X(finding) \
  X(limits)
// clang-format on

#define DECLARE_TEST_FILE(name) void add_##name##_tests(TCase *tests);
FOR_EACH_TEST_FILE(DECLARE_TEST_FILE)

#endif

// What the unit tests share. Anything returned lives until the test ends.
#ifndef TRACED_TESTS_UNIT_SUPPORT_SUPPORT_H
#define TRACED_TESTS_UNIT_SUPPORT_SUPPORT_H

#include "base/sorter.h"
#include "input/stream.h"
#include "store/tracefile/trace.h"
#include "support/main.h"

#define ADD_EACH(tests, test, cases) tcase_add_loop_test(tests, test, 0, (int)COUNT_OF(cases))
#define ASSERT_OK(error) ck_assert_msg(!error_occurred(error), "%s", (error)->message)
// For inner loops: a passing ck_assert costs a system call.
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

void support_set_up(void);
void support_tear_down(void);

void random_seed(int seed);
uint64_t random_bits(void);
int64_t random_below(int64_t bound);

Buffer *new_buffer(void);
const char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

// A padded copy with each ' turned into ", so that JSON in tests is readable.
Text json(const char *text);

const char *scratch_directory(void);
const char *new_path(void);

// `path` is relative to the top of the source tree.
Text read_source_file(const char *path);

// Each read gives at most `chunk_size` bytes.
Stream *memory_stream(Text bytes, size_t chunk_size);

// NULL on failure.
Trace *try_import(Text bytes, size_t run_size, Error *error);
Trace *import(Text bytes);
Trace *open_trace(const char *path);

// The rows as JSON on one line, without the outer brackets and with each " turned into '.
const char *try_rows(Trace *trace, const char *sql, Error *error);
const char *rows(Trace *trace, const char *sql);

#endif

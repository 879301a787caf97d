// Helpers for testing format readers. Everything that they return lives until the test ends.
#ifndef TRACED_TESTS_UNIT_SUPPORT_READERS_H
#define TRACED_TESTS_UNIT_SUPPORT_READERS_H

#include "support/support.h"

typedef struct {
  const char *input;     // text for json(), or "@NAME" for a file in tests/fixtures
  const char *query;     // SQL, or a metric's name to list its stacks with folded()
  const char *answer;    // the expected result of rows() or folded()
  const char *warnings;  // the expected result of warning_kinds(); NULL for none
} ReaderCase;

// Imports the input, and checks the query's answer and the warnings.
void check_reader_case(const ReaderCase *test);

// Like check_reader_case, for input that a C string cannot hold. Ignores `test->input`.
void check_reader_case_on(Text bytes, const ReaderCase *test);

// Returns the decompressed contents of a file in tests/fixtures.
Text fixture(const char *name);

// Lists the stacks whose total in `metric` is not 0, sorted: "main 2, main;load 5".
const char *folded(Trace *trace, const char *metric);

// Lists the kinds of the trace's warnings, sorted and joined by spaces.
const char *warning_kinds(Trace *trace);

// Feeds the reader `chunk_size` bytes at a time. It bypasses the import's read-ahead, which would
// join the chunks again.
Trace *import_in_chunks(Text bytes, size_t chunk_size);

// Checks three properties of a reader on a valid file:
// - The result does not depend on the size of the input's chunks.
// - A randomly damaged or truncated copy gives a trace or ERROR_BAD_INPUT.
// - A truncated copy that lost data gives a warning, unless `may_end_at` says that a complete file
//   could end there. `may_end_at` may be NULL.
void check_reader_is_robust(Text bytes, int seed, bool (*may_end_at)(Text start));

// A `may_end_at` for formats that consist of lines.
bool ends_a_line(Text start);

// Returns `part` repeated `count` times.
const char *repeated(const char *part, int count);

#endif

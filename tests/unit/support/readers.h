// What the tests of format readers share. Anything returned lives until the test ends.
#ifndef TRACED_TESTS_UNIT_SUPPORT_READERS_H
#define TRACED_TESTS_UNIT_SUPPORT_READERS_H

#include "support/support.h"

typedef struct {
  const char *input;     // as for json(); or the name of a file in tests/fixtures, after an @
  const char *query;     // SQL; or a metric's name, for its stacks as by folded()
  const char *answer;    // as by rows() or folded()
  const char *warnings;  // the kinds, sorted and joined by spaces; NULL for none
} ReaderCase;

void check_reader_case(const ReaderCase *test);

// The same for bytes that a string cannot hold. It ignores `test->input`.
void check_reader_case_on(Text bytes, const ReaderCase *test);

// A file in tests/fixtures, unpacked.
Text fixture(const char *name);

// Each stack with a value, sorted: "main 2, main;load 5".
const char *folded(Trace *trace, const char *metric);

const char *warning_kinds(Trace *trace);

// Feeds the reader itself, past the read-ahead that would join the chunks again.
Trace *import_in_chunks(Text bytes, size_t chunk_size);

// Chunks of any size change nothing. Random damage gives a trace or a refusal. So does a cut
// anywhere, and the trace then has a warning or lost nothing, unless `may_end_at` says that a whole
// file could end there. That may be NULL.
void check_reader_is_robust(Text bytes, int seed, bool (*may_end_at)(Text start));

bool ends_a_line(Text start);

// `part` `count` times over, as for json().
const char *repeated(const char *part, int count);

#endif

// Helpers shared by the fuzz targets. A target aborts when a property fails, so that libFuzzer
// saves the input. A target frees all that it allocates, since leaks are reported as failures too.
#ifndef TRACED_FUZZ_HARNESS_H
#define TRACED_FUZZ_HARNESS_H

#include "base/files.h"
#include "input/stream.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fail_property(__FILE__, __LINE__, #condition))
#define REQUIRE_OK(error) \
  (error_occurred(error) ? fail_property(__FILE__, __LINE__, (error)->message) : (void)0)

_Noreturn void fail_property(const char *file, int line, const char *what);

// Makes the scratch directory, which is removed at a normal exit.
void harness_set_up(void);

const char *scratch_directory(void);

// Returns a path in the scratch directory, after deleting any file at that path.
Path fresh_path(const char *name);

// Appends a file's bytes.
void read_file(const char *path, Buffer *out);

// While this is set, pthread_create fails and traced does the work on the calling thread. That is
// faster under ASan, and makes an input's coverage and output deterministic.
extern bool threads_are_refused;

// Returns a number below `bound` by hashing the input, so that failures are reproducible. Different
// `purpose` strings give independent choices.
size_t choose(Text input, const char *purpose, size_t bound);

// Whether to run a check that is too slow for every input. True for one input in `odds`, and for
// all inputs while `is_thorough` is set.
bool should_run_slow_check(Text input, const char *purpose, size_t odds);
extern bool is_thorough;

void require_valid_utf8(Text text);

// `text` need not be padded.
void require_json_or_nothing(Text text);

// A window over all of `bytes`, which must be padded. It borrows them and allocates nothing.
Window whole_window(Text bytes);

// A stream that borrows `bytes`, and returns at most `chunk_size` of them from each read.
Stream *memory_stream(Text bytes, size_t chunk_size);

#endif

#include "base/limits.h"
#include "dry_writer.h"
#include "formats/formats.h"
#include "harness.h"
#include "invariants.h"
#include "targets.h"

// Takes ownership of `window`. Calls the reader directly, since read-ahead would join the chunks.
static bool import(const Format *format, Window window, size_t run_size, const char *path,
                   Error *error) {
  Warnings warnings = WARNINGS_INIT;
  Progress progress = {0};
  Builder *builder =
      builder_create(path, (SortSpace){scratch_directory(), run_size}, &warnings, &progress, error);
  REQUIRE_OK(error);
  bool ok = format_read(format, &(Reading){&window, builder, &warnings, error, NULL}) &&
            builder_finish(builder, error);
  window_close(&window);
  builder_destroy(builder);
  require_success_or_input_error(ok, error);
  return ok;
}

// The result must not depend on chunk boundaries, or on what spills to disk.
static void require_same_in_pieces(const Format *format, Text input, const Error *whole_error) {
  enum { MAX_CHUNK_SIZE = 40, SMALL_RUN_SIZE = 512 };
  uint64_t whole_hash = dry_writer_hash();
  Window window = window_open(memory_stream(input, 1 + choose(input, "chunk", MAX_CHUNK_SIZE)));
  Error error = {0};
  import(format, window, SMALL_RUN_SIZE, DRY_PATH, &error);
  REQUIRE(error.code == whole_error->code && dry_writer_hash() == whole_hash);
}

// Small inputs never reach the default limits, so this lowers them.
static void import_under_low_limits(const Format *format, Text input) {
  enum { MAX_STRING_LENGTH = 300, MAX_NESTING_DEPTH = 6 };
  Limits defaults = limits;
  limits.string_size = 1 + (int64_t)choose(input, "string size", MAX_STRING_LENGTH);
  limits.nesting = 1 + (int64_t)choose(input, "nesting", MAX_NESTING_DEPTH);
  import(format, whole_window(input), DEFAULT_RUN_SIZE, DRY_PATH, &(Error){0});
  limits = defaults;
}

// Advances `input` past any prefix that detection skips.
static const Format *detect(Text *input) {
  Error error = {0};
  Window window = whole_window(*input);
  const Format *format = format_detect(&window, &(Warnings)WARNINGS_INIT, &error);
  require_success_or_input_error(format, &error);
  *input = window_text(&window);
  return format;
}

void fuzz_reader(Text input, const char *formats) {
  enum { PIECES_ODDS = 16, LIMITS_ODDS = 8, STORE_ODDS = 64 };
  const Format *format = detect(&input);
  if (!format || !strstr(formats, path_format(" %s ", format->name).text)) return;
  Error error = {0};
  bool ok = import(format, whole_window(input), DEFAULT_RUN_SIZE, DRY_PATH, &error);
  if (should_run_slow_check(input, "pieces", PIECES_ODDS))
    require_same_in_pieces(format, input, &error);
  if (should_run_slow_check(input, "limits", LIMITS_ODDS)) import_under_low_limits(format, input);
  if (!ok || !should_run_slow_check(input, "store", STORE_ODDS)) return;
  Path path = fresh_path("trace");
  REQUIRE(import(format, whole_window(input), DEFAULT_RUN_SIZE, path.text, &error));
  require_valid_trace(path.text, input);
}

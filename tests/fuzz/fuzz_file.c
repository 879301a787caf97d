#include "base/limits.h"
#include "formats/formats.h"
#include "harness.h"
#include "import/convert.h"
#include "input/compression/archive.h"
#include "input/unpack.h"
#include "invariants.h"
#include "store/tracefile/trace.h"
#include "targets.h"

// Takes ownership of `source`. The caller closes `plain`.
static bool unpack_all(Stream *source, UnpackedSize *size, Warnings *warnings, Window *plain) {
  Error error = {0};
  *plain = window_open(source);
  bool ok =
      unpack_window(plain, source, size, warnings, &error) && window_fill(plain, SIZE_MAX, &error);
  require_success_or_input_error(ok, &error);
  return ok;
}

static void detect_format(Window *plain) {
  Error error = {0};
  require_success_or_input_error(format_detect(plain, &(Warnings)WARNINGS_INIT, &error), &error);
}

static void detect_members(Window *plain, UnpackedSize *size, Warnings *warnings) {
  Error error = {0};
  Archive *archive = archive_open(plain, size, warnings, &error);
  const char *name;
  for (Stream *member; archive && (member = archive_next(archive, &name, &error));) {
    require_valid_utf8(text_of(name));
    Window inner;
    bool is_unpacked = unpack_all(member, size, warnings, &inner);
    if (is_unpacked) detect_format(&inner);
    window_close(&inner);
    if (!is_unpacked) break;
  }
  archive_close(archive);
  require_success_or_input_error(!error_occurred(&error), &error);
}

static void convert_whole(Text input) {
  Error error = {0};
  Path path = fresh_path("trace");
  Conversion conversion = {.source_name = "input",
                           .output = path.text,
                           .space = {scratch_directory(), DEFAULT_RUN_SIZE},
                           .progress = &(Progress){0}};
  bool ok = convert(memory_stream(input, SIZE_MAX), &conversion, &error);
  require_success_or_input_error(ok, &error);
  if (ok) require_valid_trace(path.text, input);
}

void fuzz_file(Text input) {
  enum { MAX_UNPACKED_SIZE = 64 << 10, MAX_CHUNK_SIZE = 600, CONVERT_ODDS = 16 };
  limits.unpacked_size = MAX_UNPACKED_SIZE;  // a few compressed bytes can expand to gigabytes
  Warnings warnings = WARNINGS_INIT;
  UnpackedSize size = {0};
  Window plain;
  Stream *source = memory_stream(input, 1 + choose(input, "chunk", MAX_CHUNK_SIZE));
  // Stored traces are left to fuzz_blocks.
  bool is_importable =
      unpack_all(source, &size, &warnings, &plain) && !is_trace_file(window_text(&plain));
  if (is_importable && is_archive(window_text(&plain))) {
    detect_members(&plain, &size, &warnings);
  } else if (is_importable) {
    detect_format(&plain);
  }
  window_close(&plain);
  if (is_importable && should_run_slow_check(input, "convert", CONVERT_ODDS)) convert_whole(input);
}

#include "base/limits.h"
#include "formats/formats.h"
#include "harness.h"
#include "import/convert.h"
#include "input/compression/archive.h"
#include "input/unpack.h"
#include "soundness.h"
#include "store/tracefile/trace.h"
#include "targets.h"

// Takes over `source`. The caller closes `plain`.
static bool unpack_all(Stream *source, UnpackedSize *size, Warnings *warnings, Window *plain) {
  Error error = {0};
  *plain = window_open(source);
  bool ok =
      unpack_window(plain, source, size, warnings, &error) && window_fill(plain, SIZE_MAX, &error);
  require_clear_outcome(ok, &error);
  return ok;
}

static void detect_format(Window *plain) {
  Error error = {0};
  require_clear_outcome(format_detect(plain, &error), &error);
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
  require_clear_outcome(!error_occurred(&error), &error);
}

static void convert_whole(Text input) {
  Error error = {0};
  Path path = fresh_path("trace");
  Conversion conversion = {.source_name = "input",
                           .output = path.text,
                           .space = {scratch_directory(), DEFAULT_RUN_SIZE},
                           .progress = &(Progress){0}};
  bool ok = convert(memory_stream(input, SIZE_MAX), &conversion, &error);
  require_clear_outcome(ok, &error);
  if (ok) require_sound_trace(path.text, input);
}

void fuzz_file(Text input) {
  enum { MAX_UNPACKED_SIZE = 64 << 10, MAX_CHUNK_SIZE = 600, CONVERT_ODDS = 16 };
  limits.unpacked_size = MAX_UNPACKED_SIZE;  // a few packed bytes can stand for gigabytes
  Warnings warnings = WARNINGS_INIT;
  UnpackedSize size = {0};
  Window plain;
  Stream *source = memory_stream(input, 1 + choose(input, "chunk", MAX_CHUNK_SIZE));
  // fuzz_blocks has the stored traces.
  bool goes_on =
      unpack_all(source, &size, &warnings, &plain) && !is_trace_file(window_text(&plain));
  if (goes_on && is_archive(window_text(&plain))) {
    detect_members(&plain, &size, &warnings);
  } else if (goes_on) {
    detect_format(&plain);
  }
  window_close(&plain);
  if (goes_on && can_afford(input, "convert", CONVERT_ODDS)) convert_whole(input);
}

#include "ingest/convert.h"

#include <unistd.h>

#include "formats/formats.h"
#include "input/unpack.h"
#include "store/trace.h"

static const double SHARE_OF_READING = 0.7;

// A stored trace, such as a backup, is its own result.
static bool copy_trace_file(Window *input, const char *output, Error *error) {
  int fd = file_create(output, error);
  if (fd < 0) return false;
  while (window_size(input) && file_write(fd, window_text(input), error)) {
    input->at = input->end;
    if (!window_fill(input, 1, error)) break;
  }
  close(fd);
  Trace *trace = error_occurred(error) ? NULL : trace_open(output, error);
  bool ok = trace && trace_verify(trace, error);
  trace_close(trace);
  return ok;
}

static bool build_trace_file(Window *input, const Conversion *conversion, Warnings *warnings,
                             Error *error) {
  const Format *format = format_detect(input, error);
  if (!format) return false;
  Builder *builder =
      builder_create(conversion->output, conversion->space, warnings, conversion->progress, error);
  if (builder) builder_source(builder)->name = conversion->source_name;
  bool ok = builder && format_read(format, &(Reading){input, builder, warnings, error});
  window_close(input);  // its thread must be gone before this one reports progress
  ok = ok && builder_finish(builder, error);
  builder_destroy(builder);
  return ok;
}

// When nothing was usable, the damage met on the way is usually why.
static void add_causes(Warnings *warnings, Error *error) {
  Error refusal = *error;
  for (WarningKind kind = 0; kind < WARNING_KIND_COUNT; kind++) {
    WarningTally tally = warnings_tally(warnings, kind);
    if (!tally.count) continue;
    *error = (Error){0};
    error_set(error, refusal.code, "%s; at byte %lld, %s", refusal.message,
              (long long)tally.first_offset, warning_message(kind));
    return;
  }
}

bool convert(Stream *source, const Conversion *conversion, Error *error) {
  Warnings warnings = WARNINGS_INIT;
  Window input;
  progress_begin_stage(conversion->progress, SHARE_OF_READING);
  bool ok =
      unpack(source, &warnings, &input, error) && window_fill(&input, HEAD_SIZE, error) &&
      (is_trace_file(window_text(&input)) ? copy_trace_file(&input, conversion->output, error)
                                          : build_trace_file(&input, conversion, &warnings, error));
  window_close(&input);
  if (error->code == ERROR_BAD_INPUT) add_causes(&warnings, error);
  return ok;
}

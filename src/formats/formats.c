#include "formats/formats.h"

#include <assert.h>

#include "formats/chrome/chrome.h"
#include "formats/firefox/firefox.h"
#include "formats/folded/folded.h"
#include "formats/perf/perf.h"
#include "formats/pprof/pprof.h"
#include "formats/r/rprof.h"
#include "formats/r/rprofmem.h"
#include "formats/refusals.h"
#include "formats/speedscope/speedscope.h"
#include "formats/stackprof/stackprof.h"
#include "formats/v8/v8.h"

static bool recognise_after_output(const Head *head);
static bool read_after_output(const Reading *reading);

// Formats are tried in this order, so those with the most distinctive signatures come first.
static const Format FORMATS[] = {
    {"chrome", chrome_recognise, chrome_read},
    {"speedscope", speedscope_recognise, speedscope_read},
    {"firefox", firefox_recognise, firefox_read},
    {"stackprof", stackprof_recognise, stackprof_read},
    {"heapprofile", v8_recognise_heap, v8_read},
    {"cpuprofile", v8_recognise_cpu, v8_read},
    {"pprof", pprof_recognise, pprof_read},
    {"rprof", rprof_recognise, rprof_read},
    {"rprofmem", rprofmem_recognise, rprofmem_read},
    {"perf", perf_recognise, perf_read},
    {"json", recognise_after_output, read_after_output},
    {"folded", folded_recognise, folded_read},
};

// The Chrome reader can pick events out of any text. It is therefore the fallback for an
// unrecognised file that is JSON or contains some.
static const Format *const LAST_RESORT = &FORMATS[0];

// A profiler that writes to standard output does so after the program's own output. Returns the
// format of the first JSON object that starts a line, and sets `output_size` to the object's
// offset. Returns NULL for a Chrome trace, whose reader skips such output itself.
static const Format *find_after_output(const Head *head, size_t *output_size) {
  const char *line_end = text_find(head->bytes, TEXT("\n{"));
  if (!line_end || head->member_count) return NULL;
  *output_size = (size_t)(line_end + 1 - head->bytes.data);
  Head rest;
  head_open(&rest, text_after(head->bytes, *output_size), head->is_whole);
  for (const Format *format = FORMATS; rest.member_count && format->read != read_after_output;
       format++) {
    if (format->recognise(&rest)) return format == LAST_RESORT ? NULL : format;
  }
  return NULL;
}

static bool recognise_after_output(const Head *head) {
  size_t output_size;
  return find_after_output(head, &output_size);
}

static bool is_all_space(Text text) { return json_skip_space(text.data) >= text.data + text.size; }

static bool fill_head(Window *input, Head *head, Error *error) {
  if (!window_fill(input, BYTE_ORDER_MARK.size, error)) return false;
  if (text_starts_with(window_text(input), BYTE_ORDER_MARK)) input->at += BYTE_ORDER_MARK.size;
  for (; window_fill(input, HEAD_SIZE + 1, error); input->at = input->end) {
    if (window_size(input) && is_all_space(window_text(input))) continue;
    size_t size = min_size(window_size(input), HEAD_SIZE);
    head_open(head, (Text){input->at, size}, size == window_size(input));
    return true;
  }
  return false;
}

static bool read_after_output(const Reading *reading) {
  Head head;
  if (!fill_head(reading->input, &head, reading->error)) return false;
  size_t output_size = 0;
  const Format *format = find_after_output(&head, &output_size);
  assert(format);
  warnings_add(reading->warnings, WARNING_BAD_LINE, window_offset(reading->input));
  reading->input->at += output_size;
  return format_read(format, reading);
}

const Format *format_detect(Window *input, Error *error) {
  Head head;
  if (!fill_head(input, &head, error)) return NULL;
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
    if (FORMATS[i].recognise(&head)) return &FORMATS[i];
  }
  const char *description = describe_known_file(head.bytes);
  if (!description && chrome_may_contain_events(&head)) return LAST_RESORT;
  error_set(error, ERROR_BAD_INPUT, "the file is %s (at byte %lld)",
            description ? description : describe_unknown_file(head.bytes),
            (long long)window_offset(input));
  return NULL;
}

bool format_read(const Format *format, const Reading *reading) {
  builder_source(reading->builder)->format = format->name;
  if (!format->read(reading) || error_occurred(reading->error)) return false;
  return !builder_is_empty(reading->builder) ||
         FAIL(
             reading->error, ERROR_BAD_INPUT,
             "the profile is empty: it is in %s format, but has nothing usable (read to byte %lld)",
             format->name, (long long)window_offset(reading->input));
}

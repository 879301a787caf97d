#include "formats/formats.h"

#include "formats/callgrind/callgrind.h"
#include "formats/chrome/chrome.h"
#include "formats/firefox/firefox.h"
#include "formats/folded/folded.h"
#include "formats/heaptrack/heaptrack.h"
#include "formats/jfr/jfr.h"
#include "formats/perf/perf.h"
#include "formats/perf_data/perf_data.h"
#include "formats/perfetto/perfetto.h"
#include "formats/pprof/pprof.h"
#include "formats/preamble.h"
#include "formats/pstats/pstats.h"
#include "formats/r/rprof.h"
#include "formats/r/rprofmem.h"
#include "formats/refusals.h"
#include "formats/speedscope/speedscope.h"
#include "formats/stackprof/stackprof.h"
#include "formats/v8/v8.h"

// How far a profile is looked for in text that nothing recognises.
enum { MAX_PREAMBLE_SIZE = 64 << 20 };

// Its first bytes may be a line feed and a bracket, so it is tried before anything that is JSON.
static const Format PERFETTO = {"perfetto", perfetto_recognise, perfetto_read};

// Formats are tried in this order, so those with the most distinctive signatures come first.
static const Format STRUCTURED_FORMATS[] = {
    {"chrome", chrome_recognise, chrome_read},
    {"perfdata", perf_data_recognise, perf_data_read},
    {"speedscope", speedscope_recognise, speedscope_read},
    {"firefox", firefox_recognise, firefox_read},
    {"stackprof", stackprof_recognise, stackprof_read},
    {"heapprofile", v8_recognise_heap, v8_read},
    {"cpuprofile", v8_recognise_cpu, v8_read},
    {"jfr", jfr_recognise, jfr_read},
    {"heaptrack", heaptrack_recognise, heaptrack_read},
    {"pstats", pstats_recognise, pstats_read},
    {"callgrind", callgrind_recognise, callgrind_read},
    {"pprof", pprof_recognise, pprof_read},
    {0},
};

// Other text can resemble these, so they are tried only once the known kinds are ruled out.
static const Format LINE_FORMATS[] = {
    {"rprof", rprof_recognise, rprof_read},
    {"rprofmem", rprofmem_recognise, rprofmem_read},
    {"perf", perf_recognise, perf_read},
    {"folded", folded_recognise, folded_read},
    {0},
};

// The Chrome reader can pick events out of any text. It is therefore the fallback for an
// unrecognised file that is JSON or contains some.
static const Format *const LAST_RESORT = &STRUCTURED_FORMATS[0];

static const Format *first_match(const Format *formats, const Head *head) {
  while (formats->name && !formats->recognise(head)) formats++;
  return formats->name ? formats : NULL;
}

static bool is_profile(const Head *head) { return first_match(STRUCTURED_FORMATS, head); }

// Skips byte-order marks, and white space that is before one or would fill the head.
static bool skip_marks(Window *input, Error *error) {
  while (window_fill(input, HEAD_SIZE + 1, error)) {
    Text text = window_text(input);
    const char *start = skip_space_and_marks(text).data;
    bool is_all_skipped = start == input->end || start - text.data >= HEAD_SIZE;
    while (!is_all_skipped && start > text.data && json_is_space(start[-1])) start--;
    if (start == text.data) return true;
    input->at = start;
  }
  return false;
}

static const Format *refuse(const char *description, int64_t offset, Error *error) {
  error_set(error, ERROR_BAD_INPUT, "the file is %s (at byte %lld)", description,
            (long long)offset);
  return NULL;
}

// Skips `preamble`, which was measured on `head`, and any more output that follows it. Returns the
// format of what comes next, or NULL if that is no JSON.
static const Format *skip_preamble(Window *input, Head *head, Preamble preamble, Warnings *warnings,
                                   Error *error) {
  int64_t offset = window_offset(input);
  bool has_output = false;
  for (;; preamble = preamble_measure(head, is_profile)) {
    bool is_unfinished = preamble.end == PREAMBLE_UNFINISHED;
    if (is_unfinished && (head->is_whole || window_offset(input) > MAX_PREAMBLE_SIZE))
      return !has_output && chrome_may_contain_events(head) ? LAST_RESORT : NULL;
    has_output |= skip_space_and_marks((Text){input->at, preamble.size}).size > 0;
    input->at += preamble.size;
    if (!head_fill(head, input, error)) return NULL;
    if (!is_unfinished) break;
  }
  const Format *format = first_match(STRUCTURED_FORMATS, head);
  if (!format) format = LAST_RESORT;
  // The Chrome reader calls such lines broken JSON when they are between events.
  if (has_output)
    warnings_add(warnings, format == LAST_RESORT ? WARNING_BROKEN_JSON : WARNING_BAD_LINE, offset);
  return format;
}

static bool may_hold_json(const Head *head) {
  return !starts_with_tag(head->bytes) &&
         (is_plain_text(head->bytes) || chrome_may_contain_events(head));
}

// Detects a file that has no signature: a format of lines, or JSON after other output.
static const Format *detect_text(Window *input, Head *head, Warnings *warnings, Error *error) {
  int64_t offset = window_offset(input);
  Preamble preamble = preamble_measure(head, is_profile);
  if (preamble.end != PREAMBLE_BEFORE_PROFILE) {
    const char *description = describe_known_text(head->bytes);
    if (description) return refuse(description, offset, error);
    const Format *format = first_match(LINE_FORMATS, head);
    if (format) return format;
    if (!may_hold_json(head)) return refuse(describe_unknown_file(head->bytes), offset, error);
  }
  const char *description = describe_unknown_file(head->bytes);
  const Format *format = skip_preamble(input, head, preamble, warnings, error);
  return format ? format : refuse(description, offset, error);
}

const Format *format_detect(Window *input, Warnings *warnings, Error *error) {
  Head head;
  if (!skip_marks(input, error) || !head_fill(&head, input, error)) return NULL;
  if (PERFETTO.recognise(&head)) return &PERFETTO;
  const Format *format =
      starts_with_json_line(head.bytes) ? NULL : first_match(STRUCTURED_FORMATS, &head);
  if (format) return format;
  const char *description = describe_by_signature(head.bytes);
  return description ? refuse(description, window_offset(input), error)
                     : detect_text(input, &head, warnings, error);
}

static bool is_unlike_code(const Head *head) {
  if (PERFETTO.recognise(head) || is_profile(head) ||
      preamble_measure(head, is_profile).end == PREAMBLE_BEFORE_PROFILE)
    return true;
  const Format *format = first_match(LINE_FORMATS, head);
  return format && !(format->read == folded_read && folded_may_be_code(head));
}

bool format_is_unlike_code(const Head *head) {
  if (is_unlike_code(head)) return true;
  Text rest = skip_space_and_marks(head->bytes);
  if (!rest.size || rest.size == head->bytes.size) return false;
  Head unmarked;
  head_open(&unmarked, rest, head->is_whole);
  return is_unlike_code(&unmarked);
}

bool format_may_use_symbols(Window *input, Error *error) {
  static bool (*const WITH_ADDRESSES[])(const Head *) = {
      perf_data_recognise, perfetto_recognise, firefox_recognise, pprof_recognise, perf_recognise};
  Head head;
  if (!head_fill(&head, input, error)) return false;
  for (size_t i = 0; i < COUNT_OF(WITH_ADDRESSES); i++)
    if (WITH_ADDRESSES[i](&head)) return true;
  return false;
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

#include "formats/pprof/drop_frames.h"

#include "formats/pprof/names.h"

// Finds what PCRE2 accepts and Go does not. pprof drops nothing for such a pattern.
static const char NOT_IN_GO[] =
    "\\\\(?:[1-9](?!\\d)|[GHKNRVXZeghk])"  // a back reference, or one of Perl's escapes
    "|\\(\\?<?[=!>#|]|\\(\\*|[*+?]\\+"     // a lookaround, special group or possessive repeat
    "|(?:\\\\Q.*?(?:\\\\E|$)|\\\\."        // but not in quoted text,
    "|\\[\\^?]?(?:\\[:\\w+:]|\\\\.|[^]])*+])(*SKIP)(*FAIL)";  // nor in a class

static bool check_syntax(Text source, Error *problem) {
  Pattern *foreign = pattern_create(text_of(NOT_IN_GO), problem);
  if (pattern_matches(foreign, source, problem)) error_set(problem, ERROR_USAGE, "not Go's syntax");
  pattern_destroy(foreign);
  return !error_occurred(problem);
}

// Returns NULL if the field is empty. The pattern must match a whole name.
static Pattern *compile(PprofFile *file, int field, Error *problem) {
  Text source = pprof_text(file, pprof_string(file, file->integers[field]));
  if (!source.size || !check_syntax(source, problem)) return NULL;
  Buffer anchored = {0};
  buffer_add(&anchored, TEXT("^("));
  buffer_add(&anchored, source);
  buffer_add(&anchored, TEXT(")$"));
  Pattern *pattern =
      buffer_check(&anchored, problem) ? pattern_create(buffer_text(&anchored), problem) : NULL;
  buffer_free(&anchored);
  return pattern;
}

static void give_up_after(PprofDropFrames *patterns, const Error *problem) {
  if (!error_occurred(problem)) return;
  if (problem->code == ERROR_USAGE) {
    pprof_warn(patterns->file, WARNING_UNUSABLE_PATTERN);
  } else {
    (void)FAIL_WITH(patterns->file->reading->error, problem);
  }
  pprof_drop_frames_free(patterns);
}

PprofDropFrames pprof_drop_frames(PprofFile *file) {
  Error problem = {0};
  PprofDropFrames patterns = {file, .drop = compile(file, PPROF_DROP_FRAMES, &problem)};
  if (patterns.drop) patterns.keep = compile(file, PPROF_KEEP_FRAMES, &problem);
  give_up_after(&patterns, &problem);
  return patterns;
}

bool pprof_drops_function(PprofDropFrames *patterns, Text name) {
  if (!patterns->drop || !name.size) return false;
  Error problem = {0};
  name = pprof_name_before_parameters(name);
  bool drops = pattern_matches(patterns->drop, name, &problem) &&
               !(patterns->keep && pattern_matches(patterns->keep, name, &problem));
  give_up_after(patterns, &problem);
  return drops;
}

void pprof_drop_frames_free(PprofDropFrames *patterns) {
  pattern_destroy(patterns->drop);
  pattern_destroy(patterns->keep);
  patterns->drop = patterns->keep = NULL;
}

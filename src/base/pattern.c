#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/numbers.h"

enum { MOST_STEPS = 2000000, MOST_HEAP_KIB = 16 << 10 };

struct Pattern {
  pcre2_code *code;
  pcre2_match_data *match;
  pcre2_match_context *limits;
  char shown[128];  // its start, for messages
};

static bool compile(Pattern *pattern, Text source, Error *error) {
  int problem;
  PCRE2_SIZE offset;
  pattern->code = pcre2_compile((PCRE2_SPTR)(source.data ? source.data : ""), source.size,
                                PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY,
                                &problem, &offset, NULL);
  if (!pattern->code) {
    PCRE2_UCHAR reason[160];
    pcre2_get_error_message(problem, reason, sizeof reason);
    return FAIL(error, ERROR_USAGE, "'%s' is not a valid regular expression: %s, at character %zu",
                pattern->shown, (const char *)reason, offset);
  }
  pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);  // without it, the interpreter matches
  pattern->match = pcre2_match_data_create(1, NULL);
  pattern->limits = pcre2_match_context_create(NULL);
  if (!pattern->match || !pattern->limits) return FAIL_MEMORY(error);
  pcre2_set_match_limit(pattern->limits, MOST_STEPS);
  pcre2_set_heap_limit(pattern->limits, MOST_HEAP_KIB);
  return true;
}

Pattern *pattern_create(Text source, Error *error) {
  Pattern *pattern = allocate(sizeof *pattern, error);
  if (!pattern) return NULL;
  if (source.size) {
    memcpy(pattern->shown, source.data, min_size(source.size, sizeof pattern->shown - 1));
  }
  if (compile(pattern, source, error)) return pattern;
  pattern_destroy(pattern);
  return NULL;
}

static int match(Pattern *pattern, Text text, uint32_t options) {
  return pcre2_match(pattern->code, (PCRE2_SPTR)text.data, text.size, 0, options, pattern->match,
                     pattern->limits);
}

bool pattern_matches(Pattern *pattern, Text text, Error *error) {
  if (!text.data || error_occurred(error)) return false;
  int result = match(pattern, text, 0);
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = match(pattern, text, PCRE2_NO_JIT);
  if (result >= 0 || result == PCRE2_ERROR_NOMATCH) return result >= 0;
  if (result == PCRE2_ERROR_NOMEMORY) return FAIL_MEMORY(error);
  return FAIL(error, ERROR_USAGE,
              "the regular expression '%s' takes too long to match; avoid repeats inside repeats, "
              "such as (a+)+",
              pattern->shown);
}

void pattern_destroy(Pattern *pattern) {
  if (!pattern) return;
  pcre2_match_context_free(pattern->limits);
  pcre2_match_data_free(pattern->match);
  pcre2_code_free(pattern->code);
  free(pattern);
}

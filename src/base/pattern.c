#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/numbers.h"

enum { MAX_STEPS = 2000000, MAX_HEAP_KIB = 16 << 10 };

struct Pattern {
  pcre2_code *code;
  Buffer source;
  pcre2_match_data *match;
  pcre2_match_context *limits;
  char excerpt[128];  // the start of the source, for error messages
};

static void *allocate_memory(size_t size, void *unused) {
  (void)unused;
  return budget_realloc(NULL, size);
}

static void free_memory(void *memory, void *unused) {
  (void)unused;
  budget_free(memory);
}

static pcre2_code *compile(const Pattern *pattern, Error *error) {
  int problem;
  PCRE2_SIZE offset;
  Text source = buffer_text(&pattern->source);
  uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY;
  pcre2_code *code =
      pcre2_compile((PCRE2_SPTR)source.data, source.size, options, &problem, &offset, NULL);
  if (code) {
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // if this fails, the interpreter is used
  } else if (problem == PCRE2_ERROR_HEAP_FAILED) {
    (void)FAIL_MEMORY(error);
  } else {
    PCRE2_UCHAR reason[160];
    pcre2_get_error_message(problem, reason, sizeof reason);
    error_set(error, ERROR_USAGE, "'%s' is not a valid regular expression: %s, at character %zu",
              pattern->excerpt, (const char *)reason, offset);
  }
  return code;
}

static bool prepare_matching(Pattern *pattern, Error *error) {
  pcre2_general_context *memory = pcre2_general_context_create(allocate_memory, free_memory, NULL);
  if (!memory) return FAIL_MEMORY(error);
  pattern->match = pcre2_match_data_create(1, memory);
  pattern->limits = pcre2_match_context_create(memory);
  pcre2_general_context_free(memory);
  if (!pattern->match || !pattern->limits) return FAIL_MEMORY(error);
  pcre2_set_match_limit(pattern->limits, MAX_STEPS);
  pcre2_set_heap_limit(pattern->limits, MAX_HEAP_KIB);
  return true;
}

Pattern *pattern_create(Text source, Error *error) {
  Pattern *pattern = allocate(sizeof *pattern, error);
  if (!pattern) return NULL;
  if (source.size) {
    memcpy(pattern->excerpt, source.data, min_size(source.size, sizeof pattern->excerpt - 1));
  }
  if ((buffer_add(&pattern->source, source) || FAIL_MEMORY(error)) &&
      (pattern->code = compile(pattern, error)) && prepare_matching(pattern, error)) {
    return pattern;
  }
  pattern_destroy(pattern);
  return NULL;
}

Pattern *pattern_copy(const Pattern *pattern, Error *error) {
  return pattern_create(buffer_text(&pattern->source), error);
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
  if (!budget_check(error)) return false;
  if (result == PCRE2_ERROR_NOMEMORY) return FAIL_MEMORY(error);
  return FAIL(error, ERROR_USAGE,
              "the regular expression '%s' takes too long to match; avoid repeats inside repeats, "
              "such as (a+)+",
              pattern->excerpt);
}

void pattern_destroy(Pattern *pattern) {
  if (!pattern) return;
  pcre2_match_context_free(pattern->limits);
  pcre2_match_data_free(pattern->match);
  pcre2_code_free(pattern->code);
  buffer_free(&pattern->source);
  free(pattern);
}

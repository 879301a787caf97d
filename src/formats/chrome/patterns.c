#include "formats/chrome/patterns.h"

static const Field VARYING[] = {FIELD_NAME, FIELD_TS, FIELD_DUR, FIELD_TTS, FIELD_TDUR, FIELD_ARGS};

// Each take_ function reads a value and returns its end, or NULL.

static inline const char *take_time(const char *at, int64_t *ns, int32_t *residue) {
  *residue = 0;
  const char *end = json_take_scaled_digits(at, MICROSECOND_DIGITS, ns);
  if (end && (*at != '0' || !is_digit(at[1]))) return end;
  if (!(end = json_skip_number(at))) return NULL;
  ChromeTime time = chrome_time(text_between(at, end));
  *ns = time.ns;
  *residue = time.residue;
  return time.ns == NO_TIME ? NULL : end;
}

static inline const char *take_name(const char *at, Text *name, Buffer *unescaped) {
  if (*at != '"') return NULL;
  const char *end = json_find_near_special(at + 1);
  *name = text_between(at + 1, end);
  if (*end == '"') return end + 1;
  if ((end = json_skip_string_rest(end))) *name = json_text(text_between(at, end), unescaped);
  return end;
}

static inline const char *take_args(const char *at, Text *args, JsonShapes *shapes) {
  const char *end = json_skip_by_shape(shapes, at);
  if (end) *args = chrome_args(text_between(at, end));
  return end;
}

static inline const char *match(ChromePattern *pattern, const char *at, JsonShapes *shapes,
                                Buffer *unescaped) {
  ChromeSlice *slice = &pattern->slice;
  Event *event = &slice->event;
  int32_t ignored;
  for (const Gap *step = pattern->steps; at && gap_matches(step, at); step++) {
    at += step->size;
    switch (step->field) {
      case FIELD_NAME:
        at = take_name(at, &event->name, unescaped);
        break;
      case FIELD_TS:
        at = take_time(at, &event->ts, &slice->ts_residue);
        break;
      case FIELD_DUR:
        at = take_time(at, &slice->dur.ns, &slice->dur.residue);
        break;
      case FIELD_TTS:
        at = take_time(at, &event->details.thread_ts, &ignored);
        break;
      case FIELD_TDUR:
        at = take_time(at, &event->details.thread_dur, &ignored);
        break;
      case FIELD_ARGS:
        at = take_args(at, &event->details.json, shapes);
        break;
      case FIELD_END:
        return at;
      default:
        break;
    }
  }
  return NULL;
}

ChromeSlice *chrome_match_pattern(ChromePatterns *patterns, const char **at, Buffer *unescaped) {
  if (!backoff_allows(&patterns->backoff)) return NULL;
  for (size_t i = 0; i < PATTERNS_KEPT; i++) {
    size_t index = (patterns->last_matched + i) % PATTERNS_KEPT;
    const char *end = match(&patterns->patterns[index], *at, patterns->args_shapes, unescaped);
    if (end) {
      patterns->last_matched = index;
      backoff_hit(&patterns->backoff);
      *at = end;
      return &patterns->patterns[index].slice;
    }
  }
  backoff_miss(&patterns->backoff);
  return NULL;
}

// The first varying field whose value starts after `at`, or FIELD_END.
static Field next_varying(const ChromeFields *fields, const char *at) {
  Field next = FIELD_END;
  for (size_t i = 0; i < COUNT_OF(VARYING); i++) {
    const char *value = field_value(fields, VARYING[i]).data;
    if (value && value > at && (next == FIELD_END || value < fields->values[next].data)) {
      next = VARYING[i];
    }
  }
  return next;
}

// False if the event needs more than MAX_PATTERN_STEPS.
static bool make_steps(const ChromeFields *fields, Gap *steps) {
  const char *at = fields->object.data;
  for (Gap *step = steps; step < steps + MAX_PATTERN_STEPS; step++) {
    Field field = next_varying(fields, at);
    Text value = field == FIELD_END ? text_after(fields->object, fields->object.size)
                                    : fields->values[field];
    if ((size_t)(value.data - at) > sizeof step->bytes) {
      gap_set(step, (Text){at, sizeof step->bytes}, FIELD_OTHER);
      at += sizeof step->bytes;
    } else {
      gap_set(step, text_between(at, value.data), field);
      if (field == FIELD_END) return true;
      at = value.data + value.size;
    }
  }
  return false;
}

void chrome_learn_pattern(ChromePatterns *patterns, const ChromeFields *fields,
                          const ChromeSlice *slice) {
  Text category = slice->event.category;
  if (patterns->backoff.skips_left || category.size > MAX_PATTERN_CATEGORY_LENGTH ||
      has_field(fields, FIELD_FLOW_IN) || has_field(fields, FIELD_FLOW_OUT)) {
    return;
  }
  ChromePattern *pattern = &patterns->patterns[patterns->learned_count++ % PATTERNS_KEPT];
  pattern->slice = *slice;
  if (category.data) {
    pattern->slice.event.category.data = memcpy(pattern->category, category.data, category.size);
  }
  if (!make_steps(fields, pattern->steps)) pattern->steps[0] = (Gap){0};
}

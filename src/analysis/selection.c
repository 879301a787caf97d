#include "analysis/selection.h"

#include <ctype.h>

#include "analysis/presets.h"

typedef enum {
  METRIC = MATCH_COUNT,  // lower values are those of Match
  START,
  END,
  AT,
  PRESET,
  COLLAPSE_RECURSION,
  INVERT,
  NORMALIZE,
  BY,
  LIMIT,
  SORT,
  WIDE,
  DEFINITIONS,
  CALLERS_OF,
  CALLEES_OF,
  IN_FILE,
  WIDTH,
  ZOOM,
  OPTION_COUNT,
} Option;

enum {
  FOR_TREES = FOR_TOP | FOR_FLAME_GRAPH | FOR_EXPORT,
  FOR_STACKS = FOR_TREES | FOR_ANNOTATION
};
enum { MIN_WIDTH = 16, MAX_WIDTH = 16384 };

static const SelectionOption OPTIONS[OPTION_COUNT] = {
    [MATCH_FOCUS] = {"focus", true, FOR_STACKS},
    [MATCH_IGNORE] = {"ignore", true, FOR_STACKS},
    [MATCH_HIDE] = {"hide", true, FOR_STACKS},
    [MATCH_SHOW] = {"show", true, FOR_STACKS},
    [MATCH_SHOW_FROM] = {"show-from", true, FOR_STACKS},
    [MATCH_PRUNE_FROM] = {"prune-from", true, FOR_STACKS},
    [MATCH_HIDE_WITHOUT_LINE] = {"hide-without-line", true, 0},
    [MATCH_CATEGORY] = {"category", true, FOR_STACKS},
    [MATCH_THREAD] = {"thread", true, FOR_STACKS | FOR_CURVE},
    [MATCH_SOURCE] = {"source", true, FOR_STACKS | FOR_CURVE},
    [MATCH_RANK] = {"rank", true, FOR_STACKS | FOR_CURVE},
    [MATCH_HEAP] = {"heap", true, FOR_STACKS | FOR_CURVE},
    [MATCH_SEARCH] = {"search", true, FOR_STACKS},
    [METRIC] = {"metric", true, FOR_STACKS},
    [START] = {"start", true, FOR_STACKS | FOR_CURVE},
    [END] = {"end", true, FOR_STACKS | FOR_CURVE},
    [AT] = {"at", true, FOR_STACKS},
    [PRESET] = {"preset", true, FOR_STACKS},
    [COLLAPSE_RECURSION] = {"collapse-recursion", false, FOR_STACKS},
    [INVERT] = {"invert", false, FOR_TREES},
    [NORMALIZE] = {"normalize", false, FOR_TREES},
    [BY] = {"by", true, FOR_TREES},
    [LIMIT] = {"limit", true, FOR_TOP | FOR_ANNOTATION},
    [SORT] = {"sort", true, FOR_TOP | FOR_ANNOTATION},
    [WIDE] = {"wide", false, FOR_TOP},
    [DEFINITIONS] = {"definitions", false, FOR_TOP},
    [CALLERS_OF] = {"callers-of", true, FOR_TOP},
    [CALLEES_OF] = {"callees-of", true, FOR_TOP},
    [IN_FILE] = {"in-file", true, FOR_TOP},
    [WIDTH] = {"width", true, FOR_FLAME_GRAPH | FOR_EXPORT | FOR_CURVE},
    [ZOOM] = {"zoom", true, FOR_FLAME_GRAPH | FOR_EXPORT},
};

static bool is_option_name(Text name, const char *spelling) {
  size_t i = 0;
  while (i < name.size && spelling[i] && spelling[i] == (name.data[i] == '_' ? '-' : name.data[i]))
    i++;
  return i == name.size && !spelling[i];
}

const SelectionOption *selection_option(Text name) {
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    if (is_option_name(name, OPTIONS[i].name)) return &OPTIONS[i];
  }
  return NULL;
}

// One option with its value.
typedef struct {
  const char *name;
  Text value;
  Error *error;
} Setting;

static bool refuse(Setting setting, const char *wanted) {
  return FAIL(setting.error, ERROR_USAGE, "%s must be %s, not '%.*s'", setting.name, wanted,
              (int)min_size(setting.value.size, 100), setting.value.data);
}

static bool set_text(Setting setting, Buffer *text) {
  text->size = 0;
  return (buffer_add(text, setting.value) && buffer_pad(text)) || FAIL_MEMORY(setting.error);
}

static bool set_switch(Setting setting, bool *on) {
  *on = !text_equal(setting.value, TEXT("0")) && !text_equal(setting.value, TEXT("false"));
  return !*on || !setting.value.size || text_equal(setting.value, TEXT("1")) ||
         text_equal(setting.value, TEXT("true")) || refuse(setting, "1 or 0");
}

static bool set_time(Setting setting, int64_t *time) {
  return text_to_int64(setting.value, time) || refuse(setting, "a whole number of nanoseconds");
}

static bool set_moment(Setting setting, Selection *selection) {
  selection->at = NO_TIME;
  selection->peak_counts_earlier = text_equal(setting.value, TEXT("range-peak"));
  selection->at_peak = selection->peak_counts_earlier || text_equal(setting.value, TEXT("peak"));
  return selection->at_peak || text_to_int64(setting.value, &selection->at) ||
         refuse(setting, "peak, range-peak or a whole number of nanoseconds");
}

// Returns the value's index in `names`. Fails and returns -1 if it is not there.
static int parse_choice(Setting setting, const char *const *names, const char *wanted) {
  for (int i = 0; names[i]; i++) {
    if (text_equal(setting.value, text_of(names[i]))) return i;
  }
  refuse(setting, wanted);
  return -1;
}

static bool fail_setting(Setting setting, const Error *cause) {
  return FAIL(setting.error, cause->code, "%s: %s", setting.name, cause->message);
}

static bool takes_identity(Match match) {
  return match < MATCH_CATEGORY || match == MATCH_THREAD || match == MATCH_SEARCH;
}

static bool add_criterion(Setting setting, Selection *selection, Match match, Text expression) {
  Buffer *criteria = &selection->criteria[match];
  if (match == MATCH_FOCUS && selection_count(selection, match) == MAX_FOCUS_PATTERNS) {
    return FAIL(setting.error, ERROR_USAGE, "focus can be given %d times at most",
                MAX_FOCUS_PATTERNS);
  }
  Criterion criterion = {.value = interner_add(&selection->values, setting.value, setting.error)};
  if (!criterion.value || !buffer_reserve(criteria, sizeof criterion))
    return FAIL_MEMORY(setting.error);
  Error cause = {0};
  if (takes_identity(match) && is_identity(expression)) {
    IdentityKind kind = match == MATCH_THREAD ? IDENTITY_OF_THREAD : IDENTITY_OF_FUNCTION;
    criterion.identity = identity_create(expression, kind, &cause);
  } else {
    criterion.pattern = pattern_create(expression, &cause);
  }
  return error_occurred(&cause) ? fail_setting(setting, &cause) : BUFFER_PUSH(criteria, criterion);
}

// MSVC's mangled names start with "?" too.
static bool set_pivot(Setting setting, Selection *selection, Buffer *text) {
  Error cause = {0};
  identity_destroy(selection->pivot);
  selection->pivot = text_starts_with(setting.value, TEXT("?name="))
                         ? identity_create(setting.value, IDENTITY_OF_FUNCTION, &cause)
                         : NULL;
  return error_occurred(&cause) ? fail_setting(setting, &cause) : set_text(setting, text);
}

static bool write_rank_pattern(Text rank, Buffer *out) {
  int64_t number;
  if (!text_to_int64(rank, &number) || number < 0) return false;
  buffer_printf(out, "^rank %lld\\z", (long long)number);
  return true;
}

// Chrome joins the categories of an event with commas.
static bool write_category_pattern(Text category, Buffer *out) {
  buffer_add(out, TEXT("(?:^|,) *"));
  for (size_t i = 0; i < category.size; i++) {
    if (ispunct((unsigned char)category.data[i])) buffer_add_char(out, '\\');
    buffer_add_char(out, category.data[i]);
  }
  buffer_add(out, TEXT(" *(?:,|\\z)"));
  return category.size > 0;
}

static Text without_spaces(const char *start, const char *end) {
  while (start < end && *start == ' ') start++;
  while (start < end && end[-1] == ' ') end--;
  return text_between(start, end);
}

// Adds a pattern for each part of a value that is joined by commas.
static bool add_list(Setting setting, Selection *selection, Match match,
                     bool (*write_pattern)(Text part, Buffer *out), const char *wanted) {
  Buffer expression = {0};
  Setting part = setting;
  bool ok = true;
  for (Text rest = setting.value; ok && rest.data;) {
    const char *comma = text_find(rest, TEXT(","));
    const char *end = rest.data + rest.size;
    part.value = without_spaces(rest.data, comma ? comma : end);
    rest = comma ? text_between(comma + 1, end) : NO_TEXT;
    expression.size = 0;
    ok = (write_pattern(part.value, &expression) || refuse(setting, wanted)) &&
         buffer_check(&expression, setting.error) &&
         add_criterion(part, selection, match, buffer_text(&expression));
  }
  buffer_free(&expression);
  return ok;
}

static bool set_value(Selection *selection, Option option, Setting setting) {
  static const char *const GROUPINGS[] = {"function", "name", "file", "line", "module", NULL};
  static const char *const SORT_ORDERS[] = {"self", "total", "count", "name", NULL};
  switch (option) {
    case METRIC:
      return set_text(setting, &selection->metric);
    case START:
      return set_time(setting, &selection->start);
    case END:
      return set_time(setting, &selection->end);
    case AT:
      return set_moment(setting, selection);
    case COLLAPSE_RECURSION:
      return set_switch(setting, &selection->collapse_recursion);
    case INVERT:
      return set_switch(setting, &selection->invert);
    case NORMALIZE:
      return set_switch(setting, &selection->normalize);
    case BY:
      selection->by =
          (Grouping)parse_choice(setting, GROUPINGS, "function, name, file, line or module");
      return !error_occurred(setting.error);
    case LIMIT:
      return (text_to_int64(setting.value, &selection->limit) && selection->limit >= 0) ||
             refuse(setting, "a number of rows, or 0 for all");
    case SORT:
      selection->sort = (TopSort)parse_choice(setting, SORT_ORDERS, "self, total, count or name");
      return !error_occurred(setting.error);
    case WIDE:
      return set_switch(setting, &selection->wide);
    case DEFINITIONS:
      return set_switch(setting, &selection->definitions);
    case CALLERS_OF:
      return set_pivot(setting, selection, &selection->callers_of);
    case CALLEES_OF:
      return set_pivot(setting, selection, &selection->callees_of);
    case IN_FILE:
      return set_text(setting, &selection->in_file);
    case WIDTH:
      return (text_to_int64(setting.value, &selection->width) && selection->width >= MIN_WIDTH &&
              selection->width <= MAX_WIDTH) ||
             refuse(setting, "a number of pixels from 16 to 16384");
    case ZOOM:
      return set_text(setting, &selection->zoom);
    default:
      break;
  }
  if (option == (Option)MATCH_RANK) {
    return add_list(setting, selection, MATCH_RANK, write_rank_pattern,
                    "a number, or several joined by commas");
  }
  if (option == (Option)MATCH_CATEGORY) {
    return add_list(setting, selection, MATCH_CATEGORY, write_category_pattern,
                    "a name, or several joined by commas");
  }
  return add_criterion(setting, selection, (Match)option, setting.value);
}

static bool add_to_profile_key(Buffer *key, Option option, Text value, Error *error) {
  if (option == ZOOM || option == WIDTH || option == (Option)MATCH_SEARCH || option == INVERT)
    return true;
  buffer_printf(key, "%d %zu ", (int)option, value.size);
  buffer_add(key, value);
  return buffer_check(key, error);
}

// Sets any option except `preset`. It also handles the lines of a preset, so presets cannot nest.
static bool set_plain_option(void *context, Text name, Text value, Error *error) {
  Selection *selection = context;
  const SelectionOption *option = selection_option(name);
  if (!option || option == &OPTIONS[PRESET]) {
    return FAIL(error, ERROR_USAGE, "unknown option '%.*s'", (int)min_size(name.size, 100),
                name.data);
  }
  if (option->takes_value && !value.data) {
    return FAIL(error, ERROR_USAGE, "%s needs a value", option->name);
  }
  Option index = (Option)(option - OPTIONS);
  return set_value(selection, index, (Setting){option->name, value, error}) &&
         add_to_profile_key(&selection->profile_key, index, value, error);
}

bool selection_set(Selection *selection, Text name, Text value, Error *error) {
  return selection_option(name) == &OPTIONS[PRESET]
             ? preset_visit(value, set_plain_option, selection, error)
             : set_plain_option(selection, name, value, error);
}

bool selection_matches(const Selection *selection, Match match, Text text, Error *error) {
  assert(!takes_identity(match));
  for (size_t i = 0; i < selection_count(selection, match); i++) {
    if (pattern_matches(selection_criterion(selection, match, i)->pattern, text, error))
      return true;
  }
  return false;
}

bool selection_filters_frames(const Selection *selection) {
  for (Match match = 0; match < FRAME_FILTER_COUNT; match++) {
    if (selection_has(selection, match)) return true;
  }
  return false;
}

void selection_free(Selection *selection) {
  for (Match match = 0; match < MATCH_COUNT; match++) {
    for (size_t i = 0; i < selection_count(selection, match); i++) {
      pattern_destroy(selection_criterion(selection, match, i)->pattern);
      identity_destroy(selection_criterion(selection, match, i)->identity);
    }
    buffer_free(&selection->criteria[match]);
  }
  identity_destroy(selection->pivot);
  interner_free(&selection->values);
  BUFFERS_FREE(&selection->metric, &selection->callers_of, &selection->callees_of,
               &selection->in_file, &selection->zoom, &selection->profile_key);
}

#include "sql/tables/arg_filter.h"

// A longer list is left to SQLite, and so is a pattern that is long or meets a long key.
enum { MAX_LISTED_KEYS = 64, MAX_MATCHED_SIZE = 1024, MAX_TRIED_KEYS = 1 << 16 };

static bool is_text(sqlite3_value *value) { return sqlite3_value_type(value) == SQLITE_TEXT; }

static bool is_pattern(const KeyCondition *condition) {
  return condition->constraint.op != SQLITE_INDEX_CONSTRAINT_EQ;
}

static size_t listed_count(const KeyCondition *condition) {
  return BUFFER_COUNT(size_t, &condition->ends);
}

static inline Text listed_key(const KeyCondition *condition, size_t index) {
  const size_t *ends = BUFFER_ITEMS(size_t, &condition->ends);
  const char *texts = condition->texts.data;
  return text_between(texts + (index ? ends[index - 1] : 0), texts + ends[index]);
}

// No key spells a number, so only text can equal one.
static void list_key(KeyCondition *condition, sqlite3_value *key) {
  if (!is_text(key)) return;
  buffer_add(&condition->texts, sql_text(key));
  BUFFER_PUSH(&condition->ends, condition->texts.size);
}

// Returns false if the condition is left to SQLite.
static bool read_operand(KeyCondition *condition, sqlite3_value *operand) {
  if (is_pattern(condition)) {
    if (!is_text(operand) || sql_text(operand).size > MAX_MATCHED_SIZE) return false;
    buffer_add(&condition->texts, sql_text(operand));
    return buffer_pad(&condition->texts);
  }
  if (condition->constraint.operand != OPERAND_LIST) {
    list_key(condition, operand);
    return true;
  }
  sqlite3_value *key;
  int status = sqlite3_vtab_in_first(operand, &key);
  for (size_t count = 0; status == SQLITE_OK && count < MAX_LISTED_KEYS; count++) {
    list_key(condition, key);
    status = sqlite3_vtab_in_next(operand, &key);
  }
  return status == SQLITE_DONE;
}

static bool select_members(MemberSelection *selection, const KeyCondition *condition) {
  selection->prefix = NO_TEXT;
  selection->count = 0;
  for (size_t i = 0; i < listed_count(condition); i++) {
    if (!member_selection_add(selection, listed_key(condition, i))) return false;
  }
  return true;
}

// The ASCII characters before a pattern's first wildcard.
static Text literal_prefix(const KeyCondition *condition) {
  const char *pattern = condition->texts.data;
  bool is_glob = condition->constraint.op == SQLITE_INDEX_CONSTRAINT_GLOB;
  size_t literal = strcspn(pattern, is_glob ? "*?[" : "%_");
  size_t size = 0;
  while (size < literal && (unsigned char)pattern[size] < 0x80) size++;
  return (Text){pattern, size};
}

// A list of keys selects more narrowly than a pattern, and so replaces it.
static void narrow_selection(KeyFilter *filter, const KeyCondition *condition) {
  MemberSelection *selection = &filter->selection;
  if (!filter->is_selective && is_pattern(condition)) {
    filter->is_selective = member_selection_set_prefix(selection, literal_prefix(condition));
  } else if (!is_pattern(condition) && (!filter->is_selective || selection->prefix.data)) {
    filter->is_selective = select_members(selection, condition);
  }
}

static void forget_verdicts(KeyCondition *condition) {
  interner_free(&condition->tried);
  condition->verdicts.size = 0;
}

void key_filter_reset(KeyFilter *filter) {
  filter->count = 0;
  filter->is_selective = false;
}

bool key_filter_add(KeyFilter *filter, ArgConstraint constraint, sqlite3_value *operand,
                    Error *error) {
  if (constraint.op == SQLITE_INDEX_CONSTRAINT_IS) constraint.op = SQLITE_INDEX_CONSTRAINT_EQ;
  KeyCondition *condition = &filter->conditions[filter->count];
  condition->constraint = constraint;
  condition->texts.size = condition->ends.size = 0;
  if (condition->verdicts.size) forget_verdicts(condition);
  bool is_used = read_operand(condition, operand);
  if (!buffer_check(&condition->texts, error) || !buffer_check(&condition->ends, error)) {
    return false;
  }
  filter->count += is_used;
  if (is_used) narrow_selection(filter, condition);
  return true;
}

static bool try_pattern(KeyCondition *condition, Text key, Error *error) {
  Buffer *string = &condition->scratch;
  string->size = 0;
  buffer_add(string, key);
  if (!buffer_pad(string)) return FAIL_MEMORY(error);
  return condition->constraint.op == SQLITE_INDEX_CONSTRAINT_GLOB
             ? !sqlite3_strglob(condition->texts.data, string->data)
             : !sqlite3_strlike(condition->texts.data, string->data, 0);
}

static bool matches_pattern(KeyCondition *condition, Text key, Error *error) {
  if (key.size > MAX_MATCHED_SIZE) return true;
  if (interner_count(&condition->tried) == MAX_TRIED_KEYS) forget_verdicts(condition);
  uint32_t id = interner_add(&condition->tried, key, error);
  if (!id || error_occurred(error)) return false;
  if (id > BUFFER_COUNT(bool, &condition->verdicts)) {
    bool verdict = try_pattern(condition, key, error);
    if (!BUFFER_PUSH(&condition->verdicts, verdict)) return FAIL_MEMORY(error);
  }
  return BUFFER_ITEMS(bool, &condition->verdicts)[id - 1];
}

static inline bool is_listed(const KeyCondition *condition, Text key) {
  for (size_t i = 0; i < listed_count(condition); i++) {
    if (text_equal(listed_key(condition, i), key)) return true;
  }
  return false;
}

bool key_filter_passes(KeyFilter *filter, const Arg *arg, Error *error) {
  for (size_t i = 0; i < filter->count; i++) {
    KeyCondition *condition = &filter->conditions[i];
    Text key = condition->constraint.column == ARG_KEY ? arg->key : arg->flat_key;
    if (is_pattern(condition) ? !matches_pattern(condition, key, error)
                              : !is_listed(condition, key)) {
      return false;
    }
  }
  return true;
}

void key_filter_free(KeyFilter *filter) {
  for (size_t i = 0; i < COUNT_OF(filter->conditions); i++) {
    KeyCondition *condition = &filter->conditions[i];
    BUFFERS_FREE(&condition->texts, &condition->ends, &condition->verdicts, &condition->scratch);
    interner_free(&condition->tried);
  }
}

void value_filter_reset(ValueFilter *filter) {
  filter->types = 0;
  filter->integers = UNBOUNDED;
  filter->lowest_real = -INFINITY;
  filter->highest_real = INFINITY;
  filter->lowest_text.size = 0;
  filter->has_highest_text = false;
}

static bool sets_low(int op) {
  return op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE;
}

static bool sets_high(int op) {
  return op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE;
}

static void narrow_reals(ValueFilter *filter, int op, sqlite3_value *operand) {
  int type = sqlite3_value_type(operand);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
  double real = sqlite3_value_double(operand);
  if (sets_low(op)) filter->lowest_real = fmax(filter->lowest_real, real);
  if (sets_high(op)) filter->highest_real = fmin(filter->highest_real, real);
}

static bool copy_text(Buffer *copy, sqlite3_value *text, Error *error) {
  copy->size = 0;
  return buffer_add(copy, sql_text(text)) || FAIL_MEMORY(error);
}

// Of several bounds on one side, the last is kept.
static bool narrow_texts(ValueFilter *filter, int op, sqlite3_value *operand, Error *error) {
  if (!is_text(operand)) return true;
  filter->has_highest_text |= sets_high(op);
  return (!sets_low(op) || copy_text(&filter->lowest_text, operand, error)) &&
         (!sets_high(op) || copy_text(&filter->highest_text, operand, error));
}

bool value_filter_add(ValueFilter *filter, ArgConstraint constraint, sqlite3_value *operand,
                      Error *error) {
  if (constraint.op == SQLITE_INDEX_CONSTRAINT_IS) return true;
  if (constraint.column == ARG_INT_VALUE) {
    filter->types |= 1U << VALUE_INTEGER;
    sql_narrow(&filter->integers, constraint.op, operand);
  } else if (constraint.column == ARG_REAL_VALUE) {
    filter->types |= 1U << VALUE_REAL;
    narrow_reals(filter, constraint.op, operand);
  } else if (constraint.column == ARG_STRING_VALUE) {
    filter->types |= 1U << VALUE_TEXT;
    return narrow_texts(filter, constraint.op, operand, error);
  }
  return true;
}

bool value_filter_passes(ValueFilter *filter, const Arg *arg, Error *error) {
  if (!filter->types) return true;
  Value value = arg_value(arg, &filter->scratch);
  if (filter->types != 1U << value.type) return false;
  if (value.type == VALUE_INTEGER) {
    return value.integer >= filter->integers.low && value.integer <= filter->integers.high;
  }
  if (value.type == VALUE_REAL) {
    return value.real >= filter->lowest_real && value.real <= filter->highest_real;
  }
  return buffer_check(&filter->scratch, error) &&
         text_compare(value.text, buffer_text(&filter->lowest_text)) >= 0 &&
         (!filter->has_highest_text ||
          text_compare(value.text, buffer_text(&filter->highest_text)) <= 0);
}

void value_filter_free(ValueFilter *filter) {
  BUFFERS_FREE(&filter->lowest_text, &filter->highest_text, &filter->scratch);
}

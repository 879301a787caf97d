#include "sql/tables/frame_test.h"

static bool has_operand(int op) {
  return op != SQLITE_INDEX_CONSTRAINT_ISNULL && op != SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
}

static bool has_wildcards(int op) {
  return op == SQLITE_INDEX_CONSTRAINT_LIKE || op == SQLITE_INDEX_CONSTRAINT_GLOB;
}

bool frame_test_supports(int op) {
  return sql_is_comparison(op) || !has_operand(op) || has_wildcards(op) ||
         op == SQLITE_INDEX_CONSTRAINT_REGEXP || op == SQLITE_INDEX_CONSTRAINT_NE ||
         op == SQLITE_INDEX_CONSTRAINT_IS || op == SQLITE_INDEX_CONSTRAINT_ISNOT;
}

bool frame_test_accepts(int op, sqlite3_value *operand) {
  if (!has_operand(op)) return true;
  return operand && sqlite3_value_type(operand) == SQLITE_TEXT &&
         (!has_wildcards(op) || sqlite3_value_bytes(operand) <= MAX_PATTERN_LENGTH);
}

static void forget_verdicts(FrameTest *test) {
  test->epoch += 2;
  if (test->epoch) return;
  test->epoch = 2;
  test->verdicts.size = 0;
}

static bool copy_padded(Buffer *copy, Text text, Error *error) {
  copy->size = 0;
  return (buffer_add(copy, text) && buffer_pad(copy)) || FAIL_MEMORY(error);
}

bool frame_test_set_operand(FrameTest *test, sqlite3_value *operand, Error *error) {
  Text text = has_operand(test->op) ? sql_text(operand) : TEXT("");
  if (!text.data) return FAIL_MEMORY(error);
  if (test->epoch && text_equal(text, buffer_text(&test->operand))) return true;
  forget_verdicts(test);
  pattern_destroy(test->regexp);
  test->regexp = NULL;
  return copy_padded(&test->operand, text, error);
}

void frame_test_set_list(FrameTest *test, const Interner *list) {
  forget_verdicts(test);
  test->list = list;
}

static bool matches_wildcards(FrameTest *test, Text text, Error *error) {
  bool is_glob = test->op == SQLITE_INDEX_CONSTRAINT_GLOB;
  const char *pattern = test->operand.data;
  return copy_padded(&test->subject, text, error) &&
         !(is_glob ? sqlite3_strglob(pattern, test->subject.data)
                   : sqlite3_strlike(pattern, test->subject.data, 0));
}

static bool matches_regexp(FrameTest *test, Text text, SqlSession *session) {
  Error *error = &session->error;
  if (!test->regexp) test->regexp = pattern_create(buffer_text(&test->operand), error);
  return test->regexp && progress_update(&session->progress, 0, error) &&
         pattern_matches(test->regexp, text, error);
}

static int compare_with_operand(const FrameTest *test, Text text) {
  Text operand = buffer_text(&test->operand);
  if (!test->ignores_case) return text_compare(text, operand);
  int order = sqlite3_strnicmp(text.data, operand.data, (int)min_size(text.size, operand.size));
  return order ? order : (text.size > operand.size) - (text.size < operand.size);
}

static bool passes(FrameTest *test, Text text, SqlSession *session) {
  int op = test->op;
  if (op == SQLITE_INDEX_CONSTRAINT_REGEXP) return matches_regexp(test, text, session);
  if (!text.data) {
    return op == SQLITE_INDEX_CONSTRAINT_ISNULL || op == SQLITE_INDEX_CONSTRAINT_ISNOT;
  }
  if (!has_operand(op)) return op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
  if (has_wildcards(op)) return matches_wildcards(test, text, &session->error);
  if (test->list) return interner_find(test->list, text) != 0;
  int order = compare_with_operand(test, text);
  switch (op) {
    case SQLITE_INDEX_CONSTRAINT_LT:
      return order < 0;
    case SQLITE_INDEX_CONSTRAINT_LE:
      return order <= 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
      return order > 0;
    case SQLITE_INDEX_CONSTRAINT_GE:
      return order >= 0;
    case SQLITE_INDEX_CONSTRAINT_NE:
    case SQLITE_INDEX_CONSTRAINT_ISNOT:
      return order != 0;
    default:
      return order == 0;
  }
}

// Not inlined, so that the search keeps its variables in registers.
__attribute__((noinline)) static uint8_t decide(FrameTest *test, uint32_t frame,
                                                SqlSession *session) {
  const StackTable *table = &session->trace->stacks;
  Text text = test->is_of_category ? frame_category(table, frame) : frame_name(table, frame);
  return (uint8_t)(test->epoch + passes(test, text, session));
}

size_t frame_test_search(FrameTest *test, const EventScan *scan, size_t row, SqlSession *session) {
  Error *error = &session->error;
  const StackTable *table = &session->trace->stacks;
  size_t end = scan->end_row;
  const int64_t *stacks = block_column(scan->block, SLICE_STACK, error);
  if (!stacks ||
      !(buffer_zero_extend(&test->verdicts, frame_count(table) + 1) || FAIL_MEMORY(error))) {
    return end;
  }
  uint8_t *verdicts = BUFFER_ITEMS(uint8_t, &test->verdicts);
  uint8_t fails = test->epoch;
  for (; row < end; row++) {
    uint32_t frame = stack_entry(table, stacks[row])->frame;
    if (verdicts[frame] == fails) continue;
    if (verdicts[frame] != fails + 1) {
      verdicts[frame] = decide(test, frame, session);
      if (error_occurred(error)) return end;
    }
    if (verdicts[frame] != fails) break;
  }
  return row;
}

void frame_test_free(FrameTest *test) {
  pattern_destroy(test->regexp);
  BUFFERS_FREE(&test->operand, &test->subject, &test->verdicts);
}

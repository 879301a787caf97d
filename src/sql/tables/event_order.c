#include "sql/tables/event_order.h"

#include <stdlib.h>

bool field_has_rank(const EventField *field) {
  bool needs_args = field_columns(field) & 1U << SLICE_HAS_ARGS;  // as NOT_IN_COLUMNS does
  return field->pushdown != PUSHDOWN_NONE && field->pushdown != PUSHDOWN_FLOW_END && !needs_args;
}

static int compare_texts(const void *left, const void *right, void *texts) {
  return text_compare(interner_key(texts, *(const uint32_t *)left),
                      interner_key(texts, *(const uint32_t *)right));
}

// Replaces each of `ids`, which are those of `texts` or 0, with the place of its text in order.
static bool rank_texts(Interner *texts, Buffer *ids, Error *error) {
  uint32_t count = interner_count(texts);
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, (2 * (size_t)count + 1) * sizeof(uint32_t))) {
    return FAIL_MEMORY(error);
  }
  uint32_t *sorted = BUFFER_ITEMS(uint32_t, &memory);
  uint32_t *ranks = sorted + count;
  assert(sorted);
  for (uint32_t i = 0; i < count; i++) sorted[i] = i + 1;
  qsort_r(sorted, count, sizeof *sorted, compare_texts, texts);
  for (uint32_t i = 0; i < count; i++) ranks[sorted[i]] = i + 1;
  uint32_t *id = BUFFER_ITEMS(uint32_t, ids);
  for (size_t i = 0; i < BUFFER_COUNT(uint32_t, ids); i++) id[i] = ranks[id[i]];
  buffer_free(&memory);
  return true;
}

// Sets the rank of each frame in the rest of the scan's block to the id of its text in `texts`.
static bool intern_frames(OrderTerm *term, const EventScan *scan, const RowFilter *filter,
                          Interner *texts, SqlSession *session) {
  Error *error = &session->error;
  const StackTable *table = &session->trace->stacks;
  const int64_t *stacks = block_column(scan->block, SLICE_STACK, error);
  uint32_t *ids = BUFFER_ITEMS(uint32_t, &term->frame_ranks);
  for (size_t row = scan->row;
       stacks && (row = row_filter_next(filter, scan, row, session)) < scan->end_row; row++) {
    uint32_t frame = stack_entry(table, stacks[row])->frame;
    if (ids[frame]) continue;
    Text text = term->field->pushdown == PUSHDOWN_NAME ? frame_name(table, frame)
                                                       : frame_category(table, frame);
    if (text.data && !(ids[frame] = interner_add(texts, text, error))) break;
  }
  return !error_occurred(error) && progress_update(&session->progress, 0, error);
}

static bool rank_frames(OrderTerm *term, EventFilter range, const RowFilter *filter,
                        SqlSession *session) {
  Error *error = &session->error;
  size_t size = (frame_count(&session->trace->stacks) + 1) * sizeof(uint32_t);
  Interner texts = {0};
  EventScan scan = {0};
  term->frame_ranks.size = 0;
  bool ok = (buffer_zero_extend(&term->frame_ranks, size) || FAIL_MEMORY(error)) &&
            event_scan_start(&scan, session->trace, EVENTS_SLICES, range, error);
  while (ok && scan.block) {
    ok = intern_frames(term, &scan, filter, &texts, session) && event_scan_next_block(&scan, error);
  }
  event_scan_stop(&scan);
  interner_seal(&texts);
  ok = ok && rank_texts(&texts, &term->frame_ranks, error);
  interner_free(&texts);
  return ok;
}

bool event_order_prepare(EventOrder *order, EventFilter range, const RowFilter *filter,
                         SqlSession *session) {
  for (OrderTerm *term = order->terms; term < order->terms + order->count; term++) {
    if (field_is_of_frame(term->field) && !rank_frames(term, range, filter, session)) return false;
  }
  return true;
}

int64_t order_term_rank(const OrderTerm *term, const EventScan *event, Error *error) {
  const EventField *field = term->field;
  int64_t rank;
  if (field_is_of_frame(field)) {
    int64_t stack = event_column(event, SLICE_STACK, error);
    uint32_t frame = stack ? stack_entry(&event->trace->stacks, stack)->frame : 0;
    rank = BUFFER_ITEMS(uint32_t, &term->frame_ranks)[frame];
  } else {
    Value value = field->read(event, field->column, NULL, error);
    rank = value.type == VALUE_NULL ? INT64_MIN : value.integer;
  }
  return term->descends ? ~rank : rank;
}

int64_t order_term_lowest_rank(const OrderTerm *term, const BlockInfo *info) {
  Bounds values = UNBOUNDED;
  if (field_is_dur(term->field)) values.high = info->longest_dur;
  if (term->field->pushdown == PUSHDOWN_KEY) values = (Bounds){info->first_key, info->last_key};
  if (term->field->pushdown == PUSHDOWN_ID) values.high = info->first_id + (int64_t)info->count - 1;
  return term->descends ? ~values.high : values.low;
}

void event_order_free(EventOrder *order) {
  for (size_t i = 0; i < order->count; i++) buffer_free(&order->terms[i].frame_ranks);
}

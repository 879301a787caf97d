#include "sql/tables/event_order.h"

#include <stdlib.h>

bool field_has_rank(const EventField *field) {
  return field->pushdown != PUSHDOWN_NONE && field->pushdown != PUSHDOWN_FLOW_END &&
         field_columns(field) != NOT_IN_COLUMNS;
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

static bool rank_frames(OrderTerm *term, StackTable *table, Error *error) {
  Interner texts = {0};
  Buffer *ranks = &term->frame_ranks;
  bool ok = stack_table_load_frames(table, error) &&
            (buffer_zero_extend(ranks, (frame_count(table) + 1) * sizeof(uint32_t)) ||
             FAIL_MEMORY(error));
  for (uint32_t frame = 1; ok && frame <= frame_count(table); frame++) {
    Text text = term->field->pushdown == PUSHDOWN_NAME ? frame_name(table, frame)
                                                       : frame_category(table, frame);
    if (text.data) ok = (BUFFER_ITEMS(uint32_t, ranks)[frame] = interner_add(&texts, text, error));
  }
  interner_seal(&texts);
  ok = ok && rank_texts(&texts, ranks, error);
  interner_free(&texts);
  return ok;
}

bool event_order_prepare(EventOrder *order, Trace *trace, Error *error) {
  for (OrderTerm *term = order->terms; term < order->terms + order->count; term++) {
    if (!field_is_of_frame(term->field) || term->frame_ranks.size) continue;
    if (!rank_frames(term, &trace->stacks, error)) return false;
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

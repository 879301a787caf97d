// Adds up operators by their frame and the JSON of their input shapes.
#include "base/pair_table.h"
#include "sql/tables/slice_members.h"
#include "sql/torch/torch_slices.h"
#include "sql/torch/torch_tables.h"

typedef struct {
  int64_t count;
  int64_t self_dur;
  int64_t dur;
} OperatorSum;

typedef struct {
  ArgsKey shapes_key;
  ArgsKey early_shapes_key;
  Buffer scratch;
  Interner texts;
  PairTable groups;  // a frame, and the id in `texts` of the shapes or 0
  Buffer sums;       // OperatorSum, by group
  uint32_t rows_read;
} OperatorSums;

// Returns NO_TEXT if the member is missing or null, and on failure.
static Text member_json(const TorchSlice *slice, ArgsKey *key, Buffer *scratch, Error *error) {
  ArgsMember member;
  if (!slice_first_member(&slice->event, key, &member, scratch, error)) return NO_TEXT;
  if (member.kind == MEMBER_INTEGER) {
    scratch->size = 0;
    buffer_add_int(scratch, member.integer);
    return buffer_check(scratch, error) ? buffer_text(scratch) : NO_TEXT;
  }
  return member.kind == MEMBER_ABSENT || *member.json.data == 'n' ? NO_TEXT : member.json;
}

static Text input_shapes(OperatorSums *sums, const TorchSlice *slice, Error *error) {
  Text category = stack_category(&slice->event.trace->stacks, slice->stack);
  Text early = text_equal(category, TEXT("Operator"))
                   ? member_json(slice, &sums->early_shapes_key, &sums->scratch, error)
                   : NO_TEXT;
  return early.data ? early : member_json(slice, &sums->shapes_key, &sums->scratch, error);
}

static uint32_t text_id(Interner *texts, Text text, Error *error) {
  return text.data ? interner_add(texts, text, error) : 0;
}

static bool add_operator(void *context, const TorchSlice *slice, Error *error) {
  OperatorSums *sums = context;
  const EventScan *event = &slice->event;
  uint32_t frame = stack_entry(&event->trace->stacks, slice->stack)->frame;
  uint32_t shapes = text_id(&sums->texts, input_shapes(sums, slice, error), error);
  uint32_t group = pair_table_add(&sums->groups, (Pair){frame, shapes}, error);
  if (error_occurred(error)) return false;
  if (!buffer_zero_extend(&sums->sums, group * sizeof(OperatorSum))) return FAIL_MEMORY(error);
  OperatorSum *sum = BUFFER_ITEMS(OperatorSum, &sums->sums) + (group - 1);
  sum->count++;
  return add_to_sum(&sum->self_dur, event_column(event, SLICE_SELF_DUR, error), error) &&
         add_to_sum(&sum->dur, event_column(event, SLICE_DUR, error), error);
}

static bool start_sums(void *state, SqlSession *session) {
  OperatorSums *sums = state;
  sums->shapes_key.name = TEXT("Input Dims");
  sums->early_shapes_key.name = TEXT("Input dims");
  return torch_visit_all(session, ROLE_OPERATOR, add_operator, sums);
}

static bool next_sum(void *state, SqlSession *session, Value *row) {
  OperatorSums *sums = state;
  if (sums->rows_read == pair_table_count(&sums->groups)) return false;
  const OperatorSum *sum = BUFFER_ITEMS(OperatorSum, &sums->sums) + sums->rows_read;
  Pair group = pair_table_get(&sums->groups, ++sums->rows_read);
  row[0] = text_value(frame_name(&session->trace->stacks, group.first));
  row[1] = text_value(interner_key(&sums->texts, group.second));
  row[2] = integer_value(sum->count);
  row[3] = integer_value(sum->self_dur);
  row[4] = integer_value(sum->dur);
  return true;
}

static void clear_sums(void *state) {
  OperatorSums *sums = state;
  BUFFERS_FREE(&sums->scratch, &sums->sums);
  interner_free(&sums->texts);
  pair_table_free(&sums->groups);
}

const TorchTable TORCH_OPERATOR_SUMS = {
    "_torch_operator_sums",
    "CREATE TABLE x (name TEXT, shapes TEXT, count INTEGER, self_dur INTEGER, dur INTEGER)",
    sizeof(OperatorSums),
    start_sums,
    next_sum,
    clear_sums};

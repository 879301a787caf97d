// Pairs GPU work with its launch: the first call in the same source with the same correlation id.
// Flows are not used, since not every trace has them. Both sides are sorted by that id and merged.
#include "base/run_sort.h"
#include "input/json/number.h"
#include "input/json/scan.h"
#include "sql/tables/slice_members.h"
#include "sql/torch/torch_slices.h"
#include "sql/torch/torch_tables.h"

// Two of these are equal if SQL finds the ids equal.
typedef struct {
  int64_t source;
  int64_t type;  // a ValueType
  int64_t bits;  // an integer, a double's bits, or the id of a text
} Correlation;

// Records are sorted by their correlation, and then by id.
enum { CORRELATION_WORDS = sizeof(Correlation) / sizeof(int64_t), KEY_WORDS };

typedef struct {
  Correlation correlation;
  int64_t id;
  int64_t stack;
} Launch;

typedef struct {
  Correlation correlation;
  int64_t id;
  int64_t stack;
  int64_t ts;
  int64_t dur;
} GpuWork;

typedef struct {
  ArgsKey key;
  Buffer args;
  Buffer unescaped;
  Interner texts;  // the correlation ids that are not numbers
  Sorter *launches;
  Sorter *work;
  const Launch *launch;  // the first that does not come before the latest work, or NULL
} LaunchJoin;

static Value json_as_value(Text json, Buffer *scratch) {
  if (*json.data == 't' || *json.data == 'f') return integer_value(*json.data == 't');
  if (*json.data != '-' && !is_digit(*json.data)) return text_value(json_text(json, scratch));
  Value number = json_number(json);
  bool is_whole = number.type == VALUE_REAL && number.real >= -0x1p63 && number.real < 0x1p63 &&
                  number.real == floor(number.real);
  return is_whole ? integer_value((int64_t)number.real) : number;
}

static bool read_correlation(LaunchJoin *join, const TorchSlice *slice, Correlation *correlation,
                             Error *error) {
  ArgsMember member;
  if (!slice_first_member(&slice->event, &join->key, &member, &join->args, error)) return false;
  Value value = member.kind == MEMBER_INTEGER ? integer_value(member.integer)
                : member.kind == MEMBER_JSON  ? json_as_value(member.json, &join->unescaped)
                                              : NULL_VALUE;
  *correlation = (Correlation){slice->source, value.type, 0};
  if (value.type == VALUE_TEXT) {
    correlation->bits = interner_add(&join->texts, value.text, error);
    return correlation->bits && buffer_check(&join->unescaped, error);
  }
  if (value.type != VALUE_NULL) correlation->bits = number_of(value).bits;
  return true;
}

static bool add_slice(void *context, const TorchSlice *slice, Error *error) {
  LaunchJoin *join = context;
  const EventScan *event = &slice->event;
  Correlation correlation;
  if (!read_correlation(join, slice, &correlation, error)) return false;
  if (slice->role == ROLE_LAUNCH) {
    Launch launch = {correlation, event_id(event), slice->stack};
    return correlation.type == VALUE_NULL || sorter_add(join->launches, &launch, error);
  }
  GpuWork work = {correlation, event_id(event), slice->stack, event_column(event, SLICE_TS, error),
                  event_column(event, SLICE_DUR, error)};
  return sorter_add(join->work, &work, error);
}

static bool start_join(void *state, SqlSession *session) {
  LaunchJoin *join = state;
  Error *error = &session->error;
  join->key.name = TEXT("correlation");
  join->launches = sorter_create(&session->space, sizeof(Launch), KEY_WORDS, error);
  join->work = sorter_create(&session->space, sizeof(GpuWork), KEY_WORDS, error);
  if (error_occurred(error) ||
      !torch_visit_threads(session, ROLE_LAUNCH | ROLE_WORK, add_slice, join)) {
    return false;
  }
  join->launch = sorter_next(join->launches, error);
  return !error_occurred(error);
}

static int compare_launch(const Launch *launch, const GpuWork *work) {
  return compare_records((const int64_t *)launch, (const int64_t *)work, CORRELATION_WORDS);
}

// Returns NULL at the end, and on failure. `*launch` is zeroed if the work has none.
static const GpuWork *next_work(LaunchJoin *join, Launch *launch, Error *error) {
  const GpuWork *work = sorter_next(join->work, error);
  if (!work) return NULL;
  while (join->launch && compare_launch(join->launch, work) < 0) {
    join->launch = sorter_next(join->launches, error);
  }
  *launch = join->launch && !compare_launch(join->launch, work) ? *join->launch : (Launch){0};
  return error_occurred(error) ? NULL : work;
}

static bool next_launch(void *state, SqlSession *session, Value *row) {
  Launch launch;
  const GpuWork *work = next_work(state, &launch, &session->error);
  if (!work) return false;
  row[0] = integer_value(work->id);
  row[1] = integer_value(work->ts);
  row[2] = integer_value(work->dur);
  row[3] = text_value(stack_name(&session->trace->stacks, work->stack));
  row[4] = integer_value(work->correlation.source);
  row[5] = id_value(launch.id);
  return true;
}

static void clear_join(void *state) {
  LaunchJoin *join = state;
  BUFFERS_FREE(&join->args, &join->unescaped);
  interner_free(&join->texts);
  sorter_destroy(join->launches);
  sorter_destroy(join->work);
}

const TorchTable TORCH_LAUNCHES = {
    "_torch_launches",
    "CREATE TABLE x (id INTEGER, ts INTEGER, dur INTEGER, name TEXT, source_id INTEGER,"
    " launch_id INTEGER)",
    sizeof(LaunchJoin),
    start_join,
    next_launch,
    clear_join};

typedef struct {
  int64_t count;
  int64_t dur;
} WorkSum;

typedef struct {
  Buffer sums;  // WorkSum, by the stack of the launch; 0 for work without one
  size_t next_stack;
  Buffer calls;  // uint32_t: the stacks of the current row's Python calls, innermost first
  Buffer python_stack;
} LaunchSums;

static bool add_work(Buffer *sums, size_t stack, int64_t dur, Error *error) {
  if (!buffer_zero_extend(sums, (stack + 1) * sizeof(WorkSum))) return FAIL_MEMORY(error);
  WorkSum *sum = BUFFER_ITEMS(WorkSum, sums) + stack;
  sum->count++;
  return add_to_sum(&sum->dur, dur, error);
}

static bool start_sums(void *state, SqlSession *session) {
  LaunchSums *sums = state;
  Error *error = &session->error;
  LaunchJoin join = {0};
  Launch launch;
  bool ok = start_join(&join, session);
  const GpuWork *work;
  for (size_t count = 1; ok && (work = next_work(&join, &launch, error)); count++) {
    ok = add_work(&sums->sums, (size_t)launch.stack, work->dur, error) &&
         (count % BLOCK_ROWS || progress_update(&session->progress, 0, error));
  }
  clear_join(&join);
  return !error_occurred(error) &&
         (!sums->sums.size || stack_table_load(&session->trace->stacks, error));
}

// Lists the Python calls around a launch, and returns the name of the innermost operator.
static Text read_callers(const StackTable *stacks, int64_t launch_stack, Buffer *calls) {
  uint32_t innermost = 0;
  calls->size = 0;
  uint32_t id = launch_stack ? stack_entry(stacks, launch_stack)->parent : 0;
  for (; id; id = stack_entry(stacks, id)->parent) {
    Text name = stack_name(stacks, id);
    TorchRole role = torch_role(stack_category(stacks, id), name);
    if (role == ROLE_OPERATOR && !innermost) innermost = id;
    if (role == ROLE_PYTHON && name.data) BUFFER_PUSH(calls, id);
  }
  return innermost ? stack_name(stacks, innermost) : NO_TEXT;
}

static Text join_names(const StackTable *stacks, const Buffer *calls, Buffer *out) {
  out->size = 0;
  for (size_t i = BUFFER_COUNT(uint32_t, calls); i-- > 0;) {
    buffer_add(out, stack_name(stacks, BUFFER_ITEMS(uint32_t, calls)[i]));
    if (i) buffer_add_char(out, ';');
  }
  return calls->size ? buffer_text(out) : NO_TEXT;
}

static bool next_sum(void *state, SqlSession *session, Value *row) {
  LaunchSums *sums = state;
  const StackTable *stacks = &session->trace->stacks;
  while (sums->next_stack < BUFFER_COUNT(WorkSum, &sums->sums)) {
    size_t stack = sums->next_stack++;
    const WorkSum *sum = BUFFER_ITEMS(WorkSum, &sums->sums) + stack;
    if (!sum->count) continue;
    row[0] = text_value(read_callers(stacks, (int64_t)stack, &sums->calls));
    row[1] = text_value(join_names(stacks, &sums->calls, &sums->python_stack));
    row[2] = integer_value(sum->count);
    row[3] = integer_value(sum->dur);
    return buffer_check(&sums->calls, &session->error) &&
           buffer_check(&sums->python_stack, &session->error);
  }
  return false;
}

static void clear_sums(void *state) {
  LaunchSums *sums = state;
  BUFFERS_FREE(&sums->sums, &sums->calls, &sums->python_stack);
}

const TorchTable TORCH_LAUNCH_SUMS = {
    "_torch_launch_sums",
    "CREATE TABLE x (operator TEXT, python_stack TEXT, count INTEGER, dur INTEGER)",
    sizeof(LaunchSums),
    start_sums,
    next_sum,
    clear_sums};

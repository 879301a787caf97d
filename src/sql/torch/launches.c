// Lists GPU work with its launch, and adds it up by the calls around the launch.
#include "sql/torch/launch_join.h"
#include "sql/torch/torch_tables.h"

typedef struct {
  SourceScan scan;
  LaunchJoin join;
} TraceJoin;

// Like launch_join_next, for all work of all sources.
static const GpuWork *next_work(TraceJoin *all, SqlSession *session,
                                const CorrelatedSlice **launch) {
  all->scan.session = session;
  const GpuWork *work;
  while (!(work = launch_join_next(&all->join, launch))) {
    if (!source_scan_next(&all->scan) || !launch_join_start(&all->join, &all->scan) ||
        !launch_join_add_all(&all->join)) {
      return NULL;
    }
  }
  return work;
}

static bool next_launch(void *state, SqlSession *session, Value *row) {
  TraceJoin *all = state;
  const CorrelatedSlice *launch;
  const GpuWork *next = next_work(all, session, &launch);
  if (!next) return false;
  const CorrelatedSlice *work = &next->slice;
  row[0] = integer_value(work->id);
  row[1] = integer_value(work->ts);
  row[2] = integer_value(work->dur);
  row[3] = text_value(stack_name(&session->trace->stacks, work->stack));
  row[4] = integer_value(all->scan.source);
  row[5] = row[6] = NULL_VALUE;
  if (launch) {
    int64_t delay = saturating_subtract(work->ts, saturating_add(launch->ts, launch->dur));
    row[5] = integer_value(launch->id);
    row[6] = integer_value(max_int64(delay, 0));
  }
  return true;
}

static void clear_join(void *state) {
  TraceJoin *all = state;
  launch_join_free(&all->join);
  source_scan_free(&all->scan);
}

const TorchTable TORCH_LAUNCHES = {
    "_torch_launches",
    "CREATE TABLE x (id INTEGER, ts INTEGER, dur INTEGER, name TEXT, source_id INTEGER,"
    " launch_id INTEGER, delay INTEGER)",
    sizeof(TraceJoin),
    NULL,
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
  TraceJoin all = {0};
  const CorrelatedSlice *launch;
  bool ok = true;
  for (const GpuWork *work; ok && (work = next_work(&all, session, &launch));) {
    ok = add_work(&sums->sums, launch ? (size_t)launch->stack : 0, work->slice.dur, error);
  }
  clear_join(&all);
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
    unsigned roles = torch_roles(stack_category(stacks, id), name);
    if ((roles & ROLE_OPERATOR) && !innermost) innermost = id;
    if ((roles & ROLE_PYTHON) && name.data) BUFFER_PUSH(calls, id);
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

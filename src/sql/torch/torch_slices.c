#include "sql/torch/torch_slices.h"

#include <stdlib.h>

// The categories that Kineto writes. Those with a capital are from its early versions.
const TorchCategory TORCH_CATEGORIES[] = {
    {"python_function", ROLE_PYTHON},
    {"cpu_op", ROLE_OPERATOR},
    {"Operator", ROLE_OPERATOR},
    {"cuda_runtime", ROLE_LAUNCH},
    {"cuda_driver", ROLE_LAUNCH},
    {"Runtime", ROLE_LAUNCH},
    {"mtia_runtime", ROLE_LAUNCH},
    {"xpu_runtime", ROLE_LAUNCH},
    {"xpu_driver", ROLE_LAUNCH},
    {"privateuse1_runtime", ROLE_LAUNCH},
    {"privateuse1_driver", ROLE_LAUNCH},
    {"kernel", ROLE_WORK},
    {"gpu_memcpy", ROLE_WORK},
    {"gpu_memset", ROLE_WORK},
    {"Kernel", ROLE_WORK},
    {"Memcpy", ROLE_WORK},
    {"Memset", ROLE_WORK},
    {"mtia_ccp_events", ROLE_WORK},
    {0},
};

static bool is_step(Text name) {
  Text prefix = TEXT("ProfilerStep#");
  return name.size > prefix.size && text_starts_with(name, prefix) &&
         is_digit(name.data[prefix.size]);
}

static bool is_mtia_wait(Text category, Text name) {
  return text_equal(category, TEXT("mtia_ccp_events")) &&
         (!name.data || text_equal(name, TEXT("event_wait")) ||
          text_equal(name, TEXT("event_record")));
}

TorchRole torch_role(Text category, Text name) {
  const TorchCategory *known = TORCH_CATEGORIES;
  while (known->name && !text_equal(text_of(known->name), category)) known++;
  if (!known->name || is_mtia_wait(category, name)) return ROLE_OTHER;
  // Early versions record a step as an operator.
  return known->role == ROLE_OPERATOR && is_step(name) ? ROLE_OTHER : known->role;
}

typedef struct {
  SqlSession *session;
  unsigned roles;
  TorchVisitor visit;
  void *context;
  Buffer stack_roles;  // uint8_t: a TorchRole by stack id, or 0 until it is needed
  int64_t lost_ts;     // where empty work has lost its times, or NO_TIME
  TorchSlice slice;
} RoleScan;

static bool has_lost_times(const RoleScan *scan, Error *error) {
  const EventScan *event = &scan->slice.event;
  return event_column(event, SLICE_TS, error) == scan->lost_ts &&
         event_column(event, SLICE_DUR, error) <= 0;
}

static bool visit_block(RoleScan *scan, Error *error) {
  TorchSlice *slice = &scan->slice;
  EventScan *event = &slice->event;
  const StackTable *table = &event->trace->stacks;
  const int64_t *stacks = block_column(event->block, SLICE_STACK, error);
  if (!stacks) return false;
  if (!buffer_zero_extend(&scan->stack_roles, stack_count(table) + 1)) return FAIL_MEMORY(error);
  uint8_t *roles = BUFFER_ITEMS(uint8_t, &scan->stack_roles);
  for (; event->row < event->end_row; event->row++) {
    int64_t stack = stacks[event->row];
    if (!roles[stack]) {
      roles[stack] = (uint8_t)torch_role(stack_category(table, stack), stack_name(table, stack));
    }
    if (!(roles[stack] & scan->roles)) continue;
    slice->role = roles[stack];
    slice->stack = stack;
    if (slice->role == ROLE_WORK && has_lost_times(scan, error)) continue;
    if (!scan->visit(scan->context, slice, error)) return false;
  }
  return !error_occurred(error);
}

static bool visit_ids(RoleScan *scan, Bounds ids) {
  SqlSession *session = scan->session;
  Error *error = &session->error;
  EventScan *event = &scan->slice.event;
  EventFilter filter = {ids, UNBOUNDED, UNBOUNDED};
  bool ok = event_scan_start(event, session->trace, EVENTS_SLICES, filter, error);
  while (ok && event->block) {
    ok = visit_block(scan, error) && progress_update(&session->progress, 0, error) &&
         event_scan_next_block(event, error);
  }
  event_scan_stop(event);
  return ok;
}

bool torch_visit_all(SqlSession *session, unsigned roles, TorchVisitor visit, void *context) {
  RoleScan scan = {session, roles, visit, context, .lost_ts = NO_TIME};
  bool ok = visit_ids(&scan, UNBOUNDED);
  buffer_free(&scan.stack_roles);
  return ok;
}

// A block of a thread's slices.
typedef struct {
  const BlockInfo *info;
  int64_t source;
  int64_t process;
  int64_t device;
  int64_t clock_shift;
} ThreadBlock;

static int compare_starts(const void *left, const void *right) {
  const ThreadBlock *a = left;
  const ThreadBlock *b = right;
  if (a->source != b->source) return a->source < b->source ? -1 : 1;
  return (a->info->first_key > b->info->first_key) - (a->info->first_key < b->info->first_key);
}

// Args are stored in about the order of time, with all threads mixed. Taking the blocks in that
// order, and not thread by thread, decodes each chunk of args once.
static bool list_thread_blocks(const Trace *trace, Buffer *blocks, Error *error) {
  static const char TRACKS[] =
      "SELECT k.id, o.id, p.id, dense_rank() OVER (ORDER BY o.id, p.pid), o.clock_shift"
      " FROM tracks k JOIN threads t ON t.id = k.thread_id JOIN processes p ON p.id = t.process_id"
      " JOIN sources o ON o.id = p.source_id WHERE k.kind = 'thread'";
  sqlite3_stmt *tracks = db_prepare(trace->db, TRACKS, NO_VALUES, error);
  while (db_step(tracks, error)) {
    BlockRange owned =
        block_index_owner(&trace->indexes[EVENTS_SLICES], sqlite3_column_int64(tracks, 0));
    for (; owned.at < owned.end; owned.at++) {
      ThreadBlock block = {owned.at, sqlite3_column_int64(tracks, 1),
                           sqlite3_column_int64(tracks, 2), sqlite3_column_int64(tracks, 3),
                           sqlite3_column_int64(tracks, 4)};
      BUFFER_PUSH(blocks, block);
    }
  }
  sqlite3_finalize(tracks);
  size_t count = BUFFER_COUNT(ThreadBlock, blocks);
  if (count) qsort(blocks->data, count, sizeof(ThreadBlock), compare_starts);
  return buffer_check(blocks, error) && !error_occurred(error);
}

bool torch_visit_threads(SqlSession *session, unsigned roles, TorchVisitor visit, void *context) {
  RoleScan scan = {session, roles, visit, .context = context};
  Buffer blocks = {0};
  bool ok = list_thread_blocks(session->trace, &blocks, &session->error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(ThreadBlock, &blocks); i++) {
    const ThreadBlock *block = BUFFER_ITEMS(ThreadBlock, &blocks) + i;
    scan.slice.source = block->source;
    scan.slice.process = block->process;
    scan.slice.device = block->device;
    scan.lost_ts = block->clock_shift;
    int64_t first = block->info->first_id;
    ok = visit_ids(&scan, (Bounds){first, first + (int64_t)block->info->count - 1});
  }
  BUFFERS_FREE(&blocks, &scan.stack_roles);
  return ok;
}

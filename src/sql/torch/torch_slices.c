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
    {"gpu_memcpy", ROLE_WORK | ROLE_MEMORY},
    {"gpu_memset", ROLE_WORK | ROLE_MEMORY},
    {"Kernel", ROLE_WORK},
    {"Memcpy", ROLE_WORK | ROLE_MEMORY},
    {"Memset", ROLE_WORK | ROLE_MEMORY},
    {"mtia_ccp_events", ROLE_WORK},
    {0},
};

int64_t torch_step_number(Text name) {
  Text prefix = TEXT("ProfilerStep#");
  if (!text_starts_with(name, prefix)) return -1;
  int64_t number = -1;
  for (size_t i = prefix.size; i < name.size && is_digit(name.data[i]); i++) {
    number = saturating_add(saturating_multiply(max_int64(number, 0), 10), name.data[i] - '0');
  }
  return number;
}

// Only the start of a kernel's own name counts: a fused kernel may be named after a collective
// that precedes it. The name may follow its return type, or be mangled.
static bool is_communication(Text name) {
  if (text_starts_with(name, TEXT("void "))) name = text_after(name, strlen("void "));
  if (text_starts_with(name, TEXT("_Z"))) {
    name = text_after(name, strlen("_Z"));
    while (name.size && is_digit(*name.data)) name = text_after(name, 1);
  }
  return text_starts_with(name, TEXT("nccl")) || text_starts_with(name, TEXT("rccl")) ||
         text_starts_with(name, TEXT("msccl"));
}

static unsigned kind_of_kernel(Text category, Text name) {
  if (text_equal(category, TEXT("mtia_ccp_events")) && text_starts_with(name, TEXT("dma"))) {
    return ROLE_MEMORY;
  }
  return is_communication(name) ? ROLE_COMMUNICATION : ROLE_COMPUTE;
}

static bool is_mtia_wait(Text category, Text name) {
  return text_equal(category, TEXT("mtia_ccp_events")) &&
         (!name.data || text_equal(name, TEXT("event_wait")) ||
          text_equal(name, TEXT("event_record")));
}

unsigned torch_roles(Text category, Text name) {
  const TorchCategory *known = TORCH_CATEGORIES;
  while (known->name && !text_equal(text_of(known->name), category)) known++;
  if (is_mtia_wait(category, name)) return ROLE_OTHER;
  if (known->roles == ROLE_WORK) return ROLE_WORK | kind_of_kernel(category, name);
  // Early versions record annotations as operators.
  if (known->roles == ROLE_OPERATOR || text_equal(category, TEXT("user_annotation"))) {
    if (torch_step_number(name) >= 0) return ROLE_STEP;
    if (text_starts_with(name, TEXT("gloo:")) || text_starts_with(name, TEXT("mpi:"))) {
      return known->roles | ROLE_HOST_COLLECTIVE;
    }
  }
  return known->name ? known->roles : ROLE_OTHER;
}

typedef struct {
  SqlSession *session;
  unsigned roles;
  TorchVisitor visit;
  void *context;
  Buffer *stack_roles;  // uint16_t: the roles by stack id, or 0 until they are needed
  int64_t lost_ts;      // where empty work has lost its times, or NO_TIME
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
  if (!buffer_zero_extend(scan->stack_roles, (stack_count(table) + 1) * sizeof(uint16_t))) {
    return FAIL_MEMORY(error);
  }
  uint16_t *roles = BUFFER_ITEMS(uint16_t, scan->stack_roles);
  for (; event->row < event->end_row; event->row++) {
    int64_t stack = stacks[event->row];
    if (!roles[stack]) {
      roles[stack] = (uint16_t)torch_roles(stack_category(table, stack), stack_name(table, stack));
    }
    if (!(roles[stack] & scan->roles)) continue;
    slice->roles = roles[stack];
    slice->stack = stack;
    if ((slice->roles & ROLE_WORK) && has_lost_times(scan, error)) continue;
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
  Buffer stack_roles = {0};
  RoleScan scan = {session, roles, visit, context, &stack_roles, .lost_ts = NO_TIME};
  bool ok = visit_ids(&scan, UNBOUNDED);
  buffer_free(&stack_roles);
  return ok;
}

static bool list_tracks(const Trace *trace, Buffer *tracks, Error *error) {
  static const char TRACKS[] =
      "SELECT k.id, o.id, p.id, dense_rank() OVER (ORDER BY o.id, p.pid) AS device, t.id,"
      "   iif(typeof(t.tid) = 'integer', t.tid, 0), o.clock_shift"
      " FROM tracks k JOIN threads t ON t.id = k.thread_id JOIN processes p ON p.id = t.process_id"
      " JOIN sources o ON o.id = p.source_id WHERE k.kind = 'thread' ORDER BY o.id, p.pid";
  sqlite3_stmt *rows = db_prepare(trace->db, TRACKS, NO_VALUES, error);
  while (db_step(rows, error)) {
    TorchTrack track = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                        sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3),
                        sqlite3_column_int64(rows, 4), sqlite3_column_int64(rows, 5),
                        sqlite3_column_int64(rows, 6)};
    BUFFER_PUSH(tracks, track);
  }
  sqlite3_finalize(rows);
  return buffer_check(tracks, error) && !error_occurred(error);
}

// A block of a thread's slices.
typedef struct {
  const BlockInfo *info;
  const TorchTrack *track;
} ThreadBlock;

static int compare_starts(const void *left, const void *right) {
  const ThreadBlock *a = left;
  const ThreadBlock *b = right;
  return (a->info->first_key > b->info->first_key) - (a->info->first_key < b->info->first_key);
}

// Args are stored in about the order of time, with all threads mixed. Taking the blocks in that
// order, and not thread by thread, decodes each chunk of args once.
static bool list_blocks(SourceScan *scan, Error *error) {
  const Trace *trace = scan->session->trace;
  Buffer *blocks = &scan->blocks;
  blocks->size = 0;
  for (const TorchTrack *track = scan->tracks; track < scan->tracks + scan->track_count; track++) {
    BlockRange owned = block_index_owner(&trace->indexes[EVENTS_SLICES], track->id);
    for (; owned.at < owned.end; owned.at++) {
      ThreadBlock block = {owned.at, track};
      BUFFER_PUSH(blocks, block);
    }
  }
  size_t count = BUFFER_COUNT(ThreadBlock, blocks);
  if (count) qsort(blocks->data, count, sizeof(ThreadBlock), compare_starts);
  return buffer_check(blocks, error);
}

bool source_scan_next(SourceScan *scan) {
  Error *error = &scan->session->error;
  if (!scan->tracks) {
    if (!list_tracks(scan->session->trace, &scan->all_tracks, error)) return false;
    scan->tracks = BUFFER_ITEMS(TorchTrack, &scan->all_tracks);
  }
  if (!scan->tracks || error_occurred(error)) return false;
  const TorchTrack *last = BUFFER_LAST(TorchTrack, &scan->all_tracks);
  const TorchTrack *end = scan->tracks += scan->track_count;
  while (end <= last && end->source == scan->tracks->source) end++;
  scan->track_count = (size_t)(end - scan->tracks);
  if (!scan->track_count) return false;
  if (scan->source) details_reader_clear(scan->session->trace->details);
  scan->source = scan->tracks->source;
  return list_blocks(scan, error);
}

bool source_scan_visit(SourceScan *scan, unsigned roles, TorchVisitor visit, void *context) {
  RoleScan slices = {scan->session,
                     roles,
                     visit,
                     context,
                     &scan->stack_roles,
                     .lost_ts = scan->tracks->clock_shift};
  for (size_t i = 0; i < BUFFER_COUNT(ThreadBlock, &scan->blocks); i++) {
    const ThreadBlock *block = BUFFER_ITEMS(ThreadBlock, &scan->blocks) + i;
    slices.slice.track = block->track;
    int64_t first = block->info->first_id;
    if (!visit_ids(&slices, (Bounds){first, first + (int64_t)block->info->count - 1})) return false;
  }
  return true;
}

void source_scan_free(SourceScan *scan) {
  BUFFERS_FREE(&scan->all_tracks, &scan->blocks, &scan->stack_roles);
}

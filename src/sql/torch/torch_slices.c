#include "sql/torch/torch_slices.h"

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

static bool visit_tracks(RoleScan *scan, Bounds tracks) {
  SqlSession *session = scan->session;
  Error *error = &session->error;
  EventScan *event = &scan->slice.event;
  EventFilter filter = {UNBOUNDED, tracks, UNBOUNDED};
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
  bool ok = visit_tracks(&scan, UNBOUNDED);
  buffer_free(&scan.stack_roles);
  return ok;
}

bool torch_visit_threads(SqlSession *session, unsigned roles, TorchVisitor visit, void *context) {
  static const char TRACKS[] =
      "SELECT k.id, o.id, p.id, dense_rank() OVER (ORDER BY o.id, p.pid), o.clock_shift"
      " FROM tracks k JOIN threads t ON t.id = k.thread_id JOIN processes p ON p.id = t.process_id"
      " JOIN sources o ON o.id = p.source_id WHERE k.kind = 'thread' ORDER BY k.id";
  Error *error = &session->error;
  RoleScan scan = {session, roles, visit, .context = context};
  sqlite3_stmt *tracks = db_prepare(session->trace->db, TRACKS, NO_VALUES, error);
  while (db_step(tracks, error)) {
    int64_t track = sqlite3_column_int64(tracks, 0);
    scan.slice.source = sqlite3_column_int64(tracks, 1);
    scan.slice.process = sqlite3_column_int64(tracks, 2);
    scan.slice.device = sqlite3_column_int64(tracks, 3);
    scan.lost_ts = sqlite3_column_int64(tracks, 4);
    if (!visit_tracks(&scan, (Bounds){track, track})) break;
  }
  sqlite3_finalize(tracks);
  buffer_free(&scan.stack_roles);
  return !error_occurred(error);
}

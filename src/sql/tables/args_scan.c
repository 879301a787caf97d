#include "sql/tables/args_scan.h"

typedef struct {
  size_t count;
  ArgConstraint constraints[MAX_ARG_CONSTRAINTS];
  sqlite3_value **operands;
  bool has_varying_keys;
  size_t probe_count;
  ArgConstraint probes[MAX_ARG_CONSTRAINTS];
  sqlite3_value *probe_operands[MAX_ARG_CONSTRAINTS];
} ArgsRequest;

static void read_request(ArgsRequest *request, const char *steps, size_t argc,
                         sqlite3_value **argv) {
  request->count = argc;
  request->operands = argv;
  request->has_varying_keys = false;
  request->probe_count = 0;
  for (size_t i = 0; i < argc; i++) {
    ArgConstraint constraint = request->constraints[i] = arg_constraint(steps, i);
    request->has_varying_keys |=
        is_key_column(constraint.column) && constraint.operand != OPERAND_CONSTANT;
    if (constraint.operand != OPERAND_PROBE) continue;
    request->probes[request->probe_count] = constraint;
    request->probe_operands[request->probe_count++] = argv[i];
  }
}

// Keys are kept from the last run if they cannot have changed, with what was learned about them.
static bool set_filters(ArgsScan *scan, const ArgsRequest *request, bool only_constants) {
  bool sets_keys = !scan->runs || request->has_varying_keys;
  if (sets_keys) key_filter_reset(&scan->rows.keys);
  value_filter_reset(&scan->rows.values);
  scan->slices = UNBOUNDED;
  for (size_t i = 0; i < request->count; i++) {
    ArgConstraint constraint = request->constraints[i];
    if (only_constants && constraint.operand != OPERAND_CONSTANT) continue;
    if (constraint.column == ARG_SET_ID) {
      sql_narrow(&scan->slices, constraint.op, request->operands[i]);
    } else if ((sets_keys || !is_key_column(constraint.column)) &&
               !arg_rows_constrain(&scan->rows, constraint, request->operands[i])) {
      return false;
    }
  }
  return true;
}

// A slice is in the index once for each of its args that matches.
static bool next_match(ArgsScan *scan, int64_t after, Error *error) {
  EventScan *slice = &scan->rows.slice;
  for (const int64_t *id; (id = index_matches_next(&scan->matches)) && *id <= scan->slices.high;) {
    if (*id > after && *id >= scan->slices.low) {
      return event_scan_find(slice, scan->rows.session->trace, EVENTS_SLICES, *id, error) &&
             slice->block;
    }
  }
  return false;
}

// The functions that move to a slice return false at the end, and on failure.

static bool first_slice(ArgsScan *scan, Error *error) {
  EventScan *slice = &scan->rows.slice;
  Trace *trace = scan->rows.session->trace;
  if (scan->uses_index) return next_match(scan, 0, error);
  EventFilter filter = {scan->slices, UNBOUNDED, UNBOUNDED};
  bool ok = scan->slices.low == scan->slices.high
                ? event_scan_find(slice, trace, EVENTS_SLICES, scan->slices.low, error)
                : event_scan_start(slice, trace, EVENTS_SLICES, filter, error);
  return ok && slice->block;
}

static inline bool next_slice(ArgsScan *scan, Error *error) {
  EventScan *slice = &scan->rows.slice;
  if (++scan->slices_read % BLOCK_ROWS == 0 &&
      !progress_update(&scan->rows.session->progress, 0, error)) {
    return false;
  }
  if (scan->uses_index) return next_match(scan, event_id(slice), error);
  // Stopping at the last slice keeps its block at hand for the next run.
  return event_id(slice) < scan->slices.high && event_scan_next(slice, error) && slice->block;
}

// Advances to the first slice that has rows, starting with the current one.
static bool find_rows(ArgsScan *scan, bool is_at_slice, Error *error) {
  scan->row = scan->rows.count = 0;
  while (is_at_slice && arg_rows_load(&scan->rows) && !scan->rows.count) {
    is_at_slice = next_slice(scan, error);
  }
  return !error_occurred(error);
}

bool args_scan_next(ArgsScan *scan) {
  Error *error = &scan->rows.session->error;
  return ++scan->row < scan->rows.count || find_rows(scan, next_slice(scan, error), error);
}

static bool index_row(ArgsScan *scan, const ArgsRequest *request, Buffer *texts, Error *error) {
  Value keys[MAX_ARG_CONSTRAINTS];
  for (size_t i = 0; i < request->probe_count; i++) {
    keys[i] = arg_rows_get(&scan->rows, scan->row, request->probes[i].column);
    if (keys[i].type != VALUE_TEXT) continue;
    texts[i].size = 0;
    if (!buffer_add(&texts[i], keys[i].text)) return FAIL_MEMORY(error);
    keys[i].text = buffer_text(&texts[i]);
  }
  int64_t id = event_id(&scan->rows.slice);
  return transient_index_add(&scan->index, keys, &id, error);
}

static bool build_index(ArgsScan *scan, const ArgsRequest *request, Error *error) {
  scan->index = (TransientIndex){.key_count = request->probe_count, .record_words = 1};
  for (size_t i = 0; i < request->probe_count; i++) {
    if (request->probes[i].op == SQLITE_INDEX_CONSTRAINT_IS) scan->index.keys_with_is |= 1U << i;
  }
  Buffer texts[MAX_ARG_CONSTRAINTS] = {0};
  bool ok = set_filters(scan, request, true) && find_rows(scan, first_slice(scan, error), error);
  while (ok && scan->rows.count) {
    ok = index_row(scan, request, texts, error) && args_scan_next(scan);
  }
  for (size_t i = 0; i < request->probe_count; i++) buffer_free(&texts[i]);
  return ok && transient_index_finish(&scan->index, error);
}

// The index is built once the scans have cost about as much as it will. If the keys vary it has to
// cover all args, of which a scan for one key reads few.
static bool is_worth_indexing(const ArgsScan *scan, const ArgsRequest *request) {
  enum { SCANS_FOR_SAME_ARGS = 2, SCANS_FOR_ALL_ARGS = 16 };
  size_t slices = (size_t)scan->rows.session->trace->indexes[EVENTS_SLICES].event_count;
  bool grows = request->has_varying_keys && scan->rows.keys.is_selective;
  return request->probe_count && scan->runs && !scan->index.is_finished &&
         scan->slices_read >= slices * (grows ? SCANS_FOR_ALL_ARGS : SCANS_FOR_SAME_ARGS);
}

bool args_scan_start(ArgsScan *scan, const char *steps, size_t argc, sqlite3_value **argv) {
  Error *error = &scan->rows.session->error;
  ArgsRequest request;
  read_request(&request, steps, argc, argv);
  if (is_worth_indexing(scan, &request) && !build_index(scan, &request, error)) return false;
  scan->uses_index = scan->index.is_finished &&
                     transient_index_find(&scan->index, request.probe_operands, &scan->matches);
  if (!set_filters(scan, &request, false)) return false;
  scan->runs++;
  return find_rows(scan, first_slice(scan, error), error);
}

void args_scan_free(ArgsScan *scan) {
  arg_rows_free(&scan->rows);
  transient_index_free(&scan->index);
}

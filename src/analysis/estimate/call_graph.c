#include "analysis/estimate/call_graph.h"

#include "store/tracefile/column_codec.h"
#include "store/tracefile/packed_page.h"

// Returns 0 if the trace is damaged.
static uint32_t check_function(const CallGraph *graph, int64_t id, Error *error) {
  bool ok = (id > 0 && (uint64_t)id < call_graph_size(graph) &&
             call_graph_function(graph, (size_t)id)->frame) ||
            FAIL_DAMAGED(error, "a call graph names a function that is missing");
  return ok ? (uint32_t)id : 0;
}

// Prefers a frame without a line.
static bool choose_frames(CallGraph *graph, const Scope *scope, Error *error) {
  PackedPage page = packed_page(scope->trace->packed, TABLE_frames);
  while (packed_page_next(&page) && progress_update(scope->progress, 0, error)) {
    const int64_t *ids = packed_integers(&page, COLUMN_OF(frames, function_id), error);
    const int64_t *lines = packed_integers(&page, COLUMN_OF(frames, line), error);
    if (!ids || !lines) break;
    for (size_t row = 0; row < page.count; row++) {
      if ((uint64_t)ids[row] >= call_graph_size(graph)) continue;
      GraphFunction *function = call_graph_function(graph, (size_t)ids[row]);
      if (!function->frame || !lines[row]) function->frame = (uint32_t)(page.first_row + row + 1);
    }
  }
  packed_page_free(&page);
  return !error_occurred(error);
}

static bool load_functions(CallGraph *graph, const Scope *scope, Error *error) {
  enum { SOURCE, FUNCTION, SELF, TOTAL };
  sqlite3_stmt *rows = db_prepare(
      scope->trace->db,
      "SELECT source_id, function_id, self, total FROM function_totals WHERE metric_id = ?",
      VALUES(integer_value(scope->metric.id)), error);
  while (db_step(rows, error)) {
    if (!scope_includes(&scope->sources, sqlite3_column_int64(rows, SOURCE))) continue;
    uint32_t id = check_function(graph, sqlite3_column_int64(rows, FUNCTION), error);
    if (!id) break;
    GraphFunction *function = call_graph_function(graph, id);
    function->self += (Amount)sqlite3_column_int64(rows, SELF);
    function->is_count = sqlite3_column_type(rows, TOTAL) == SQLITE_NULL;
    function->expected += (double)sqlite3_column_int64(rows, function->is_count ? SELF : TOTAL);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool add_edge(CallGraph *graph, Pair edge, double value, Error *error) {
  uint32_t id = pair_table_add(&graph->edges, edge, error);
  if (!id || !buffer_zero_extend(&graph->values, id * sizeof value)) return FAIL_MEMORY(error);
  BUFFER_ITEMS(double, &graph->values)[id - 1] += value;
  return true;
}

// With `is_fallback`, adds only the edges to functions that have none yet.
static bool load_edges(CallGraph *graph, const Scope *scope, bool is_fallback, Error *error) {
  enum { SOURCE, CALLER, CALLEE, VALUE, ROWS_BETWEEN_REPORTS = 4096 };
  uint32_t first = pair_table_count(&graph->edges);
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db,
                 "SELECT source_id, caller_id, callee_id, value FROM call_edges"
                 " WHERE metric_id = (SELECT id FROM metrics WHERE name = ?)",
                 VALUES(string_value(is_fallback ? "calls" : scope->metric.name)), error);
  for (size_t count = 0; !error_occurred(error) && db_step(rows, error); count++) {
    if (count % ROWS_BETWEEN_REPORTS == 0) progress_update(scope->progress, 0, error);
    double value = (double)sqlite3_column_int64(rows, VALUE);
    if (value <= 0 || !scope_includes(&scope->sources, sqlite3_column_int64(rows, SOURCE)))
      continue;
    Pair edge = {check_function(graph, sqlite3_column_int64(rows, CALLER), error),
                 check_function(graph, sqlite3_column_int64(rows, CALLEE), error)};
    GraphFunction *callee = call_graph_function(graph, edge.second);
    if (edge.first == edge.second) {
      if (callee->is_count && !is_fallback) callee->expected -= value;
    } else if (callee->incoming == 0) {
      add_edge(graph, edge, value, error);
      if (is_fallback) callee->expected = 0;
    }
  }
  sqlite3_finalize(rows);
  if (error_occurred(error)) return false;
  for (uint32_t i = first; i < pair_table_count(&graph->edges); i++) {
    call_graph_function(graph, pair_table_get(&graph->edges, i + 1).second)->incoming +=
        BUFFER_ITEMS(double, &graph->values)[i];
  }
  return true;
}

bool call_graph_load(CallGraph *graph, const Scope *scope, Error *error) {
  *graph = (CallGraph){0};
  size_t size = packed_row_count(scope->trace->packed, TABLE_functions) + 1;
  bool ok =
      (buffer_zero_extend(&graph->functions, size * sizeof(GraphFunction)) || FAIL_MEMORY(error)) &&
      choose_frames(graph, scope, error) && load_functions(graph, scope, error) &&
      load_edges(graph, scope, false, error) && load_edges(graph, scope, true, error);
  pair_table_seal(&graph->edges);
  return ok;
}

void call_graph_free(CallGraph *graph) {
  pair_table_free(&graph->edges);
  BUFFERS_FREE(&graph->functions, &graph->values);
}

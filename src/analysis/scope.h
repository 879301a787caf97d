// Which of a trace's metrics, sources, threads, tracks and heaps a selection takes.
// The owner calls scope_free, also after scope_open failed.
#ifndef TRACED_ANALYSIS_SCOPE_H
#define TRACED_ANALYSIS_SCOPE_H

#include "analysis/request.h"

typedef struct {
  int64_t id;  // 0 if the trace has no metric at all
  char name[256];
  char unit[64];
} Metric;

// Ids index these; place 0 stands for none.
typedef struct {
  bool is_taken;
  bool is_call_stack;  // a thread's own track, whose slices are `duration`
  bool is_overflow;
} ScopeEntry;

typedef struct {
  Trace *trace;
  const Selection *selection;
  Progress *progress;
  Metric metric;
  Buffer sources;  // ScopeEntry, all four
  Buffer threads;
  Buffer tracks;
  Buffer heaps;
  bool has_call_graphs;  // a source that is taken has this metric, but no stacks
} Scope;

// `trace` is the question's own or its base. An empty `metric` is the trace's default.
bool scope_open(Scope *scope, const AnalysisRequest *analysis, Trace *trace, Text metric,
                Error *error);

static inline ScopeEntry scope_entry(const Buffer *entries, int64_t id) {
  return (uint64_t)id < BUFFER_COUNT(ScopeEntry, entries) ? BUFFER_ITEMS(ScopeEntry, entries)[id]
                                                          : (ScopeEntry){0};
}

static inline bool scope_takes(const Buffer *entries, int64_t id) {
  return scope_entry(entries, id).is_taken;
}

static inline bool scope_metric_is(const Scope *scope, const char *name) {
  return !strcmp(scope->metric.name, name);
}

// Whether the metric adds up allocations, where other metrics add up samples or slices.
static inline bool scope_is_of_allocations(const Scope *scope) {
  return scope->trace->indexes[EVENTS_ALLOCATIONS].event_count &&
         (scope_metric_is(scope, "alloc_bytes") || scope_metric_is(scope, "live_bytes"));
}

// For a row of (id, name, unit).
Metric metric_in_row(sqlite3_stmt *row, int first);

// Fails with ERROR_NEEDS_STACKS if the scope has call graphs.
bool scope_check_stacks(const Scope *scope, Error *error);

void scope_free(Scope *scope);

#endif

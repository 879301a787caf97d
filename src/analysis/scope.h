// Resolves a selection against one trace: its metric, and which sources, threads, tracks and heaps
// it includes. The owner calls scope_free, even if scope_open failed.
#ifndef TRACED_ANALYSIS_SCOPE_H
#define TRACED_ANALYSIS_SCOPE_H

#include "analysis/matching/matching.h"

typedef struct {
  int64_t id;  // 0 if the trace has no metric at all
  char name[256];
  char unit[64];
} Metric;

// One source, thread, track or heap. Arrays of these are indexed by id, and entry 0 is never
// included.
typedef struct {
  bool is_included;
  bool is_call_stack;  // a track of a thread, whose slices count towards `duration`
  bool is_overflow;    // a track for slices that overlap those of another without nesting
} ScopeEntry;

typedef struct {
  Trace *trace;
  const Selection *selection;
  Progress *progress;
  const Matching *matching;  // in a comparison; else NULL
  int side;                  // NEW or BASE
  Metric metric;
  Buffer sources;        // ScopeEntry
  Buffer threads;        // ScopeEntry
  Buffer tracks;         // ScopeEntry
  Buffer heaps;          // ScopeEntry
  bool has_call_graphs;  // an included source has this metric, but no stacks
} Scope;

// Fails for options that are wrong for any trace. scope_open calls it.
bool scope_check_options(const Selection *selection, bool has_base, Error *error);

// `trace` is the request's trace or its base. An empty `metric` means the trace's default.
bool scope_open(Scope *scope, const AnalysisRequest *analysis, Trace *trace, Text metric,
                Error *error);

// Whether a criterion of the option `match` matches a row, whose columns from `first` on are names.
// Those of MATCH_THREAD are followed by THREAD_IDENTITY_COLUMNS.
bool criterion_matches_row(const Criterion *criterion, Match match, sqlite3_stmt *row, int first,
                           Error *error);

static inline ScopeEntry scope_entry(const Buffer *entries, int64_t id) {
  return (uint64_t)id < BUFFER_COUNT(ScopeEntry, entries) ? BUFFER_ITEMS(ScopeEntry, entries)[id]
                                                          : (ScopeEntry){0};
}

static inline bool scope_includes(const Buffer *entries, int64_t id) {
  return scope_entry(entries, id).is_included;
}

static inline bool scope_metric_is(const Scope *scope, const char *name) {
  return !strcmp(scope->metric.name, name);
}

// Whether the metric adds up allocations, as opposed to samples or slices.
static inline bool scope_is_of_allocations(const Scope *scope) {
  return scope->trace->indexes[EVENTS_ALLOCATIONS].event_count &&
         (scope_metric_is(scope, "alloc_bytes") || scope_metric_is(scope, "live_bytes"));
}

// Reads the columns (id, name, unit), starting at column `first`.
Metric metric_in_row(sqlite3_stmt *row, int first);

// Fails with ERROR_NEEDS_STACKS if the scope has call graphs.
bool scope_check_stacks(const Scope *scope, Error *error);

void scope_free(Scope *scope);

#endif

// The stored traces that a command or request has chosen, and a way to work on them side by side.
// Only their ids are kept in memory. The owner sets `store` and `options`, zeroes the rest, and
// calls trace_set_free:
//
//     TraceSet set = {store, options};
//     bool ok = trace_set_select(&set, &selector, error) &&
//               trace_set_visit(&set, &(TraceVisitor){sizeof(Result), work, finish, context},
//               error);
//     trace_set_free(&set);
#ifndef TRACED_MULTI_TRACE_SET_H
#define TRACED_MULTI_TRACE_SET_H

#include "import/import.h"

typedef struct TraceJob TraceJob;

// Provides the traces of a set that are not in the store.
typedef struct {
  // Sets the job's `entry`, and its `trace` or `failure`. It runs on the visiting thread, in order.
  // Returning false ends the whole visit.
  bool (*open)(void *context, TraceJob *job, Error *error);
  void *context;
  const char *base_file;  // the trace that they are compared with, if that is not stored either
} TraceSource;

typedef struct {
  Store *store;
  // `jobs` traces are open at once. `report` cancels, and is called from any thread. With `strict`,
  // a trace that has warnings fails.
  ImportOptions options;
  Buffer members;
  Buffer failures;
  const TraceSource *source;  // NULL for stored traces
} TraceSet;

bool trace_set_add(TraceSet *set, const Entry *entry, Error *error);

// Adds an input that never became a trace, such as a missing file, so that it is reported like
// one that fails later.
bool trace_set_add_failed(TraceSet *set, const char *name, const Error *failure, Error *error);

// Makes a trace fail in every later visit, without being opened.
bool trace_set_mark_failed(TraceSet *set, size_t index, const Error *failure, Error *error);

// Adds the listed traces that the selector chooses, oldest first.
bool trace_set_select(TraceSet *set, const Selector *selector, Error *error);

// Puts the traces in the order of their recording. Equals keep their order.
void trace_set_sort(TraceSet *set);

size_t trace_set_count(const TraceSet *set);

// Fails with ERROR_NOT_FOUND if the set is empty.
bool trace_set_check_any(const TraceSet *set, Error *error);

// Appends the ids, joined by spaces, as catalog_find_base takes them. `ids` ends with a NUL.
bool trace_set_list_ids(const TraceSet *set, Buffer *ids, Error *error);

// Opens a trace as the set opens its own: it is rebuilt if it has been evicted.
Trace *trace_set_open(const TraceSet *set, Entry *entry, Error *error);

// Fails once the set's owner cancels.
static inline Progress trace_set_progress(const TraceSet *set) {
  return (Progress){.report = set->options.report, .context = set->options.context};
}

// The work on one trace.
struct TraceJob {
  size_t index;  // in the set
  Entry entry;   // without a serial, it has only the id of a removed trace or the name of an input
  Trace *trace;  // NULL if it could not be opened
  Progress progress;
  Error failure;  // of this trace alone
  void *result;   // TraceVisitor.result_size zeroed bytes
};

typedef struct {
  size_t result_size;
  // Runs on another thread, for each trace that could be opened. May be NULL.
  void (*work)(const void *context, TraceJob *job);
  // Runs on the caller's thread for every job, in order, and frees what `result` owns. Once `error`
  // is set, by this function or by cancelling, it runs only for the jobs that have begun.
  void (*finish)(void *context, TraceJob *job, Error *error);
  void *context;
} TraceVisitor;

bool trace_set_visit(const TraceSet *set, const TraceVisitor *visitor, Error *error);

void trace_set_free(TraceSet *set);

#endif

// State shared by the exporters that write individual events (Chrome, speedscope and SQLite): the
// scope of the selection, a call tree of frames, and the node that each stored stack maps to after
// the frame filters. The owner calls event_export_free, even if event_export_open failed.
#ifndef TRACED_EXPORT_EVENT_EXPORT_H
#define TRACED_EXPORT_EVENT_EXPORT_H

#include "analysis/replay.h"
#include "export/export.h"

typedef struct {
  const Export *export;
  Scope scope;
  CallTree tree;
  StackMappings mappings[OMIT_ON_OVERFLOW + 1];  // by Omission; computed on first use
  bool has_stackless;                            // whether a sample without a stack was replayed
} EventExport;

// Fails if event_export_supports is false, or if a time range is selected and some samples or
// allocations have no timestamps. Nothing has been written by then. `format` names the export in
// the error message.
bool event_export_open(EventExport *events, const Export *export, const char *format);

// Whether the request can be answered with individual events. A comparison, an inverted tree and
// live bytes at one moment all need an aggregated call tree instead.
bool event_export_supports(const AnalysisRequest *analysis);

// Returns NULL on failure.
const StackMappings *event_export_mappings(EventExport *events, Omission omission);

bool event_export_replay_slices(EventExport *events, int64_t track, Omission omission,
                                SpanVisitor visitor);
bool event_export_replay_samples(EventExport *events, int64_t thread, int64_t metric,
                                 SpanVisitor visitor);

static inline Frame event_export_frame(const EventExport *events, NodeId node) {
  return item_frame(&events->tree.items, call_tree_node(&events->tree, node).item);
}

// SQL for what to call the source `s`: its label, or else its name, or both if the label is shared.
#define SOURCE_TITLE                                                               \
  "iif(s.label IN (SELECT label FROM sources GROUP BY label HAVING count(*) > 1)," \
  " s.label || ' (' || s.name || ')', coalesce(s.label, s.name))"

// Whether to export slices: true unless a metric other than `duration` was requested.
bool event_export_wants_slices(const EventExport *events);

// Returns the metric in which to export a thread's samples: the requested one, or else the most
// suitable one that the thread has. Its id is 0 if there is none.
Metric event_export_thread_metric(const EventExport *events, int64_t thread);

void event_export_free(EventExport *events);

#endif

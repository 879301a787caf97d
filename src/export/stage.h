// State shared by the exporters that write individual events (Chrome, speedscope and SQLite): the
// scope of the selection, a call tree of frames, and the node that each stored stack maps to after
// the frame filters. The owner calls stage_free, even if stage_open failed.
#ifndef TRACED_EXPORT_STAGE_H
#define TRACED_EXPORT_STAGE_H

#include "analysis/replay.h"
#include "export/export.h"

typedef struct {
  const Export *export;
  Scope scope;
  CallTree tree;
  Buffer mappings[OMIT_ON_OVERFLOW + 1];  // StackMapping, by Omission; computed on first use
} Stage;

// Fails if stage_fits is false, or if a time range is selected and some samples or allocations have
// no timestamps. Nothing has been written by then. `format` names the export in the error message.
bool stage_open(Stage *stage, const Export *export, const char *format);

// Whether the request can be answered with individual events. A comparison, an inverted tree and
// live bytes at one moment all need an aggregated call tree instead.
bool stage_fits(const AnalysisRequest *analysis);

// Returns the StackMappings, indexed by stack id, or NULL on failure.
const Buffer *stage_mappings(Stage *stage, Omission omission);

bool stage_replay_slices(Stage *stage, int64_t track, Omission omission, SpanVisitor visitor);
bool stage_replay_samples(Stage *stage, int64_t thread, int64_t metric, SpanVisitor visitor);

static inline Frame stage_frame(const Stage *stage, NodeId node) {
  return item_frame(&stage->tree.items, call_tree_node(&stage->tree, node).item);
}

// Whether to export slices: true unless a metric other than `duration` was requested.
bool stage_wants_slices(const Stage *stage);

// Returns the metric in which to export a thread's samples: the requested one, or else the most
// suitable one that the thread has. Its id is 0 if there is none.
Metric stage_thread_metric(const Stage *stage, int64_t thread);

void stage_free(Stage *stage);

#endif

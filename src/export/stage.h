// What the writers of events share: the selection's scope, and each stack's place after its
// filters, in a tree of frames. The owner calls stage_free, also after stage_open failed.
#ifndef TRACED_EXPORT_STAGE_H
#define TRACED_EXPORT_STAGE_H

#include "analysis/replay.h"
#include "export/export.h"

typedef struct {
  const Export *export;
  Scope scope;
  CallTree tree;
  Buffer mappings[OMIT_ON_OVERFLOW + 1];  // each is made when first needed
} Stage;

// Fails for what only a call tree can show, such as a comparison; and before anything is written,
// for a time range that the events cannot meet.
bool stage_open(Stage *stage, const Export *export, const char *format);

// Whether the events can meet the question as they stand.
bool stage_fits(const AnalysisRequest *analysis);

// A StackMapping for each stack. NULL on failure.
const Buffer *stage_mappings(Stage *stage, Omission omission);

bool stage_replay_slices(Stage *stage, int64_t track, Omission omission, SpanVisitor visitor);
bool stage_replay_samples(Stage *stage, int64_t thread, int64_t metric, SpanVisitor visitor);

static inline Frame stage_frame(const Stage *stage, NodeId node) {
  return item_frame(&stage->tree.items, call_tree_node(&stage->tree, node).item);
}

// Whether slices are wanted: no other metric was asked for.
bool stage_wants_slices(const Stage *stage);

// The metric to write a thread's samples in: the one asked for, else the likeliest that it has.
// Its id is 0 if there is none.
Metric stage_thread_metric(const Stage *stage, int64_t thread);

void stage_free(Stage *stage);

#endif

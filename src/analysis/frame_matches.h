// Matches each frame of a trace against a selection's frame filters, and finds its item. A zeroed
// FrameMatches is empty, and its owner calls frame_matches_free.
#ifndef TRACED_ANALYSIS_FRAME_MATCHES_H
#define TRACED_ANALYSIS_FRAME_MATCHES_H

#include "analysis/items.h"
#include "analysis/scope.h"

// PyTorch records spans that would count the same time twice, so the `duration` metric omits them.
// Which ones depends on the kind of track. The time of an omitted span inside another slice becomes
// that slice's self time. A category that is selected by name is never omitted.
typedef enum { OMIT_NOTHING, OMIT_ON_OWN_TRACK, OMIT_ON_OVERFLOW } Omission;

typedef struct {
  ItemId item;  // 0 if the frame is hidden, omitted or of another category
  bool has_line : 1;
  bool is_omitted : 1;
  bool is_of_other_category : 1;  // and not hidden
  bool ignores : 1;
  bool starts_showing : 1;
  bool prunes : 1;
} FrameMatch;

// All by frame id, minus 1.
typedef struct {
  Buffer frames;     // FrameMatch
  Buffer focus;      // an id array: a bit for each focus pattern that matches
  Buffer functions;  // an id array, filled only if recursion is collapsed
} FrameMatches;

// Adds the items of the frames that are shown to `items`.
bool frame_matches_find(FrameMatches *matches, const Scope *scope, Omission omission, Items *items,
                        Error *error);

void frame_matches_free(FrameMatches *matches);

#endif

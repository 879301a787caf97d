// A slice that ends after the slice in which it starts moves to an overflow lane of its track.
// Those lanes are nested in a second pass, so that the slices of each track get consecutive ids.
#include "builder/nesting.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "builder/lanes.h"
#include "builder/ties.h"

// A slice that may still get children.
typedef struct {
  int64_t id;
  int64_t ts;
  int64_t end;
  int64_t offset;
  uint32_t flags;
  uint32_t level;
} OpenSlice;

// A slice that went to another lane.
typedef struct {
  int64_t ts;
  int64_t end;
  TrackId track;
} MovedSlice;

struct Nester {
  BuildState *state;
  Flows *flows;
  SliceQueue *queue;
  Sorter *overflow;  // for the second pass

  // Of the current track.
  TrackId track;
  Buffer open;        // OpenSlice, innermost last
  int64_t latest_id;  // of the slice nested last, which may be an instant
  int64_t latest_ts;
  Lanes lanes;         // from lane 1 on
  Buffer moved;        // MovedSlice: each starts later and ends earlier than the one before
  Buffer flow_points;  // int64_t: the offsets of flow points that wait for the next slice
};

// `track` is 0 after the last one.
static bool change_track(Nester *nester, TrackId track, Error *error) {
  nester->track = track;
  nester->open.size = nester->moved.size = nester->flow_points.size = 0;
  nester->latest_id = 0;
  lanes_free(&nester->lanes);
  return slice_queue_switch_track(nester->queue, track, error);
}

// Returns whether `slice` starts inside `open`. At the exact end of `open`, only a zero-length
// slice can.
static inline bool starts_inside(const OpenSlice *open, const SliceRecord *slice) {
  if (slice->ts != open->end) return slice->ts < open->end;
  if (slice_record_dur(slice)) return false;
  if (open->flags & slice->flags & IS_PAIRED) return open->level < slice->level;
  return open->flags & IS_UNFINISHED ||
         (open->ts == open->end && !((open->flags | slice->flags) & IS_PAIRED));
}

// Defers a flow point to the second pass, where the slices of `track` get their ids.
static bool move_flow_point(Nester *nester, SliceRecord flow_point, TrackId track, Error *error) {
  flow_point.track = track;
  return sorter_add(nester->overflow, &flow_point, error);
}

static bool move_to_lane(Nester *nester, SliceRecord slice, int64_t end, Error *error) {
  uint32_t lane;
  if (!lanes_assign(&nester->lanes, slice.ts, end, true, &lane, error)) return false;
  MovedSlice moved = {slice.ts, end,
                      topology_lane(&nester->state->topology, nester->track, lane + 1, error)};
  while (nester->moved.size && BUFFER_LAST(MovedSlice, &nester->moved)->end <= end) {
    nester->moved.size -= sizeof moved;
  }
  if (!moved.track || !BUFFER_PUSH(&nester->moved, moved)) return FAIL_MEMORY(error);

  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &nester->flow_points); i++) {
    SliceRecord flow_point = {.ts = slice.ts,
                              .order = INT64_MIN,
                              .offset = BUFFER_ITEMS(int64_t, &nester->flow_points)[i],
                              .flags = BINDS_TO_NEXT};
    if (!move_flow_point(nester, flow_point, moved.track, error)) return false;
  }
  nester->flow_points.size = 0;
  slice.track = moved.track;
  return sorter_add(nester->overflow, &slice, error);
}

// A coarse clock gives several nested slices the same start and end. Tracers write a flow point
// right after its slice, so this picks the innermost of them that comes before `offset` in the
// input.
static const OpenSlice *break_tie_by_offset(const Nester *nester, const OpenSlice *innermost,
                                            int64_t offset) {
  const OpenSlice *outermost = BUFFER_ITEMS(OpenSlice, &nester->open);
  for (const OpenSlice *tied = innermost; tied->ts == innermost->ts && tied->end == innermost->end;
       tied--) {
    if (tied->offset < offset) return tied;
    if (tied == outermost) break;
  }
  return innermost;
}

// A launch's point has the start of its own slice, and follows that in the input. An empty call of
// the same microsecond may be nested in that slice.
static const OpenSlice *skip_empty_calls(const Nester *nester, const OpenSlice *innermost,
                                         const SliceRecord *flow_point) {
  const OpenSlice *outermost = BUFFER_ITEMS(OpenSlice, &nester->open);
  const OpenSlice *nearest = innermost;
  for (const OpenSlice *open = innermost; open > outermost && open->ts == open->end;) {
    open--;
    if (open->ts == flow_point->ts && open->offset < flow_point->offset &&
        (open->offset > nearest->offset || nearest->offset > flow_point->offset)) {
      nearest = open;
    }
  }
  return nearest;
}

// Binds a flow point to the enclosing slice that began last, on any lane.
static bool bind_to_enclosing(Nester *nester, const SliceRecord *flow_point, Error *error) {
  const OpenSlice *open;
  while ((open = BUFFER_LAST(OpenSlice, &nester->open)) && open->end < flow_point->ts) {
    nester->open.size -= sizeof *open;
  }
  const MovedSlice *moved;
  while ((moved = BUFFER_LAST(MovedSlice, &nester->moved)) && moved->end < flow_point->ts) {
    nester->moved.size -= sizeof *moved;
  }
  if (moved && (!open || moved->ts > open->ts)) {
    return move_flow_point(nester, *flow_point, moved->track, error);
  }
  if (open && flow_point->flags & IS_LAUNCH_POINT)
    open = skip_empty_calls(nester, open, flow_point);
  int64_t id = open ? break_tie_by_offset(nester, open, flow_point->offset)->id
               : nester->latest_ts == flow_point->ts ? nester->latest_id
                                                     : 0;
  return !id || flows_attach(nester->flows, flow_point->offset, id, error);
}

static bool attach_flows(Nester *nester, const SliceRecord *slice, Error *error) {
  int64_t id = nester->latest_id;
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &nester->flow_points); i++) {
    if (!flows_attach(nester->flows, BUFFER_ITEMS(int64_t, &nester->flow_points)[i], id, error)) {
      return false;
    }
  }
  nester->flow_points.size = 0;
  return !(slice->flags & CARRIES_FLOW) || flows_attach(nester->flows, slice->offset, id, error);
}

static bool nest_slice(Nester *nester, const SliceRecord *slice, Error *error) {
  const OpenSlice *parent;
  while ((parent = BUFFER_LAST(OpenSlice, &nester->open)) && !starts_inside(parent, slice)) {
    nester->open.size -= sizeof *parent;
  }
  int64_t dur = slice_record_dur(slice);
  int64_t end = slice->ts + dur;
  if (parent && end > parent->end) return move_to_lane(nester, *slice, end, error);

  uint32_t depth = (uint32_t)BUFFER_COUNT(OpenSlice, &nester->open);
  if (depth == MAX_STACK_FRAMES) {
    warnings_add(nester->state->warnings, WARNING_DEEP_STACK, slice->offset);
    return true;
  }
  NestedSlice nested = {slice->ts,
                        dur,
                        slice->offset,
                        slice->flags,
                        depth,
                        slice->frame,
                        .details = slice->details,
                        .end_details = slice->end_details};
  int64_t id = nester->latest_id = slice_queue_add(nester->queue, nested, error);
  if (!id) return false;
  nester->latest_ts = slice->ts;
  if (!(slice->flags & IS_INSTANT)) {
    if (!buffer_reserve(&nester->open, sizeof(OpenSlice))) return FAIL_MEMORY(error);
    // Built in place: copying a struct right after writing its members stalls store forwarding.
    OpenSlice *open = BUFFER_ITEMS(OpenSlice, &nester->open) + depth;
    *open = (OpenSlice){id, slice->ts, end, slice->offset, slice->flags, slice->level};
    nester->open.size += sizeof(OpenSlice);
  }
  return (!nester->flow_points.size && !(slice->flags & CARRIES_FLOW)) ||
         attach_flows(nester, slice, error);
}

// Reads `slices` through `ties`, unless that is NULL.
static bool nest_pass(Nester *nester, Sorter *slices, Ties *ties, Error *error) {
  for (const SliceRecord *slice;
       (slice = ties ? ties_next(ties, error) : build_next_record(nester->state, slices, error));) {
    if (slice->track != nester->track && !change_track(nester, (TrackId)slice->track, error)) {
      return false;
    }
    bool ok;
    if (slice->flags & BINDS_TO_ENCLOSING) {
      ok = bind_to_enclosing(nester, slice, error);
    } else if (slice->flags & BINDS_TO_NEXT) {
      ok = BUFFER_PUSH(&nester->flow_points, slice->offset) || FAIL_MEMORY(error);
    } else {
      ok = nest_slice(nester, slice, error);
    }
    if (!ok) return false;
  }
  return !error_occurred(error) && change_track(nester, 0, error);
}

Nester *nester_create(BuildState *state, Flows *flows, SliceQueue *queue, Error *error) {
  Nester *nester = allocate(sizeof *nester, error);
  if (nester) *nester = (Nester){.state = state, .flows = flows, .queue = queue};
  return nester;
}

bool nester_finish(Nester *nester, Sorter *slices, bool corrects_ties, Error *error) {
  nester->overflow =
      sorter_create(&nester->state->space, sizeof(SliceRecord), SLICE_RECORD_KEY_WORDS, error);
  Ties ties = {nester->state, .slices = slices};
  bool ok = nester->overflow && nest_pass(nester, slices, corrects_ties ? &ties : NULL, error);
  ties_free(&ties);
  // The lanes were chosen so that their slices nest: nothing overflows a second time.
  return ok && nest_pass(nester, nester->overflow, NULL, error);
}

void nester_destroy(Nester *nester) {
  if (!nester) return;
  sorter_destroy(nester->overflow);
  lanes_free(&nester->lanes);
  BUFFERS_FREE(&nester->open, &nester->moved, &nester->flow_points);
  free(nester);
}

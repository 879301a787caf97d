// A slice that outlasts the one it starts in moves to a further lane of its track. Those lanes are
// nested in a second pass, so that each track's slices get consecutive ids.
#include "builder/nesting.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "builder/lanes.h"

// A slice that may still get children.
typedef struct {
  int64_t id;
  int64_t ts;
  int64_t end;
  int64_t offset;
  uint32_t flags;
  uint32_t level;
} Open;

// A slice that went to another lane.
typedef struct {
  int64_t ts;
  int64_t end;
  TrackId track;
} Moved;

struct Nester {
  BuildState *state;
  Flows *flows;
  SliceQueue *queue;
  Sorter *overflow;  // for the second pass

  // Of the current track.
  TrackId track;
  Buffer open;        // Open, innermost last
  int64_t latest_id;  // of the slice placed last, which may be an instant
  int64_t latest_ts;
  Lanes lanes;         // from lane 1 on
  Buffer moved;        // Moved: each starts later and ends earlier than the one before
  Buffer flow_points;  // int64_t: the offsets of flow points that wait for the next slice
};

// 0 is for no further track.
static bool change_track(Nester *nester, TrackId track, Error *error) {
  nester->track = track;
  nester->open.size = nester->moved.size = nester->flow_points.size = 0;
  nester->latest_id = 0;
  lanes_free(&nester->lanes);
  return slice_queue_turn_to(nester->queue, track, error);
}

// Whether `slice` starts inside `open`. At the very end of `open`, only one of no length can.
static inline bool starts_inside(const Open *open, const SliceRecord *slice) {
  if (slice->ts != open->end) return slice->ts < open->end;
  if (slice_record_dur(slice)) return false;
  if (open->flags & slice->flags & IS_PAIRED) return open->level < slice->level;
  return open->flags & IS_UNFINISHED || (open->ts == open->end && !(open->flags & IS_PAIRED));
}

// Hands a flow point to the second pass, which knows the ids on `track`.
static bool move_flow_point(Nester *nester, SliceRecord flow_point, TrackId track, Error *error) {
  flow_point.track = track;
  return sorter_add(nester->overflow, &flow_point, error);
}

static bool move_to_lane(Nester *nester, SliceRecord slice, int64_t end, Error *error) {
  uint32_t lane;
  if (!lanes_assign(&nester->lanes, slice.ts, end, true, &lane, error)) return false;
  Moved moved = {slice.ts, end,
                 topology_lane(&nester->state->topology, nester->track, lane + 1, error)};
  while (nester->moved.size && BUFFER_LAST(Moved, &nester->moved)->end <= end) {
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

// A coarse clock gives several slices the same times. Writers put a flow point right after its own.
static const Open *twin_before(const Nester *nester, const Open *innermost, int64_t offset) {
  const Open *outermost = BUFFER_ITEMS(Open, &nester->open);
  for (const Open *twin = innermost; twin->ts == innermost->ts && twin->end == innermost->end;
       twin--) {
    if (twin->offset < offset) return twin;
    if (twin == outermost) break;
  }
  return innermost;
}

// A flow point belongs to the slice that began last among those around it, on any lane.
static bool seek_enclosing(Nester *nester, const SliceRecord *flow_point, Error *error) {
  const Open *open;
  while ((open = BUFFER_LAST(Open, &nester->open)) && open->end < flow_point->ts) {
    nester->open.size -= sizeof *open;
  }
  const Moved *moved;
  while ((moved = BUFFER_LAST(Moved, &nester->moved)) && moved->end < flow_point->ts) {
    nester->moved.size -= sizeof *moved;
  }
  if (moved && (!open || moved->ts > open->ts)) {
    return move_flow_point(nester, *flow_point, moved->track, error);
  }
  int64_t id = open ? twin_before(nester, open, flow_point->offset)->id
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

static bool place_slice(Nester *nester, const SliceRecord *slice, Error *error) {
  const Open *parent;
  while ((parent = BUFFER_LAST(Open, &nester->open)) && !starts_inside(parent, slice)) {
    nester->open.size -= sizeof *parent;
  }
  int64_t dur = slice_record_dur(slice);
  int64_t end = slice->ts + dur;
  if (parent && end > parent->end) return move_to_lane(nester, *slice, end, error);

  uint32_t depth = (uint32_t)BUFFER_COUNT(Open, &nester->open);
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
    if (!buffer_reserve(&nester->open, sizeof(Open))) return FAIL_MEMORY(error);
    // In place: copying a struct that was just put together stalls the processor.
    Open *open = BUFFER_ITEMS(Open, &nester->open) + depth;
    *open = (Open){id, slice->ts, end, slice->offset, slice->flags, slice->level};
    nester->open.size += sizeof(Open);
  }
  return (!nester->flow_points.size && !(slice->flags & CARRIES_FLOW)) ||
         attach_flows(nester, slice, error);
}

static bool nest_pass(Nester *nester, Sorter *slices, Error *error) {
  for (const SliceRecord *slice; (slice = build_next_record(nester->state, slices, error));) {
    if (slice->track != nester->track && !change_track(nester, (TrackId)slice->track, error)) {
      return false;
    }
    bool ok;
    if (slice->flags & BINDS_TO_ENCLOSING) {
      ok = seek_enclosing(nester, slice, error);
    } else if (slice->flags & BINDS_TO_NEXT) {
      ok = BUFFER_PUSH(&nester->flow_points, slice->offset) || FAIL_MEMORY(error);
    } else {
      ok = place_slice(nester, slice, error);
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

bool nester_finish(Nester *nester, Sorter *slices, Error *error) {
  nester->overflow =
      sorter_create(&nester->state->space, sizeof(SliceRecord), SLICE_RECORD_KEY_WORDS, error);
  // The lanes were chosen so that their slices nest: nothing overflows a second time.
  return nester->overflow && nest_pass(nester, slices, error) &&
         nest_pass(nester, nester->overflow, error);
}

void nester_destroy(Nester *nester) {
  if (!nester) return;
  sorter_destroy(nester->overflow);
  lanes_free(&nester->lanes);
  BUFFERS_FREE(&nester->open, &nester->moved, &nester->flow_points);
  free(nester);
}

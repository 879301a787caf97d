// A slice that outlasts the one it starts in moves to a further lane of its track. Those lanes are
// nested in a second pass, so that each track's slices get consecutive ids.
#include "ingest/nesting.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "ingest/lanes.h"
#include "ingest/slice_totals.h"

// A slice that may still get children.
typedef struct {
  int64_t id;
  int64_t ts;
  int64_t end;
  int64_t offset;
  StackId stack;
  uint32_t flags : 9;
  uint32_t level : 23;
} Open;

// A slice that went to another lane.
typedef struct {
  int64_t ts;
  int64_t end;
  TrackId track;
} Moved;

struct Nester {
  Draft *draft;
  Flows *flows;
  Allocations *allocations;
  Sorter *overflow;  // for the second pass
  SliceTotals totals;

  // Of the current track.
  TrackId track;
  Buffer open;        // Open, innermost last
  int64_t latest_id;  // of the slice written last, which may be an instant
  int64_t latest_ts;
  Lanes lanes;     // from lane 1 on
  Buffer moved;    // Moved: each starts later and ends earlier than the one before
  Buffer seekers;  // int64_t: the offsets of flow points that wait for the next slice
};

static bool end_track(Nester *nester, Error *error) {
  nester->open.size = nester->moved.size = nester->seekers.size = 0;
  nester->latest_id = 0;
  lanes_free(&nester->lanes);
  return slice_totals_write(&nester->totals, nester->draft, nester->track, error);
}

// Whether `slice` starts inside `open`. At the very end of `open`, only one of no length can.
static inline bool starts_inside(const Open *open, const SliceRecord *slice) {
  if (slice->flags & IS_CALL) return open->level < slice->level;
  if (slice->ts != open->end) return slice->ts < open->end;
  if (slice_record_dur(slice)) return false;
  if (open->flags & slice->flags & IS_PAIRED) return open->level < slice->level;
  return open->flags & IS_UNFINISHED || (open->ts == open->end && !(open->flags & IS_PAIRED));
}

// Hands a flow point to the second pass, which knows the ids on `track`.
static bool move_seeker(Nester *nester, SliceRecord seeker, TrackId track, Error *error) {
  seeker.track = track;
  return sorter_add(nester->overflow, &seeker, error);
}

static bool move_to_lane(Nester *nester, SliceRecord slice, int64_t end, Error *error) {
  uint32_t lane;
  if (!lanes_place(&nester->lanes, slice.ts, end, true, &lane, error)) return false;
  Moved moved = {slice.ts, end,
                 topology_lane(&nester->draft->topology, nester->track, lane + 1, error)};
  while (nester->moved.size && BUFFER_LAST(Moved, &nester->moved)->end <= end) {
    nester->moved.size -= sizeof moved;
  }
  if (!moved.track || !BUFFER_PUSH(&nester->moved, moved)) return FAIL_MEMORY(error);

  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &nester->seekers); i++) {
    SliceRecord seeker = {.ts = slice.ts,
                          .order = INT64_MIN,
                          .offset = BUFFER_ITEMS(int64_t, &nester->seekers)[i],
                          .flags = SEEKS_NEXT};
    if (!move_seeker(nester, seeker, moved.track, error)) return false;
  }
  nester->seekers.size = 0;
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
static bool seek_enclosing(Nester *nester, const SliceRecord *seeker, Error *error) {
  const Open *open;
  while ((open = BUFFER_LAST(Open, &nester->open)) && open->end < seeker->ts) {
    nester->open.size -= sizeof *open;
  }
  const Moved *moved;
  while ((moved = BUFFER_LAST(Moved, &nester->moved)) && moved->end < seeker->ts) {
    nester->moved.size -= sizeof *moved;
  }
  if (moved && (!open || moved->ts > open->ts)) {
    return move_seeker(nester, *seeker, moved->track, error);
  }
  int64_t id = open                              ? twin_before(nester, open, seeker->offset)->id
               : nester->latest_ts == seeker->ts ? nester->latest_id
                                                 : 0;
  return !id || flows_attach(nester->flows, seeker->offset, id, error);
}

static bool attach_passengers(Nester *nester, const SliceRecord *slice, StackId parent,
                              Error *error) {
  int64_t id = nester->latest_id;
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &nester->seekers); i++) {
    if (!flows_attach(nester->flows, BUFFER_ITEMS(int64_t, &nester->seekers)[i], id, error)) {
      return false;
    }
  }
  nester->seekers.size = 0;
  return (!(slice->flags & CARRIES_FLOW) ||
          flows_attach(nester->flows, slice->offset, id, error)) &&
         (!(slice->flags & CARRIES_ALLOCATION) ||
          allocations_attach(nester->allocations, slice->offset, parent, error));
}

// `stack` is 0 unless it is known already.
static bool place_slice(Nester *nester, const SliceRecord *slice, StackId stack, Error *error) {
  static const Open NO_PARENT = {.end = INT64_MAX};
  const Open *parent;
  while ((parent = BUFFER_LAST(Open, &nester->open)) && !starts_inside(parent, slice)) {
    nester->open.size -= sizeof *parent;
  }
  if (!parent) parent = &NO_PARENT;
  int64_t dur = slice_record_dur(slice);
  int64_t end = slice->ts + dur;
  bool is_call = slice->flags & IS_CALL;
  if (end > parent->end && !is_call) return move_to_lane(nester, *slice, end, error);

  Draft *draft = nester->draft;
  if (!stack) stack = dictionary_stack(&draft->dictionary, parent->stack, slice->frame, error);
  uint32_t depth = (uint32_t)BUFFER_COUNT(Open, &nester->open);
  const int64_t row[] = {[SLICE_TS] = slice->ts,
                         [SLICE_DUR] = dur,
                         [SLICE_STACK] = stack,
                         [SLICE_UNFINISHED] = (slice->flags & IS_UNFINISHED) != 0,
                         [SLICE_DETAILS] = is_call ? 0 : slice->details,
                         [SLICE_END_DETAILS] = is_call ? 0 : slice->end_details,
                         [SLICE_OUTER_PARENT] = parent->id,
                         [SLICE_DEPTH] = depth};
  int64_t id =
      stack ? trace_writer_add(draft->writer, EVENTS_SLICES, nester->track, row, error) : 0;
  if (!id) return false;
  Track *track = topology_track_at(&draft->topology, nester->track);
  if (depth > track->max_depth) track->max_depth = depth;

  StackId parent_stack = parent->stack;
  nester->latest_id = id;
  nester->latest_ts = slice->ts;
  if (!(slice->flags & IS_INSTANT)) {
    if (!buffer_reserve(&nester->open, sizeof(Open))) return FAIL_MEMORY(error);
    // In place: copying a struct that was just put together stalls the processor.
    BUFFER_ITEMS(Open, &nester->open)
    [depth] = (Open){id, slice->ts, end, slice->offset, stack, slice->flags, slice->level};
    nester->open.size += sizeof(Open);
  }
  if (!slice_totals_add(&nester->totals, stack, dur, error)) return false;
  return (!nester->seekers.size && !(slice->flags & (CARRIES_FLOW | CARRIES_ALLOCATION))) ||
         attach_passengers(nester, slice, parent_stack, error);
}

static inline bool turn_to_track(Nester *nester, const SliceRecord *slice, Error *error) {
  if (slice->track != nester->track && !end_track(nester, error)) return false;
  nester->track = (TrackId)slice->track;
  return true;
}

static bool nest_pass(Nester *nester, Sorter *slices, Error *error) {
  for (const SliceRecord *slice; (slice = draft_next(nester->draft, slices, error));) {
    if (!turn_to_track(nester, slice, error)) return false;
    bool ok;
    if (slice->flags & SEEKS_ENCLOSING) {
      ok = seek_enclosing(nester, slice, error);
    } else if (slice->flags & SEEKS_NEXT) {
      ok = BUFFER_PUSH(&nester->seekers, slice->offset) || FAIL_MEMORY(error);
    } else {
      ok = place_slice(nester, slice, 0, error);
    }
    if (!ok) return false;
  }
  return !error_occurred(error) && end_track(nester, error);
}

Nester *nester_create(Draft *draft, Flows *flows, Allocations *allocations, Error *error) {
  Nester *nester = allocate(sizeof *nester, error);
  if (nester) *nester = (Nester){.draft = draft, .flows = flows, .allocations = allocations};
  return nester;
}

bool nester_add_call(Nester *nester, const SliceRecord *call, StackId stack, Error *error) {
  return turn_to_track(nester, call, error) && place_slice(nester, call, stack, error);
}

bool nester_finish(Nester *nester, Sorter *slices, Error *error) {
  nester->overflow =
      sorter_create(&nester->draft->space, sizeof(SliceRecord), SLICE_RECORD_KEY_WORDS, error);
  // The lanes were chosen so that their slices nest: nothing overflows a second time.
  return nester->overflow && nest_pass(nester, slices, error) &&
         nest_pass(nester, nester->overflow, error);
}

void nester_destroy(Nester *nester) {
  if (!nester) return;
  sorter_destroy(nester->overflow);
  lanes_free(&nester->lanes);
  slice_totals_free(&nester->totals);
  BUFFERS_FREE(&nester->open, &nester->moved, &nester->seekers);
  free(nester);
}

#include "builder/boundaries.h"

#include "base/numbers.h"
#include "builder/async_scopes.h"
#include "builder/lanes.h"
#include "builder/pairing.h"

typedef struct {
  int64_t track;
  SliceBoundary boundary;
} ThreadBoundary;

// An operation is an outermost async slice and all slices inside it. It is sorted as a header
// followed by its slices.
typedef struct {
  int64_t track;
  int64_t ts;
  int64_t offset;
  int64_t is_slice;
  union {
    int64_t end;  // in the header
    SliceRecord slice;
  };
} OperationPart;

bool boundaries_open(Boundaries *boundaries, BuildState *state, Flows *flows, Error *error) {
  boundaries->state = state;
  boundaries->flows = flows;
  boundaries->min_scope = INT64_MAX;
  boundaries->of_threads = sorter_create(&state->space, sizeof(ThreadBoundary), 2, error);
  boundaries->of_operations = async_sorter_create(state, error);
  boundaries->operations = sorter_create(&state->space, sizeof(OperationPart), 4, error);
  return !error_occurred(error);
}

SliceBoundary *boundaries_add(Boundaries *boundaries, TrackId track, Error *error) {
  ThreadBoundary *record = sorter_add_blank(boundaries->of_threads, error);
  if (!record) return NULL;
  record->track = track;
  return &record->boundary;
}

bool boundaries_add_async(Boundaries *boundaries, ProcessId process, TrackId track, MatchId id,
                          const SliceBoundary *boundary, Error *error) {
  boundaries->min_scope = min_int64(boundaries->min_scope, id.scope);
  boundaries->max_scope = max_int64(boundaries->max_scope, id.scope);
  AsyncBoundary event = {id.key, id.scope, *boundary, process, id.scope, track};
  return sorter_add(boundaries->of_operations, &event, error);
}

static Pairing start_pairing(const Boundaries *boundaries,
                             bool (*emit)(void *, SliceRecord, Error *), void *context) {
  BuildState *state = boundaries->state;
  return (Pairing){.emit = emit,
                   .context = context,
                   .dictionary = &state->dictionary,
                   .warnings = state->warnings,
                   .flows = boundaries->flows,
                   .last_ts = state->last_ts};
}

typedef struct {
  Sorter *slices;
  int64_t track;
} TrackOutput;

static bool emit_on_track(void *context, SliceRecord slice, Error *error) {
  const TrackOutput *output = context;
  SliceRecord *record = sorter_add_blank(output->slices, error);
  if (!record) return false;
  *record = slice;
  record->track = output->track;
  return true;
}

static bool pair_threads(Boundaries *boundaries, Sorter *slices, Error *error) {
  TrackOutput output = {.slices = slices};
  Pairing pairing = start_pairing(boundaries, emit_on_track, &output);
  for (const ThreadBoundary *next;
       (next = build_next_record(boundaries->state, boundaries->of_threads, error));) {
    if (next->track != output.track && !pairing_flush(&pairing, error)) break;
    output.track = next->track;
    if (!pairing_add(&pairing, &next->boundary, error)) break;
  }
  bool ok = !error_occurred(error) && pairing_flush(&pairing, error);
  pairing_free(&pairing);
  return ok;
}

typedef struct {
  Sorter *parts;
  OperationPart header;  // its track is 0 between operations
} OperationOutput;

static bool emit_async_slice(void *context, SliceRecord slice, Error *error) {
  OperationOutput *output = context;
  // 1 is added so that an instant at the very end does not nest in the next operation of the lane.
  int64_t end = saturating_add(slice.ts + slice_record_dur(&slice), 1);
  output->header.end = max_int64(output->header.end, end);
  OperationPart part = output->header;
  part.is_slice = true;
  part.slice = slice;
  return sorter_add(output->parts, &part, error);
}

static bool end_operation(Pairing *pairing, OperationOutput *output, Error *error) {
  bool ok = !output->header.track ||
            (pairing_flush(pairing, error) && sorter_add(output->parts, &output->header, error));
  output->header.track = 0;
  return ok;
}

static bool resolve_scopes(Boundaries *boundaries, Error *error) {
  if (boundaries->min_scope >= boundaries->max_scope) return true;
  Sorter *added = boundaries->of_operations;
  Sorter *resolved = boundaries->of_operations = async_sorter_create(boundaries->state, error);
  bool ok = resolved && async_scopes_resolve(boundaries->state, added, resolved, error);
  sorter_destroy(added);
  return ok;
}

static bool pair_operations(Boundaries *boundaries, Error *error) {
  BuildState *state = boundaries->state;
  OperationOutput output = {.parts = boundaries->operations};
  Pairing pairing = start_pairing(boundaries, emit_async_slice, &output);
  MatchKey key = {0};
  int64_t scope = GLOBAL_SCOPE;
  int64_t ts = 0;
  for (const AsyncBoundary *next;
       (next = build_next_record(state, boundaries->of_operations, error));) {
    // Slices that follow each other without a gap on a stated track must stay in one lane.
    bool follows = next->track && next->track == output.header.track && next->boundary.ts == ts;
    bool same_operation = (follows || !pairing_is_idle(&pairing)) &&
                          match_key_equal(key, next->key) && scope == next->scope;
    if (!same_operation && !end_operation(&pairing, &output, error)) break;
    key = next->key;
    scope = next->scope;
    ts = next->boundary.ts;
    if (!same_operation && next->boundary.kind != BOUNDARY_END) {
      TrackId track = next->track ? next->track
                                  : topology_track(&state->topology, TRACK_ASYNC, next->process,
                                                   next->boundary.name, error);
      output.header =
          (OperationPart){track, next->boundary.ts, next->boundary.offset, .end = INT64_MIN};
    }
    if (error_occurred(error) || !pairing_add(&pairing, &next->boundary, error)) break;
  }
  bool ok = !error_occurred(error) && end_operation(&pairing, &output, error);
  pairing_free(&pairing);
  return ok;
}

static bool assign_operations_to_lanes(Boundaries *boundaries, Sorter *slices, Error *error) {
  Lanes lanes = {0};
  TrackOutput output = {.slices = slices};
  int64_t first_track = 0;
  for (const OperationPart *part;
       (part = build_next_record(boundaries->state, boundaries->operations, error));) {
    if (part->track != first_track) lanes_free(&lanes);
    first_track = part->track;
    uint32_t lane;
    if (part->is_slice) {
      emit_on_track(&output, part->slice, error);
    } else if (lanes_assign(&lanes, part->ts, part->end, false, &lane, error)) {
      output.track = topology_lane(&boundaries->state->topology, (TrackId)first_track, lane, error);
    }
    if (error_occurred(error)) break;
  }
  lanes_free(&lanes);
  return !error_occurred(error);
}

bool boundaries_make_slices(Boundaries *boundaries, Sorter *slices, Error *error) {
  return pair_threads(boundaries, slices, error) && resolve_scopes(boundaries, error) &&
         pair_operations(boundaries, error) &&
         assign_operations_to_lanes(boundaries, slices, error);
}

void boundaries_close(Boundaries *boundaries) {
  sorter_destroy(boundaries->of_threads);
  sorter_destroy(boundaries->of_operations);
  sorter_destroy(boundaries->operations);
}

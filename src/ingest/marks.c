#include "ingest/marks.h"

#include "base/numbers.h"
#include "ingest/lanes.h"
#include "ingest/pairing.h"

typedef struct {
  int64_t track;
  Mark mark;
} ThreadMark;

typedef struct {
  MatchKey key;
  Mark mark;
  int64_t process;
} AsyncMark;

// An operation is an outermost async slice with all inside it. Its header sorts before its slices.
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

bool marks_open(Marks *marks, Draft *draft, Error *error) {
  marks->draft = draft;
  marks->of_threads = sorter_create(&draft->space, sizeof(ThreadMark), 2, error);
  marks->of_operations = sorter_create(&draft->space, sizeof(AsyncMark), 3, error);
  marks->operations = sorter_create(&draft->space, sizeof(OperationPart), 4, error);
  return !error_occurred(error);
}

bool marks_add(Marks *marks, TrackId track, const Mark *mark, Error *error) {
  return sorter_add(marks->of_threads, &(ThreadMark){track, *mark}, error);
}

bool marks_add_async(Marks *marks, ProcessId process, MatchKey key, const Mark *mark,
                     Error *error) {
  return sorter_add(marks->of_operations, &(AsyncMark){key, *mark, process}, error);
}

static Pairing start_pairing(Draft *draft, bool (*emit)(void *, SliceRecord, Error *),
                             void *context) {
  return (Pairing){.emit = emit,
                   .context = context,
                   .dictionary = &draft->dictionary,
                   .warnings = draft->warnings,
                   .last_ts = draft->last_ts};
}

typedef struct {
  Sorter *slices;
  int64_t track;
} TrackOutput;

static bool emit_on_track(void *context, SliceRecord slice, Error *error) {
  const TrackOutput *output = context;
  slice.track = output->track;
  return sorter_add(output->slices, &slice, error);
}

static bool pair_threads(Marks *marks, Sorter *slices, Error *error) {
  TrackOutput output = {.slices = slices};
  Pairing pairing = start_pairing(marks->draft, emit_on_track, &output);
  for (const ThreadMark *next; (next = draft_next(marks->draft, marks->of_threads, error));) {
    if (next->track != output.track && !pairing_flush(&pairing, error)) break;
    output.track = next->track;
    if (!pairing_add(&pairing, &next->mark, error)) break;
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
  // One more, so that an instant at the very end does not fall into the lane's next operation.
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

static bool pair_operations(Marks *marks, Error *error) {
  Draft *draft = marks->draft;
  OperationOutput output = {.parts = marks->operations};
  Pairing pairing = start_pairing(draft, emit_async_slice, &output);
  MatchKey key = {0};
  for (const AsyncMark *next; (next = draft_next(draft, marks->of_operations, error));) {
    bool same_operation = !pairing_is_idle(&pairing) && !memcmp(&key, &next->key, sizeof key);
    if (!same_operation && !end_operation(&pairing, &output, error)) break;
    key = next->key;
    if (!same_operation && next->mark.kind != MARK_END) {
      TrackId track = topology_track(&draft->topology, TRACK_ASYNC, (ProcessId)next->process,
                                     next->mark.name, error);
      output.header = (OperationPart){track, next->mark.ts, next->mark.offset, .end = INT64_MIN};
    }
    if (error_occurred(error) || !pairing_add(&pairing, &next->mark, error)) break;
  }
  bool ok = !error_occurred(error) && end_operation(&pairing, &output, error);
  pairing_free(&pairing);
  return ok;
}

static bool place_operations(Marks *marks, Sorter *slices, Error *error) {
  Lanes lanes = {0};
  TrackOutput output = {.slices = slices};
  int64_t first_track = 0;
  for (const OperationPart *part; (part = draft_next(marks->draft, marks->operations, error));) {
    if (part->track != first_track) lanes_free(&lanes);
    first_track = part->track;
    uint32_t lane;
    if (part->is_slice) {
      emit_on_track(&output, part->slice, error);
    } else if (lanes_place(&lanes, part->ts, part->end, false, &lane, error)) {
      output.track = topology_lane(&marks->draft->topology, (TrackId)first_track, lane, error);
    }
    if (error_occurred(error)) break;
  }
  lanes_free(&lanes);
  return !error_occurred(error);
}

bool marks_make_slices(Marks *marks, Sorter *slices, Error *error) {
  return pair_threads(marks, slices, error) && pair_operations(marks, error) &&
         place_operations(marks, slices, error);
}

void marks_close(Marks *marks) {
  sorter_destroy(marks->of_threads);
  sorter_destroy(marks->of_operations);
  sorter_destroy(marks->operations);
}

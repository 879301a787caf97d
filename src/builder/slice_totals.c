#include "builder/slice_totals.h"

typedef struct {
  int64_t count;
  int64_t dur;
} Total;

bool slice_totals_add(SliceTotals *totals, const BuildState *state, const EventBatch *slices,
                      Error *error) {
  size_t stack_count = pair_table_count(&state->dictionary.stacks);
  if (!buffer_zero_extend(&totals->totals, (stack_count + 1) * sizeof(Total)))
    return FAIL_MEMORY(error);
  Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  for (size_t row = 0, count = slices->count; row < count; row++) {
    StackId stack = (StackId)slices->columns[SLICE_STACK][row];
    Total *total = sums + stack;
    total->dur = saturating_add(total->dur, slices->columns[SLICE_DUR][row]);
    if (!total->count++) BUFFER_PUSH(&totals->counted, stack);
  }
  return buffer_check(&totals->counted, error);
}

bool slice_totals_write(SliceTotals *totals, BuildState *state, TrackId track, Error *error) {
  if (!buffer_zero_extend(&totals->children,
                          BUFFER_COUNT(Total, &totals->totals) * sizeof(int64_t))) {
    return FAIL_MEMORY(error);
  }
  Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  int64_t *children = BUFFER_ITEMS(int64_t, &totals->children);
  const StackId *stacks = BUFFER_ITEMS(StackId, &totals->counted);
  size_t count = BUFFER_COUNT(StackId, &totals->counted);
  totals->counted.size = 0;
  for (size_t i = 0; i < count; i++) {
    StackId parent = dictionary_parent_of(&state->dictionary, stacks[i]);
    children[parent] = saturating_add(children[parent], sums[stacks[i]].dur);
  }
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    Total sum = sums[stacks[i]];
    topology_track_at(&state->topology, track)->event_count += sum.count;
    StoredRow row =
        STORED_ROW(slice_totals, .track_id = id_value(track), .stack_id = id_value(stacks[i]),
                   .count = integer_value(sum.count), .dur = integer_value(sum.dur),
                   .self_dur = integer_value(saturating_subtract(sum.dur, children[stacks[i]])));
    ok = trace_writer_insert(state->writer, row, error);
    sums[stacks[i]] = (Total){0};
    children[stacks[i]] = 0;
  }
  return ok;
}

void slice_totals_free(SliceTotals *totals) {
  BUFFERS_FREE(&totals->totals, &totals->children, &totals->counted);
}

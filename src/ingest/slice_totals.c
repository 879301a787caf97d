#include "ingest/slice_totals.h"

typedef struct {
  int64_t count;
  int64_t dur;
} Total;

bool slice_totals_flush(SliceTotals *totals, Error *error) {
  size_t count = totals->waiting;
  totals->waiting = 0;
  StackId highest = 0;
  for (size_t i = 0; i < count; i++)
    highest = totals->stacks[i] > highest ? totals->stacks[i] : highest;
  if (!buffer_zero_extend(&totals->totals, (highest + (size_t)1) * sizeof(Total)))
    return FAIL_MEMORY(error);
  for (size_t i = 0; i < count; i++) {
    Total *total = BUFFER_ITEMS(Total, &totals->totals) + totals->stacks[i];
    total->dur = saturating_add(total->dur, totals->durs[i]);
    if (!total->count++) BUFFER_PUSH(&totals->counted, totals->stacks[i]);
  }
  return buffer_check(&totals->counted, error);
}

bool slice_totals_write(SliceTotals *totals, Draft *draft, TrackId track, Error *error) {
  if (!slice_totals_flush(totals, error) ||
      !buffer_zero_extend(&totals->children,
                          BUFFER_COUNT(Total, &totals->totals) * sizeof(int64_t))) {
    return FAIL_MEMORY(error);
  }
  Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  int64_t *children = BUFFER_ITEMS(int64_t, &totals->children);
  const StackId *stacks = BUFFER_ITEMS(StackId, &totals->counted);
  size_t count = BUFFER_COUNT(StackId, &totals->counted);
  totals->counted.size = 0;
  for (size_t i = 0; i < count; i++) {
    StackId parent = dictionary_parent_of(&draft->dictionary, stacks[i]);
    children[parent] = saturating_add(children[parent], sums[stacks[i]].dur);
  }
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    Total sum = sums[stacks[i]];
    topology_track_at(&draft->topology, track)->event_count += sum.count;
    ok = trace_writer_insert(
        draft->writer, "slice_totals",
        VALUES(id_value(track), id_value(stacks[i]), integer_value(sum.count),
               integer_value(sum.dur),
               integer_value(saturating_subtract(sum.dur, children[stacks[i]]))),
        error);
    sums[stacks[i]] = (Total){0};
    children[stacks[i]] = 0;
  }
  return ok;
}

void slice_totals_free(SliceTotals *totals) {
  BUFFERS_FREE(&totals->totals, &totals->children, &totals->counted);
}

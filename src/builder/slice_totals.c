#include "builder/slice_totals.h"

// A row of a checkpoint takes about the space of a slice, so checkpoints add about 1% to a file.
enum { MIN_SLICES_PER_CHECKPOINT_ROW = 80, MIN_SLICES_PER_CHECKPOINT = 8 * BLOCK_ROWS };

// The durations of children are added up for a part of the stacks at a time, to save memory.
enum { MAX_PASSES = 8, MIN_STACKS_PER_PASS = 1 << 14 };

enum { ROWS_AT_ONCE = 256 };

// Packed, since there may be tens of millions.
typedef struct __attribute__((packed)) {
  int64_t dur;
  uint64_t count : 39;  // if `is_pending`, the index of the PendingRow instead
  uint64_t is_pending : 1;
} Total;

typedef struct {
  int64_t count;
  int64_t children_dur;
} PendingRow;

static inline size_t used_count(const UsedStacks *used) {
  return used->consecutive + BUFFER_COUNT(StackId, &used->others);
}

static inline StackId used_stack(const UsedStacks *used, size_t index) {
  return index < used->consecutive
             ? used->first + (StackId)index
             : BUFFER_ITEMS(StackId, &used->others)[index - used->consecutive];
}

static inline void add_used(UsedStacks *used, StackId stack) {
  if (!used->consecutive) used->first = stack;
  if (!used->others.size && stack == used->first + used->consecutive) {
    used->consecutive++;
  } else {
    BUFFER_PUSH(&used->others, stack);
  }
}

// Writing one looks at every stack, used or not.
static bool is_checkpoint_due(const SliceTotals *totals) {
  size_t slices = (size_t)(totals->slice_count - totals->last_checkpoint);
  return totals->slice_count % BLOCK_ROWS == 0 && slices >= MIN_SLICES_PER_CHECKPOINT &&
         slices >= used_count(&totals->used) * MIN_SLICES_PER_CHECKPOINT_ROW &&
         slices >= BUFFER_COUNT(Total, &totals->totals);
}

// The rows are in the order of their stacks, which compresses best.
static bool write_checkpoint(SliceTotals *totals, TraceWriter *writer, TrackId track,
                             Error *error) {
  totals->last_checkpoint = totals->slice_count;
  StoredRow checkpoint = STORED_ROW(_checkpoints, .track_id = id_value(track),
                                    .slice_count = integer_value(totals->slice_count),
                                    .row_count = integer_value((int64_t)used_count(&totals->used)));
  bool ok = trace_writer_insert(writer, checkpoint, error);
  for (size_t stack = 1; ok && stack < BUFFER_COUNT(Total, &totals->totals); stack++) {
    const Total *total = BUFFER_ITEMS(Total, &totals->totals) + stack;
    if (!total->count) continue;
    StoredRow row =
        STORED_ROW(_checkpoint_totals, .stack_id = id_value((int64_t)stack),
                   .count = integer_value((int64_t)total->count), .dur = integer_value(total->dur));
    ok = trace_writer_insert(writer, row, error);
  }
  return ok;
}

bool slice_totals_add(SliceTotals *totals, const BuildState *state, TrackId track,
                      const EventBatch *slices, Error *error) {
  if (!slices->count) return true;
  if (is_checkpoint_due(totals) && !write_checkpoint(totals, state->writer, track, error))
    return false;
  size_t stack_count = pair_table_count(&state->dictionary.stacks);
  if (!buffer_zero_extend(&totals->totals, (stack_count + 1) * sizeof(Total)))
    return FAIL_MEMORY(error);
  Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  for (size_t row = 0, count = slices->count; row < count; row++) {
    StackId stack = (StackId)slices->columns[SLICE_STACK][row];
    Total *total = sums + stack;
    total->dur = saturating_add(total->dur, slices->columns[SLICE_DUR][row]);
    if (!total->count++) add_used(&totals->used, stack);
  }
  totals->slice_count += (int64_t)slices->count;
  return buffer_check(&totals->used.others, error);
}

// Makes the `count` used stacks from the index `first` on pending, and adds up their children. A
// child is first used after its parent.
static void fill_pending(SliceTotals *totals, const Dictionary *dictionary, size_t first,
                         size_t count) {
  const UsedStacks used = totals->used;
  Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  PendingRow *pending = BUFFER_ITEMS(PendingRow, &totals->pending);
  StackId highest = 0;  // spares most children a cache miss on their parent's total
  for (size_t i = 0; i < count; i++) {
    StackId stack = used_stack(&used, first + i);
    if (stack > highest) highest = stack;
    Total *total = sums + stack;
    pending[i] = (PendingRow){.count = (int64_t)total->count};
    *total = (Total){total->dur, i, true};
  }
  for (size_t i = first, end = used_count(&used); i < end; i++) {
    StackId stack = used_stack(&used, i);
    StackId parent = dictionary_parent_of(dictionary, stack);
    if (parent > highest || !sums[parent].is_pending) continue;
    PendingRow *row = pending + sums[parent].count;
    row->children_dur = saturating_add(row->children_dur, sums[stack].dur);
  }
}

// Writes and clears the totals of up to ROWS_AT_ONCE pending stacks.
static bool write_rows(SliceTotals *totals, TraceWriter *writer, TrackId track, size_t first,
                       size_t count, Error *error) {
  int64_t tracks[ROWS_AT_ONCE];
  int64_t stacks[ROWS_AT_ONCE];
  int64_t counts[ROWS_AT_ONCE];
  int64_t durs[ROWS_AT_ONCE];
  int64_t self_durs[ROWS_AT_ONCE];
  for (size_t i = 0; i < count; i++) {
    tracks[i] = track;
    stacks[i] = used_stack(&totals->used, first + i);
    Total *total = BUFFER_ITEMS(Total, &totals->totals) + stacks[i];
    PendingRow row = BUFFER_ITEMS(PendingRow, &totals->pending)[total->count];
    counts[i] = row.count;
    durs[i] = total->dur;
    self_durs[i] = saturating_subtract(total->dur, row.children_dur);
    *total = (Total){0};
  }
  const int64_t *columns[] = {tracks, stacks, counts, durs, self_durs};
  return trace_writer_insert_integers(writer, TABLE_slice_totals, columns, count, error);
}

bool slice_totals_write(SliceTotals *totals, BuildState *state, TrackId track, Error *error) {
  size_t count = used_count(&totals->used);
  if (!count) return true;
  topology_track_at(&state->topology, track)->event_count += totals->slice_count;
  size_t per_pass = min_size(count, max_size(count / MAX_PASSES + 1, MIN_STACKS_PER_PASS));
  bool ok =
      buffer_zero_extend(&totals->pending, per_pass * sizeof(PendingRow)) || FAIL_MEMORY(error);
  for (size_t first = 0; ok && first < count; first += per_pass) {
    size_t end = min_size(first + per_pass, count);
    fill_pending(totals, &state->dictionary, first, end - first);
    for (size_t at = first; ok && at < end; at += ROWS_AT_ONCE) {
      ok = write_rows(totals, state->writer, track, at, min_size(end - at, ROWS_AT_ONCE), error);
    }
  }
  totals->used.consecutive = totals->used.others.size = 0;
  totals->slice_count = totals->last_checkpoint = 0;
  return ok;
}

void slice_totals_free(SliceTotals *totals) {
  BUFFERS_FREE(&totals->totals, &totals->used.others, &totals->pending);
}

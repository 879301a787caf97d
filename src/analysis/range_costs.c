// Starts from the totals between two checkpoints of each track, and corrects them with the blocks
// that are inside the range but not between the checkpoints, or the reverse.
#include "analysis/range_costs.h"

#include "analysis/block_sums.h"
#include "analysis/checkpoints.h"

// With less to add than this, an array of sums by stack is not worth its memory.
enum { MIN_TERMS_PER_STACK = 2 };

typedef struct {
  const Scope *scope;
  CostQueue *costs;
  Buffer pairs;       // CheckpointPair, by track; empty if no totals can be used
  Buffer whole[2];    // BlockInfo: the blocks to add, and those to subtract
  Buffer partial[2];  // BlockInfo: those partly in the range, outside and between the checkpoints
  size_t term_count;  // how many slices and stored totals there are to add or subtract
  Buffer parents;     // uint32_t, by stack; much smaller than the stack table
  Buffer sums;        // SliceSum, by stack; if empty, each term goes straight to `costs`

  // For read_column.
  Buffer blob;
  Buffer columns[SLICE_STACK + 1];
} RangeCosts;

static CheckpointPair pair_of(const RangeCosts *range, int64_t track) {
  return (uint64_t)track < BUFFER_COUNT(CheckpointPair, &range->pairs)
             ? BUFFER_ITEMS(CheckpointPair, &range->pairs)[track]
             : (CheckpointPair){0};
}

static bool is_wholly_selected(const Selection *selection, const BlockInfo *info) {
  return info->first_key >= selection->start && info->latest_end < selection->end;
}

static bool plan_track(RangeCosts *range, int64_t track, Error *error) {
  const Selection *selection = range->scope->selection;
  CheckpointPair pair = pair_of(range, track);
  range->term_count += pair.from.row_count + pair.to.row_count;
  BlockRange blocks = block_index_owner(&range->scope->trace->indexes[EVENTS_SLICES], track);
  for (const BlockInfo *info = blocks.at; info < blocks.end; info++) {
    int64_t position = info->first_id - blocks.at->first_id;
    bool is_between = position >= pair.from.slice_count && position < pair.to.slice_count;
    bool is_inside = is_wholly_selected(selection, info);
    bool is_partial = !is_inside && block_may_be_selected(selection, info);
    if (!is_partial && is_inside == is_between) continue;
    Buffer *list = is_partial ? &range->partial[is_between] : &range->whole[is_between];
    if (!BUFFER_PUSH(list, *info)) return FAIL_MEMORY(error);
    range->term_count += info->count;
  }
  return true;
}

// If sums of durations may overflow, no checkpoint is used, since a saturated total cannot be
// subtracted from. The terms then always go through `sums`, which saturate as stored totals do.
static bool plan(RangeCosts *range, bool of_overflow, Error *error) {
  const Scope *scope = range->scope;
  bool fits = block_index_sums_fit(&scope->trace->indexes[EVENTS_SLICES]);
  if (fits && !choose_checkpoints(scope, of_overflow, &range->pairs, error)) return false;
  for (int64_t track = 1; (size_t)track < BUFFER_COUNT(ScopeEntry, &scope->tracks); track++) {
    if (includes_call_stack(scope, track, of_overflow) && !plan_track(range, track, error))
      return false;
  }
  size_t stacks = stack_count(&scope->trace->stacks);
  return (fits && range->term_count < MIN_TERMS_PER_STACK * stacks) ||
         buffer_zero_extend(&range->sums, (stacks + 1) * sizeof(SliceSum)) || FAIL_MEMORY(error);
}

static bool load_parents(RangeCosts *range, Error *error) {
  Trace *trace = range->scope->trace;
  bool ok =
      buffer_zero_extend(&range->parents, (stack_count(&trace->stacks) + 1) * sizeof(uint32_t)) ||
      FAIL_MEMORY(error);
  PackedPage page = packed_page(trace->packed, TABLE_stacks);
  while (ok && packed_page_next(&page)) {
    const int64_t *stored = packed_integers(&page, COLUMN_OF(stacks, parent_id), error);
    uint32_t *parents = BUFFER_ITEMS(uint32_t, &range->parents) + page.first_row + 1;
    ok = stored != NULL;
    for (size_t row = 0; ok && row < page.count; row++) parents[row] = (uint32_t)stored[row];
  }
  packed_page_free(&page);
  return ok;
}

// A stack's self time is the duration of its slices minus that of their children.
static inline bool charge_sum(RangeCosts *range, int64_t stack, SliceSum sum, Error *error) {
  if (!sum.dur && !sum.count) return true;
  uint32_t parent = BUFFER_ITEMS(uint32_t, &range->parents)[stack];
  return cost_queue_add(range->costs, stack, sum.dur, sum.count, error) &&
         (!parent || cost_queue_add(range->costs, parent, wrapping_subtract(0, sum.dur), 0, error));
}

static inline bool add_term(RangeCosts *range, int64_t stack, SliceSum term, bool subtracts,
                            Error *error) {
  if (!stack_table_has(&range->scope->trace->stacks, stack)) {
    return FAIL_DAMAGED(error, "a slice names a stack that is missing");
  }
  if (subtracts) term = slice_sum_negated(term);
  if (!range->sums.size) return charge_sum(range, stack, term, error);
  slice_sum_add(BUFFER_ITEMS(SliceSum, &range->sums) + stack, term);
  return true;
}

static bool add_checkpoint(RangeCosts *range, PackedPage *page, Checkpoint checkpoint,
                           bool subtracts, Error *error) {
  size_t end = checkpoint.first_row + checkpoint.row_count;
  for (size_t row = checkpoint.first_row; row < end && packed_page_seek(page, row);) {
    const int64_t *stacks = packed_integers(page, COLUMN_OF(_checkpoint_totals, stack_id), error);
    const int64_t *counts = packed_integers(page, COLUMN_OF(_checkpoint_totals, count), error);
    const int64_t *durs = packed_integers(page, COLUMN_OF(_checkpoint_totals, dur), error);
    if (!stacks || !counts || !durs) return false;
    for (size_t at = row - page->first_row; at < page->count && row < end; at++, row++) {
      if (!add_term(range, stacks[at], (SliceSum){durs[at], counts[at]}, subtracts, error))
        return false;
    }
  }
  return progress_update(range->scope->progress, 0, error);
}

// Adds the slice_totals of the tracks whose later checkpoint is their end.
static bool add_track_ends(RangeCosts *range, Error *error) {
  PackedPage page = packed_page(range->scope->trace->packed, TABLE_slice_totals);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    const int64_t *tracks = packed_integers(&page, COLUMN_OF(slice_totals, track_id), error);
    const int64_t *stacks = packed_integers(&page, COLUMN_OF(slice_totals, stack_id), error);
    const int64_t *counts = packed_integers(&page, COLUMN_OF(slice_totals, count), error);
    const int64_t *durs = packed_integers(&page, COLUMN_OF(slice_totals, dur), error);
    ok = tracks && stacks && counts && durs && progress_update(range->scope->progress, 0, error);
    for (size_t row = 0; ok && row < page.count; row++) {
      ok = !pair_of(range, tracks[row]).to.is_track_end ||
           add_term(range, stacks[row], (SliceSum){durs[row], counts[row]}, false, error);
    }
  }
  packed_page_free(&page);
  return ok;
}

static bool add_checkpoints(RangeCosts *range, Error *error) {
  PackedPage page = packed_page(range->scope->trace->packed, TABLE__checkpoint_totals);
  bool uses_track_ends = false;
  bool ok = true;
  for (size_t track = 0; ok && track < BUFFER_COUNT(CheckpointPair, &range->pairs); track++) {
    CheckpointPair pair = pair_of(range, (int64_t)track);
    if (!pair.to.slice_count) continue;
    uses_track_ends |= pair.to.is_track_end;
    ok = add_checkpoint(range, &page, pair.from, true, error) &&
         (pair.to.is_track_end || add_checkpoint(range, &page, pair.to, false, error));
  }
  packed_page_free(&page);
  return ok && (!uses_track_ends || add_track_ends(range, error));
}

// Like block_column, but does not load the stack table or check ids.
static const int64_t *read_column(RangeCosts *range, const BlockInfo *info, int column,
                                  Error *error) {
  Buffer *values = &range->columns[column];
  BlockReader *reader = range->scope->trace->blocks;
  bool ok =
      block_read_packed(reader, info, column, &range->blob, error) &&
      block_unpack(block_reader_codec(reader), info, buffer_text(&range->blob), values, error);
  return ok ? BUFFER_ITEMS(int64_t, values) : NULL;
}

// Adds the part of each slice that is inside the range or, with `subtracts`, subtracts the part
// that is outside.
static bool add_clipped_block(RangeCosts *range, const BlockInfo *info, bool subtracts,
                              Error *error) {
  const Scope *scope = range->scope;
  const int64_t *starts = read_column(range, info, SLICE_TS, error);
  const int64_t *durs = read_column(range, info, SLICE_DUR, error);
  const int64_t *stacks = read_column(range, info, SLICE_STACK, error);
  bool ok = starts && durs && stacks;
  for (size_t row = 0; ok && row < info->count; row++) {
    int64_t ts = starts[row];
    int64_t end = saturating_add(ts, durs[row]);
    SliceSum part = {0};
    if (clip_slice(scope->selection, &ts, &end)) part = (SliceSum){saturating_subtract(end, ts), 1};
    if (subtracts) part = (SliceSum){wrapping_subtract(durs[row], part.dur), 1 - part.count};
    ok = add_term(range, stacks[row], part, subtracts, error);
  }
  return ok && progress_update(scope->progress, 0, error);
}

static bool add_clipped_blocks(RangeCosts *range, const Buffer *blocks, bool subtracts,
                               Error *error) {
  bool ok = true;
  for (size_t i = 0; ok && i < BUFFER_COUNT(BlockInfo, blocks); i++) {
    ok = add_clipped_block(range, BUFFER_ITEMS(BlockInfo, blocks) + i, subtracts, error);
  }
  return ok;
}

static bool add_blocks(RangeCosts *range, bool subtracts, Error *error) {
  const Scope *scope = range->scope;
  const Buffer *whole = &range->whole[subtracts];
  if (!add_clipped_blocks(range, &range->partial[subtracts], subtracts, error)) return false;
  return range->sums.size ? sum_blocks(scope->trace, whole, subtracts,
                                       BUFFER_ITEMS(SliceSum, &range->sums), scope->progress, error)
                          : add_clipped_blocks(range, whole, subtracts, error);
}

bool add_range_costs(const Scope *scope, bool of_overflow, CostQueue *costs, Error *error) {
  RangeCosts range = {scope, .costs = costs};
  bool ok = plan(&range, of_overflow, error) && load_parents(&range, error) &&
            add_checkpoints(&range, error) && add_blocks(&range, false, error) &&
            add_blocks(&range, true, error);
  for (size_t stack = 1; ok && stack < BUFFER_COUNT(SliceSum, &range.sums); stack++) {
    ok = charge_sum(&range, (int64_t)stack, BUFFER_ITEMS(SliceSum, &range.sums)[stack], error);
  }
  BUFFERS_FREE(&range.pairs, &range.whole[0], &range.whole[1], &range.partial[0], &range.partial[1],
               &range.parents, &range.sums, &range.blob);
  for (size_t i = 0; i < COUNT_OF(range.columns); i++) buffer_free(&range.columns[i]);
  return ok;
}

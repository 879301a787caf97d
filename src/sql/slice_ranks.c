#include "sql/slice_ranks.h"

#include <stdlib.h>

#include "base/numbers.h"

static int compare_names(const void *left, const void *right, void *strings) {
  return text_compare(interner_key(strings, *(const uint32_t *)left),
                      interner_key(strings, *(const uint32_t *)right));
}

bool rank_stacks_by_name(Trace *trace, Buffer *ranks, Error *error) {
  StackTable *table = &trace->stacks;
  if (!stack_table_load(table, trace->db, error)) return false;
  uint32_t count = interner_count(&table->strings);
  Buffer memory = {0};
  bool ok = buffer_zero_extend(&memory, (2 * (size_t)count + 1) * sizeof(uint32_t)) &&
            buffer_zero_extend(ranks, (stack_count(table) + 1) * sizeof(uint32_t));
  if (ok) {
    uint32_t *order = BUFFER_ITEMS(uint32_t, &memory);
    uint32_t *of_string = order + count;
    ASSUME(order && ranks->data);
    for (uint32_t i = 0; i < count; i++) order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_names, &table->strings);
    for (uint32_t i = 0; i < count; i++) of_string[order[i]] = i + 1;
    for (size_t id = 1; id <= stack_count(table); id++) {
      BUFFER_ITEMS(uint32_t, ranks)[id] = of_string[stack_entry(table, (int64_t)id)->name];
    }
  }
  buffer_free(&memory);
  return ok || FAIL_MEMORY(error);
}

bool read_lengths(Block *block, SliceOrder order, Lengths *lengths, Error *error) {
  *lengths = (Lengths){block_column(block, SLICE_DUR, error), .first_id = block->info->first_id};
  if (order == BY_FINISHED_LENGTH)
    lengths->unfinished = block_column(block, SLICE_UNFINISHED, error);
  return !error_occurred(error);
}

static int compare_places(const void *left, const void *right) {
  Place a = *(const Place *)left;
  Place b = *(const Place *)right;
  return place_is_after(a, b) - place_is_after(b, a);
}

// The longest slices so far.
typedef struct {
  size_t count;  // that are wanted
  Buffer places;
  Place last;  // nothing after it can be among them
} Contest;

static void drop_losers(Contest *contest) {
  size_t count = BUFFER_COUNT(Place, &contest->places);
  if (!count || count < contest->count) return;
  qsort(contest->places.data, count, sizeof(Place), compare_places);
  contest->places.size = contest->count * sizeof(Place);
  contest->last = BUFFER_ITEMS(Place, &contest->places)[contest->count - 1];
}

static bool enter_block(Contest *contest, const EventScan *scan, const SliceChoice *choice,
                        Error *error) {
  Lengths lengths;
  if (!read_lengths(scan->block, choice->order, &lengths, error)) return false;
  for (size_t row = scan->row; (row = sieve_next(choice->sieve, scan, row, error)) < scan->end_row;
       row++) {
    Place place = place_by_length(&lengths, row);
    if (place_is_after(place, contest->last)) continue;
    if (!BUFFER_PUSH(&contest->places, place)) return FAIL_MEMORY(error);
    if (BUFFER_COUNT(Place, &contest->places) == 2 * contest->count) drop_losers(contest);
  }
  return !error_occurred(error);
}

// Fills `places` with each block's best, in order.
static bool rank_blocks(const BlockIndex *index, Buffer *places, Error *error) {
  for (BlockRange rest = block_index_all(index); rest.at < rest.end; rest.at++) {
    Place place = best_place_by_length(rest.at);
    if (!BUFFER_PUSH(places, place)) return FAIL_MEMORY(error);
  }
  if (places->size) qsort(places->data, BUFFER_COUNT(Place, places), sizeof(Place), compare_places);
  return true;
}

Place place_of_longest(SqlSession *session, const SliceChoice *choice, size_t count) {
  Error *error = &session->fault;
  const BlockIndex *index = &session->trace->indexes[EVENTS_SLICES];
  Contest contest = {count, .last = LAST_PLACE};
  EventScan scan = {0};
  Buffer blocks = {0};
  bool ok = rank_blocks(index, &blocks, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(Place, &blocks); i++) {
    Place best = BUFFER_ITEMS(Place, &blocks)[i];
    if (place_is_after(best, contest.last)) break;
    const BlockInfo *info = blocks_from_id(block_index_all(index), best.id).at;
    EventFilter filter = choice->filter;
    filter.id = (Bounds){max_int64(filter.id.low, best.id),
                         min_int64(filter.id.high, best.id + (int64_t)info->count - 1)};
    ok = event_scan_start(&scan, session->trace, EVENTS_SLICES, filter, error) &&
         (!scan.block || enter_block(&contest, &scan, choice, error)) &&
         progress_update(&session->progress, 0, error);
  }
  drop_losers(&contest);
  event_scan_stop(&scan);
  BUFFERS_FREE(&blocks, &contest.places);
  return contest.last;
}

#include <ctype.h>

#include "analysis/timeline/timeline.h"
#include "store/tracefile/event_scan.h"

// The key by which matches are ordered.
typedef struct {
  int64_t ts;
  int64_t id;
} SliceKey;

typedef struct {
  Trace *trace;
  SliceSearch search;
  Buffer stacks;  // bool, by stack id: whether its name matches
  Buffer tracks;  // bool, by track id: whether it has a match
  SliceKey from;
  SliceKey best;
  bool has_best;
} Searcher;

static bool contains(Text name, Text part) {
  for (size_t start = 0; start + part.size <= name.size; start++) {
    size_t i = 0;
    while (i < part.size &&
           tolower((unsigned char)name.data[start + i]) == tolower((unsigned char)part.data[i]))
      i++;
    if (i == part.size) return true;
  }
  return false;
}

static bool is_set(const Buffer *flags, int64_t id) {
  return (uint64_t)id < flags->size && BUFFER_ITEMS(bool, flags)[id];
}

static bool find_matching_stacks(Searcher *searcher, Error *error) {
  const StackTable *table = &searcher->trace->stacks;
  Buffer names = {0};
  bool matches = false;  // entry 0 stands for no name and no stack
  BUFFER_PUSH(&names, matches);
  BUFFER_PUSH(&searcher->stacks, matches);
  for (uint32_t id = 1; id <= frame_count(table); id++) {
    Text name = frame_name(table, id);
    matches = name.data && contains(name, searcher->search.text);
    BUFFER_PUSH(&names, matches);
  }
  for (size_t id = 1; id <= stack_count(table); id++) {
    matches = is_set(&names, stack_entry(table, (int64_t)id)->frame);
    BUFFER_PUSH(&searcher->stacks, matches);
  }
  bool ok = buffer_check(&names, error) && buffer_check(&searcher->stacks, error);
  buffer_free(&names);
  return ok;
}

static bool find_matching_tracks(Searcher *searcher, int64_t *count, Error *error) {
  Trace *trace = searcher->trace;
  sqlite3_stmt *rows =
      db_prepare(trace->db, "SELECT track_id, stack_id, count FROM slice_totals", NO_VALUES, error);
  while (db_step(rows, error)) {
    int64_t track = sqlite3_column_int64(rows, 0);
    if (!is_set(&searcher->stacks, sqlite3_column_int64(rows, 1)) || track < 1 ||
        track > trace->track_count || !buffer_zero_extend(&searcher->tracks, (size_t)track + 1)) {
      continue;
    }
    BUFFER_ITEMS(bool, &searcher->tracks)[track] = true;
    *count = saturating_add(*count, sqlite3_column_int64(rows, 2));
  }
  sqlite3_finalize(rows);
  return buffer_check(&searcher->tracks, error) && !error_occurred(error);
}

static bool comes_before(const Searcher *searcher, SliceKey a, SliceKey b) {
  if (a.ts != b.ts) return (a.ts < b.ts) != searcher->search.backwards;
  return a.id != b.id && (a.id < b.id) != searcher->search.backwards;
}

static bool is_better(const Searcher *searcher, SliceKey key) {
  return !searcher->has_best || comes_before(searcher, key, searcher->best);
}

static bool search_block(Searcher *searcher, const BlockInfo *info, Error *error) {
  SliceKey first = {info->first_key, info->first_id};
  SliceKey last = {info->last_key, info->first_id + (int64_t)info->count - 1};
  bool backwards = searcher->search.backwards;
  if (!is_set(&searcher->tracks, info->owner) || !is_better(searcher, backwards ? last : first) ||
      !comes_before(searcher, searcher->from, backwards ? first : last)) {
    return true;
  }
  Block *block = block_acquire(searcher->trace->blocks, EVENTS_SLICES, info, error);
  const int64_t *stacks = block ? block_column(block, SLICE_STACK, error) : NULL;
  for (size_t row = 0; stacks && row < info->count; row++) {
    if (!is_set(&searcher->stacks, stacks[row])) continue;
    const int64_t *starts = block_column(block, SLICE_TS, error);
    if (!starts) break;
    SliceKey key = {starts[row], info->first_id + (int64_t)row};
    if (comes_before(searcher, searcher->from, key) && is_better(searcher, key)) {
      searcher->best = key;
      searcher->has_best = true;
    }
  }
  block_release(block);
  return !error_occurred(error) && progress_update(searcher->search.progress, 0, error);
}

// Blocks are visited in the direction of the search, so that after a track's first match its other
// blocks need not be read.
static bool search_from(Searcher *searcher, SliceKey from, Error *error) {
  BlockRange blocks = block_index_all(&searcher->trace->indexes[EVENTS_SLICES]);
  searcher->from = from;
  while (blocks.at < blocks.end) {
    if (!search_block(searcher, searcher->search.backwards ? --blocks.end : blocks.at++, error))
      return false;
  }
  return true;
}

static bool read_slice(Trace *trace, int64_t id, VisibleSlice *slice, Error *error) {
  EventScan scan = {0};
  if (event_scan_find(&scan, trace, EVENTS_SLICES, id, error) && scan.block) {
    *slice = (VisibleSlice){.id = id,
                            .stack = event_column(&scan, SLICE_STACK, error),
                            .track = scan.block->info->owner,
                            .ts = event_column(&scan, SLICE_TS, error),
                            .dur = event_column(&scan, SLICE_DUR, error),
                            .count = 1,
                            .unfinished = event_column(&scan, SLICE_UNFINISHED, error)};
  } else {
    error_set(error, ERROR_NOT_FOUND, "the trace has no slice %lld", (long long)id);
  }
  event_scan_stop(&scan);
  return !error_occurred(error);
}

bool timeline_search(Trace *trace, SliceSearch search, int64_t *count, VisibleSlice *found,
                     Error *error) {
  Searcher searcher = {trace, .search = search};
  SliceKey edge = search.backwards ? (SliceKey){INT64_MAX, INT64_MAX} : (SliceKey){INT64_MIN, 0};
  VisibleSlice from = {0};
  *count = 0;
  *found = (VisibleSlice){0};
  bool ok = stack_table_load(&trace->stacks, error) && find_matching_stacks(&searcher, error) &&
            find_matching_tracks(&searcher, count, error) &&
            (!search.from_id || (read_slice(trace, search.from_id, &from, error) &&
                                 search_from(&searcher, (SliceKey){from.ts, from.id}, error))) &&
            (searcher.has_best || search_from(&searcher, edge, error)) &&
            (!searcher.has_best || read_slice(trace, searcher.best.id, found, error));
  BUFFERS_FREE(&searcher.stacks, &searcher.tracks);
  return ok;
}

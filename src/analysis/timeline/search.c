// A search narrows down from names to stacks, tracks and blocks. It reads each table a page at a
// time and keeps a flag for each row, so it loads no stack but that of its result.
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
  int64_t count;
  Buffer needle;  // the text, in lower case
  Buffer frames;  // bool, by frame id: whether its name matches
  Buffer stacks;  // bool, by stack id: whether its name matches
  Buffer tracks;  // bool, by track id: whether it has a match
  SliceKey from;
  SliceKey best;
  bool has_best;

  // Scratch memory.
  Buffer bytes;
  Buffer stack_ids;
} Searcher;

static bool set_to_lower_case(Buffer *out, Text text, Error *error) {
  out->size = 0;
  if (!buffer_add(out, text)) return FAIL_MEMORY(error);
  for (char *at = out->data, *end = at + text.size; at < end; at++) {
    *at = (char)(*at >= 'A' && *at <= 'Z' ? *at + ('a' - 'A') : *at);
  }
  return true;
}

static bool is_set(const Buffer *flags, int64_t id) {
  return (uint64_t)id < flags->size && BUFFER_ITEMS(bool, flags)[id];
}

static bool set_flag(Buffer *flags, size_t id, Error *error) {
  if (!buffer_zero_extend(flags, id + 1)) return FAIL_MEMORY(error);
  return BUFFER_ITEMS(bool, flags)[id] = true;
}

static bool match_frames(Searcher *searcher, PackedPage *page, Error *error) {
  const PackedColumn *names = packed_column(page, COLUMN_OF(frames, name), error);
  bool ok = names && set_to_lower_case(&searcher->bytes, buffer_text(&names->texts), error);
  for (size_t row = 0; ok && row < page->count; row++) {
    if (names->types[row] == VALUE_TEXT &&
        text_find(text_at(&searcher->bytes, names->numbers[row]), buffer_text(&searcher->needle))) {
      ok = set_flag(&searcher->frames, page->first_row + row + 1, error);
    }
  }
  return ok;
}

static bool match_stacks(Searcher *searcher, PackedPage *page, Error *error) {
  const int64_t *frames = packed_integers(page, COLUMN_OF(stacks, frame_id), error);
  bool ok = frames != NULL;
  for (size_t row = 0; ok && row < page->count; row++) {
    if (!is_set(&searcher->frames, frames[row])) continue;
    ok = set_flag(&searcher->stacks, page->first_row + row + 1, error);
  }
  return ok;
}

static bool match_tracks(Searcher *searcher, PackedPage *page, Error *error) {
  const int64_t *stacks = packed_integers(page, COLUMN_OF(slice_totals, stack_id), error);
  for (size_t row = 0; stacks && row < page->count; row++) {
    if (!is_set(&searcher->stacks, stacks[row])) continue;
    const int64_t *tracks = packed_integers(page, COLUMN_OF(slice_totals, track_id), error);
    const int64_t *counts = packed_integers(page, COLUMN_OF(slice_totals, count), error);
    if (!tracks || !counts) return false;
    if (tracks[row] < 1 || tracks[row] > searcher->trace->track_count) continue;
    if (!set_flag(&searcher->tracks, (size_t)tracks[row], error)) return false;
    searcher->count = saturating_add(searcher->count, counts[row]);
  }
  return stacks != NULL;
}

static bool match_table(Searcher *searcher, StoredTableId table,
                        bool (*match)(Searcher *, PackedPage *, Error *), Error *error) {
  PackedPage page = packed_page(searcher->trace->packed, table);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    ok = match(searcher, &page, error) && progress_update(searcher->search.progress, 0, error);
  }
  packed_page_free(&page);
  return ok;
}

static bool find_matching_tracks(Searcher *searcher, Error *error) {
  return set_to_lower_case(&searcher->needle, searcher->search.text, error) &&
         match_table(searcher, TABLE_frames, match_frames, error) &&
         (!searcher->frames.size || match_table(searcher, TABLE_stacks, match_stacks, error)) &&
         (!searcher->stacks.size || match_table(searcher, TABLE_slice_totals, match_tracks, error));
}

static bool comes_before(const Searcher *searcher, SliceKey a, SliceKey b) {
  if (a.ts != b.ts) return (a.ts < b.ts) != searcher->search.backwards;
  return a.id != b.id && (a.id < b.id) != searcher->search.backwards;
}

static bool is_better(const Searcher *searcher, SliceKey key) {
  return !searcher->has_best || comes_before(searcher, key, searcher->best);
}

// Unlike block_column, this does not load the stacks.
static const int64_t *read_stack_ids(Searcher *searcher, const BlockInfo *info, Error *error) {
  BlockReader *blocks = searcher->trace->blocks;
  bool ok = block_read_packed(blocks, info, SLICE_STACK, &searcher->bytes, error) &&
            block_unpack(block_reader_codec(blocks), info, buffer_text(&searcher->bytes),
                         &searcher->stack_ids, error);
  return ok ? BUFFER_ITEMS(int64_t, &searcher->stack_ids) : NULL;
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
  const int64_t *stacks = block ? read_stack_ids(searcher, info, error) : NULL;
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
  *found = (VisibleSlice){0};
  bool ok = find_matching_tracks(&searcher, error) &&
            (!search.from_id || (read_slice(trace, search.from_id, &from, error) &&
                                 search_from(&searcher, (SliceKey){from.ts, from.id}, error))) &&
            (searcher.has_best || search_from(&searcher, edge, error)) &&
            (!searcher.has_best || read_slice(trace, searcher.best.id, found, error));
  *count = searcher.count;
  BUFFERS_FREE(&searcher.needle, &searcher.frames, &searcher.stacks, &searcher.tracks,
               &searcher.bytes, &searcher.stack_ids);
  return ok;
}

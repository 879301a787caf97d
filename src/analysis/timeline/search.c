// A search narrows down from names to stacks, tracks and slices. It reads each table a page at a
// time and keeps a bit for each row, so it loads no stacks.
#include "analysis/timeline/search.h"

#include "analysis/timeline/args_search.h"

typedef struct {
  Trace *trace;
  TimelineSearch search;
  SearchMatches *matches;
  Pattern *pattern;  // for a search in any case
  Buffer needle;     // for a search that ignores ASCII case: the text, in lower case
  ArgsSearch args;

  // Bit sets of the ids that have a matching name or category.
  Buffer frames;
  Buffer stacks;
  Buffer tracks;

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

static bool text_matches(Searcher *searcher, Text text, Error *error) {
  if (searcher->pattern) return pattern_matches(searcher->pattern, text, error);
  if (!searcher->needle.size) return text_equal(text, searcher->search.text);
  return set_to_lower_case(&searcher->bytes, text, error) &&
         text_find(buffer_text(&searcher->bytes), buffer_text(&searcher->needle));
}

static bool match_frame_column(Searcher *searcher, PackedPage *page, int number, Error *error) {
  const PackedColumn *column = packed_column(page, number, error);
  for (size_t row = 0; column && row < page->count; row++) {
    bool is_text = column->types[row] == VALUE_TEXT;
    Text text = is_text ? text_at(&column->texts, column->numbers[row]) : NO_TEXT;
    if (!text_matches(searcher, text, error)) continue;
    if (!bit_set_add(&searcher->frames, page->first_row + row + 1, error)) break;
  }
  return !error_occurred(error);
}

static bool match_frames(Searcher *searcher, PackedPage *page, Error *error) {
  SearchKind kind = searcher->search.kind;
  bool in_names = kind != SEARCH_CATEGORIES;
  bool in_categories = kind == SEARCH_ALL || kind == SEARCH_CATEGORIES;
  return (!in_names || match_frame_column(searcher, page, COLUMN_OF(frames, name), error)) &&
         (!in_categories || match_frame_column(searcher, page, COLUMN_OF(frames, category), error));
}

static bool match_stacks(Searcher *searcher, PackedPage *page, Error *error) {
  const int64_t *frames = packed_integers(page, COLUMN_OF(stacks, frame_id), error);
  bool ok = frames != NULL;
  for (size_t row = 0; ok && row < page->count; row++) {
    if (!bit_set_has(&searcher->frames, frames[row])) continue;
    ok = bit_set_add(&searcher->stacks, page->first_row + row + 1, error);
  }
  return ok;
}

static bool match_tracks(Searcher *searcher, PackedPage *page, Error *error) {
  const int64_t *stacks = packed_integers(page, COLUMN_OF(slice_totals, stack_id), error);
  for (size_t row = 0; stacks && row < page->count; row++) {
    if (!bit_set_has(&searcher->stacks, stacks[row])) continue;
    const int64_t *tracks = packed_integers(page, COLUMN_OF(slice_totals, track_id), error);
    if (!tracks) return false;
    if (tracks[row] < 1 || tracks[row] > searcher->trace->track_count) continue;
    if (!bit_set_add(&searcher->tracks, (size_t)tracks[row], error)) return false;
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

static bool find_stacks(Searcher *searcher, Error *error) {
  TimelineSearch search = searcher->search;
  if (search.kind == SEARCH_ARGS) return true;
  if (search.kind < SEARCH_ARGS) searcher->pattern = caseless_pattern(search.text, false, error);
  if (search.kind == SEARCH_SLICE_NAMES) set_to_lower_case(&searcher->needle, search.text, error);
  return !error_occurred(error) && match_table(searcher, TABLE_frames, match_frames, error) &&
         (!searcher->frames.size || match_table(searcher, TABLE_stacks, match_stacks, error));
}

static bool match_by_stack(Searcher *searcher, const BlockInfo *info, Error *error) {
  // Unlike block_column, this does not load the stacks.
  BlockReader *blocks = searcher->trace->blocks;
  bool ok = block_read_packed(blocks, info, SLICE_STACK, &searcher->bytes, error) &&
            block_unpack(block_reader_codec(blocks), info, buffer_text(&searcher->bytes),
                         &searcher->stack_ids, error);
  for (size_t row = 0; ok && row < info->count; row++) {
    if (!bit_set_has(&searcher->stacks, BUFFER_ITEMS(int64_t, &searcher->stack_ids)[row])) continue;
    ok = bit_set_add(&searcher->matches->slices, (size_t)info->first_id + row, error);
  }
  return ok;
}

static bool match_by_args(Searcher *searcher, const BlockInfo *info, Error *error) {
  Block *block = block_acquire(searcher->trace->blocks, EVENTS_SLICES, info, error);
  const int64_t *begins = block ? block_column(block, SLICE_DETAILS, error) : NULL;
  const int64_t *ends = begins ? block_column(block, SLICE_END_DETAILS, error) : NULL;
  const Buffer *records = &searcher->args.records;
  for (size_t row = 0; ends && row < info->count && !error_occurred(error); row++) {
    bool matches = bit_set_has(records, begins[row]) || bit_set_has(records, ends[row]);
    if (matches && begins[row] && ends[row]) {
      EventScan slice = {searcher->trace, EVENTS_SLICES, .block = block, .row = row};
      matches = args_search_matches_slice(&searcher->args, &slice, error);
    }
    if (matches) bit_set_add(&searcher->matches->slices, (size_t)info->first_id + row, error);
  }
  block_release(block);
  return !error_occurred(error);
}

static bool find_slices(Searcher *searcher, Error *error) {
  TimelineSearch search = searcher->search;
  BlockRange blocks = block_index_all(&searcher->trace->indexes[EVENTS_SLICES]);
  if (search.kind == SEARCH_SAME_FRAMES || blocks.at == blocks.end) return true;
  bool ok =
      !searcher->stacks.size || match_table(searcher, TABLE_slice_totals, match_tracks, error);
  if (ok && (search.kind == SEARCH_ALL || search.kind == SEARCH_ARGS)) {
    ok = args_search_run(&searcher->args, searcher->trace, search.text, search.progress, error);
  }
  for (const BlockInfo *info = blocks.at; ok && info < blocks.end; info++) {
    ok = (!bit_set_has(&searcher->tracks, info->owner) || match_by_stack(searcher, info, error)) &&
         (!searcher->args.records.size || match_by_args(searcher, info, error)) &&
         progress_update(search.progress, 0, error);
  }
  return ok;
}

static bool is_same_search(const SearchMatches *matches, TimelineSearch search) {
  Text key = buffer_text(&matches->key);
  return key.size && key.data[0] == (char)search.kind &&
         text_equal(text_after(key, 1), search.text);
}

const SearchMatches *timeline_search(Trace *trace, TimelineSearch search, Error *error) {
  // Selecting a match ranks it among those of its name, which must not displace the search.
  SearchMatches *matches = &trace->searches[search.kind >= SEARCH_SAME_SLICES];
  if (is_same_search(matches, search)) return matches;
  search_matches_free(matches);
  Searcher searcher = {trace, search, .matches = matches};
  bool ok = find_stacks(&searcher, error) && find_slices(&searcher, error);
  if (search.kind != SEARCH_SLICE_NAMES && search.kind != SEARCH_SAME_SLICES) {
    matches->sampled_stacks = searcher.stacks;
    searcher.stacks = (Buffer){0};
  }
  buffer_add_char(&matches->key, (char)search.kind);
  buffer_add(&matches->key, search.text);
  ok = ok && buffer_check(&matches->key, error);
  if (!ok) search_matches_free(matches);
  pattern_destroy(searcher.pattern);
  args_search_free(&searcher.args);
  BUFFERS_FREE(&searcher.needle, &searcher.frames, &searcher.stacks, &searcher.tracks,
               &searcher.bytes, &searcher.stack_ids);
  return ok ? matches : NULL;
}

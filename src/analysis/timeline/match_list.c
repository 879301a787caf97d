#include "analysis/timeline/match_list.h"

#include <stdlib.h>

// Bins are of one width while the longest match is at most this many times the shortest.
enum { MAX_LINEAR_RATIO = 20, MAX_LINEAR_BINS = 40 };

// How many blocks of samples are turned into frames at once.
enum { BLOCKS_IN_WINDOW = 4 };

typedef struct Lister {
  MatchList *list;
  Trace *trace;
  const SearchMatches *matches;
  MatchListOptions options;
  bool (*visit)(struct Lister *, const SearchMatch *);  // returns false if memory runs out
  Bounds all_dur;                                       // also of the matches outside `options.dur`
  bool is_page_full;  // then its first `options.limit` matches are in order
  Buffer frames;      // VisibleSlice
} Lister;

static int compare_numbers(int64_t a, int64_t b) { return (a > b) - (a < b); }

static inline int compare(const MatchListOptions *options, const SearchMatch *a,
                          const SearchMatch *b) {
  int order = options->by_duration ? compare_numbers(a->dur, b->dur) : 0;
  if (!order) order = compare_numbers(a->ts, b->ts);
  if (!order) order = compare_numbers(a->id, b->id);
  if (!order) order = compare_numbers(a->thread, b->thread);
  if (!order) order = compare_numbers(a->stack, b->stack);
  return options->is_descending ? -order : order;
}

static int compare_in_page(const void *a, const void *b, void *options) {
  return compare(options, a, b);
}

static void trim_page(Lister *lister) {
  Buffer *page = &lister->list->page;
  if (!page->size) return;
  qsort_r(page->data, BUFFER_COUNT(SearchMatch, page), sizeof(SearchMatch), compare_in_page,
          &lister->options);
  page->size = min_size(page->size, lister->options.limit * sizeof(SearchMatch));
}

// The page gathers twice its limit, and then drops the later half.
static bool add_to_page(Lister *lister, const SearchMatch *match) {
  Buffer *page = &lister->list->page;
  size_t limit = lister->options.limit;
  if (!limit ||
      (lister->is_page_full &&
       compare(&lister->options, match, BUFFER_ITEMS(SearchMatch, page) + limit - 1) > 0)) {
    return true;
  }
  if (!BUFFER_PUSH(page, *match)) return false;
  if (BUFFER_COUNT(SearchMatch, page) == 2 * limit) {
    trim_page(lister);
    lister->is_page_full = true;
  }
  return true;
}

static void widen(Bounds *bounds, int64_t value) {
  *bounds = (Bounds){min_int64(bounds->low, value), max_int64(bounds->high, value)};
}

static bool add_to_list(Lister *lister, const SearchMatch *match) {
  MatchList *list = lister->list;
  const MatchListOptions *options = &lister->options;
  widen(&lister->all_dur, match->dur);
  if (match->dur < options->dur.low || match->dur > options->dur.high) return true;
  bool is_first_after = list->count == list->before_anchor + list->has_anchor;
  if (!list->count || compare(options, match, &list->first) < 0) list->first = *match;
  if (!list->count || compare(options, match, &list->last) > 0) list->last = *match;
  list->count++;
  list->total_dur = saturating_add(list->total_dur, match->dur);
  widen(&list->dur, match->dur);

  int side = options->anchor ? compare(options, match, options->anchor) : 1;
  list->longer_than_anchor += options->anchor && match->dur > options->anchor->dur;
  list->has_anchor |= !side;
  if (side < 0 && (!list->before_anchor++ || compare(options, match, &list->previous) > 0)) {
    list->previous = *match;
  }
  if (side > 0 && (is_first_after || compare(options, match, &list->next) < 0)) list->next = *match;
  return side <= 0 || add_to_page(lister, match);
}

static bool add_to_histogram(Lister *lister, const SearchMatch *match) {
  DurationBin *bin = BUFFER_ITEMS(DurationBin, &lister->list->histogram);
  for (size_t left = BUFFER_COUNT(DurationBin, &lister->list->histogram); left > 1;) {
    bin += bin[left / 2].dur.low <= match->dur ? left / 2 : 0;
    left -= left / 2;
  }
  bin->count++;
  return true;
}

static bool visit_block(Lister *lister, const BlockInfo *info, Error *error) {
  const Buffer *slices = &lister->matches->slices;
  size_t row = 0;
  while (row < info->count && !bit_set_has(slices, info->first_id + (int64_t)row)) row++;
  if (row == info->count) return true;
  Block *block = block_acquire(lister->trace->blocks, EVENTS_SLICES, info, error);
  const int64_t *starts = block ? block_column(block, SLICE_TS, error) : NULL;
  const int64_t *durations = starts ? block_column(block, SLICE_DUR, error) : NULL;
  bool ok = durations != NULL;
  for (; ok && row < info->count; row++) {
    SearchMatch match = {starts[row], durations[row], .id = info->first_id + (int64_t)row};
    ok = !bit_set_has(slices, match.id) || lister->visit(lister, &match) || FAIL_MEMORY(error);
  }
  block_release(block);
  return ok && progress_update(lister->options.progress, 0, error);
}

// Visits the frames that start in a window. At a nanosecond to the pixel, none are joined.
static bool visit_window(Lister *lister, int64_t thread, int64_t start, int64_t end, Error *error) {
  if (start >= end) return true;
  TimeWindow window = {start, end, saturating_subtract(end, start)};
  lister->frames.size = 0;
  bool ok = timeline_samples(lister->trace, thread, window, &lister->frames, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(VisibleSlice, &lister->frames); i++) {
    const VisibleSlice *frame = BUFFER_ITEMS(VisibleSlice, &lister->frames) + i;
    if (frame->ts < start || !bit_set_has(&lister->matches->sampled_stacks, frame->stack)) continue;
    SearchMatch match = {frame->ts, frame->dur, .thread = thread, .stack = frame->stack};
    ok = lister->visit(lister, &match) || FAIL_MEMORY(error);
  }
  return ok && progress_update(lister->options.progress, 0, error);
}

static bool visit_thread(Lister *lister, BlockRange blocks, Error *error) {
  int64_t thread = blocks.at->owner;
  int64_t start = lister->trace->start_ts;
  for (; blocks.end - blocks.at > BLOCKS_IN_WINDOW; blocks.at += BLOCKS_IN_WINDOW) {
    int64_t end = max_int64(blocks.at[BLOCKS_IN_WINDOW].first_key, start);
    if (!visit_window(lister, thread, start, end, error)) return false;
    start = end;
  }
  return visit_window(lister, thread, start, saturating_add(blocks.end[-1].last_key, 1), error);
}

static bool visit_matches(Lister *lister, Error *error) {
  BlockRange blocks = block_index_all(&lister->trace->indexes[EVENTS_SLICES]);
  // In the list's own direction, few matches enter the page only to leave it again.
  while (lister->matches->slices.size && blocks.at < blocks.end) {
    const BlockInfo *info = lister->options.is_descending ? --blocks.end : blocks.at++;
    if (!visit_block(lister, info, error)) return false;
  }
  if (!lister->matches->sampled_stacks.size) return true;
  const Buffer *threads = &lister->trace->indexes[EVENTS_SAMPLES].owners;
  for (size_t i = 0; i < BUFFER_COUNT(BlockRange, threads); i++) {
    if (!visit_thread(lister, BUFFER_ITEMS(BlockRange, threads)[i], error)) return false;
  }
  return true;
}

// The first of 1, 2, 5, 10, 20 ... above `value`, or INT64_MAX.
static int64_t round_number_above(int64_t value) {
  static const int64_t FACTORS[] = {1, 2, 5};
  for (int64_t power = 1;; power = saturating_multiply(power, 10)) {
    for (size_t i = 0; i < COUNT_OF(FACTORS); i++) {
      int64_t number = saturating_multiply(power, FACTORS[i]);
      if (number > value || number == INT64_MAX) return number;
    }
  }
}

static bool make_bins(Buffer *bins, Bounds dur, Error *error) {
  if (dur.low < 0) return FAIL_DAMAGED(error, "a slice has a negative duration");
  bool is_linear = dur.high / MAX_LINEAR_RATIO <= dur.low;
  int64_t width = round_number_above((dur.high - dur.low) / MAX_LINEAR_BINS);
  for (int64_t low = is_linear ? dur.low - dur.low % width : 0;;) {
    int64_t end = is_linear ? saturating_add(low, width) : round_number_above(low);
    DurationBin bin = {.dur = {low, end == INT64_MAX ? end : end - 1}};
    if (bin.dur.high >= dur.low && !BUFFER_PUSH(bins, bin)) return FAIL_MEMORY(error);
    if (bin.dur.high >= dur.high) return true;
    low = end;
  }
}

bool match_list_build(MatchList *list, Trace *trace, const SearchMatches *matches,
                      MatchListOptions options, Error *error) {
  list->dur = (Bounds){INT64_MAX, INT64_MIN};
  Lister lister = {list, trace, matches, options, add_to_list, .all_dur = list->dur};
  bool ok = visit_matches(&lister, error);
  trim_page(&lister);
  if (ok && options.has_histogram && lister.all_dur.low <= lister.all_dur.high) {
    lister.visit = add_to_histogram;
    ok = make_bins(&list->histogram, lister.all_dur, error) && visit_matches(&lister, error);
  }
  buffer_free(&lister.frames);
  return ok;
}

void match_list_free(MatchList *list) { BUFFERS_FREE(&list->page, &list->histogram); }

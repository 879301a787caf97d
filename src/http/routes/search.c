// The route that searches the timeline. docs/http.md describes its reply.
#include "analysis/timeline/match_list.h"
#include "base/json_writer.h"
#include "http/routes/routes.h"

enum { MAX_PAGE_SIZE = 10000 };

// Where the reply's `slice` lies, from the slice or frame that the request names.
typedef enum { STEP_AFTER, STEP_BEFORE, STEP_NONE } SearchStep;

// Leaves `index` alone if the parameter is absent. `choices` ends with NULL.
static bool read_choice(const Request *request, const char *name, const char *const *choices,
                        size_t *index, Error *error) {
  const char *value = request_parameter(request, name);
  if (!value) return true;
  for (*index = 0; choices[*index]; ++*index) {
    if (!strcmp(value, choices[*index])) return true;
  }
  return FAIL(error, ERROR_USAGE, "%s cannot be '%.100s'", name, value);
}

// Adds what a SearchMatch leaves out, and loads its stack.
static bool describe(Trace *trace, SearchMatch match, VisibleSlice *slice, Error *error) {
  *slice = (VisibleSlice){
      .stack = match.stack, .track = match.thread, .ts = match.ts, .dur = match.dur, .count = 1};
  if (!match.id) {
    return stack_table_has(&trace->stacks, match.stack)
               ? stack_table_get(&trace->stacks, match.stack, error) != NULL
               : FAIL(error, ERROR_NOT_FOUND, "the trace has no stack %lld",
                      (long long)match.stack);
  }
  EventScan scan = {0};
  if (event_scan_find(&scan, trace, EVENTS_SLICES, match.id, error) && scan.block) {
    slice->id = match.id;
    slice->stack = event_column(&scan, SLICE_STACK, error);
    slice->track = scan.block->info->owner;
    slice->ts = event_column(&scan, SLICE_TS, error);
    slice->dur = event_column(&scan, SLICE_DUR, error);
    slice->unfinished = event_column(&scan, SLICE_UNFINISHED, error);
  } else {
    error_set(error, ERROR_NOT_FOUND, "the trace has no slice %lld", (long long)match.id);
  }
  event_scan_stop(&scan);
  return !error_occurred(error);
}

// Reads a parameter that is a slice's id, or a sampled frame as THREAD.STACK.TS.DUR.
static bool read_item(const Request *request, const char *name, SearchMatch *item, Text *item_name,
                      Error *error) {
  const char *at = request_parameter(request, name);
  *item = (SearchMatch){0};
  if (strchr(at, '.')) {
    int64_t *const parts[] = {&item->thread, &item->stack, &item->ts, &item->dur};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
      size_t size = i + 1 < COUNT_OF(parts) ? strcspn(at, ".") : strlen(at);
      if (!text_to_int64((Text){at, size}, parts[i])) {
        return FAIL(error, ERROR_USAGE, "%s must be a slice's id, or THREAD.STACK.TS.DUR", name);
      }
      at += size + (at[size] == '.');
    }
  } else if (!request_integer(request, name, 1, INT64_MAX, &item->id, error)) {
    return false;
  }
  VisibleSlice slice;
  if (!describe(request->trace, *item, &slice, error)) return false;
  item->ts = slice.ts;
  item->dur = slice.dur;
  if (item_name) *item_name = stack_name(&request->trace->stacks, slice.stack);
  return true;
}

static bool read_search(const Request *request, TimelineSearch *search, Error *error) {
  static const char *const FIELDS[] = {[SEARCH_ALL] = "all",
                                       [SEARCH_NAMES] = "name",
                                       [SEARCH_CATEGORIES] = "category",
                                       [SEARCH_ARGS] = "args",
                                       NULL};
  const char *name = request_parameter(request, "name");
  const char *text = request_parameter(request, "text");
  size_t kind = SEARCH_ALL;
  if (!name && !text && !request_parameter(request, "name_of")) {
    return FAIL(error, ERROR_USAGE, "name or text must be the text to search for");
  }
  if (!read_choice(request, "in", FIELDS, &kind, error)) return false;
  search->kind = name ? SEARCH_SLICE_NAMES : (SearchKind)kind;
  search->text = text_of(name ? name : text);
  if (name || text) return true;
  SearchMatch item;
  if (!read_item(request, "name_of", &item, &search->text, error)) return false;
  search->kind = item.id ? SEARCH_SAME_SLICES : SEARCH_SAME_FRAMES;
  return true;
}

const SearchMatches *run_search(Request *request, Error *error) {
  Progress progress = request_progress(request);
  TimelineSearch search = {.progress = &progress};
  return read_search(request, &search, error) ? timeline_search(request->trace, search, error)
                                              : NULL;
}

static bool read_list_options(const Request *request, MatchListOptions *options, Error *error) {
  static const char *const ORDERS[] = {"ts", "-ts", "dur", "-dur", NULL};
  size_t order = 0;
  int64_t limit = 0;
  int64_t has_histogram = 0;
  bool ok = read_choice(request, "sort", ORDERS, &order, error) &&
            request_integer(request, "min_dur", 0, INT64_MAX, &options->dur.low, error) &&
            request_integer(request, "max_dur", 0, INT64_MAX, &options->dur.high, error) &&
            request_integer(request, "limit", 1, MAX_PAGE_SIZE, &limit, error) &&
            request_integer(request, "histogram", 0, 1, &has_histogram, error);
  options->by_duration = order / 2;
  options->is_descending = order % 2;
  options->limit = (size_t)limit;
  options->has_histogram = has_histogram;
  return ok;
}

static bool put_match(JsonWriter *json, const char *key, Trace *trace, SearchMatch match,
                      Error *error) {
  VisibleSlice slice;
  if (!describe(trace, match, &slice, error)) return false;
  json_begin_object(json, key);
  (match.id ? put_slice_members : put_sample_members)(&trace->stacks, &slice, json);
  json_put_text(json, "category", stack_category(&trace->stacks, slice.stack));
  json_end_object(json);
  return true;
}

static bool put_step(JsonWriter *json, Trace *trace, const MatchList *list, SearchStep step,
                     const SearchMatch *anchor, Error *error) {
  if (step == STEP_NONE ? !list->has_anchor : !list->count) {
    json_put_value(json, "slice", NULL_VALUE);
    return true;
  }
  int64_t position = list->before_anchor;
  const SearchMatch *match = anchor;
  if (step == STEP_AFTER) {
    position = (position + list->has_anchor) % list->count;
    match = position ? &list->next : &list->first;
  } else if (step == STEP_BEFORE) {
    match = position ? &list->previous : &list->last;
    position = (position ? position : list->count) - 1;
  } else {
    json_put_int(json, "longer", list->longer_than_anchor);
  }
  json_put_int(json, "position", position);
  return put_match(json, "slice", trace, *match, error);
}

static void put_durations(JsonWriter *json, Bounds dur) {
  json_put_int_as_string(json, "min_dur", dur.low);
  json_put_int_as_string(json, "max_dur", dur.high);
}

static void put_histogram(JsonWriter *json, const Buffer *bins) {
  json_begin_array(json, "histogram");
  for (size_t i = 0; i < BUFFER_COUNT(DurationBin, bins); i++) {
    const DurationBin *bin = BUFFER_ITEMS(DurationBin, bins) + i;
    json_begin_object(json, NULL);
    put_durations(json, bin->dur);
    json_put_int(json, "count", bin->count);
    json_end_object(json);
  }
  json_end_array(json);
}

static void put_page(JsonWriter *json, Trace *trace, const Buffer *page, Error *error) {
  json_begin_array(json, "matches");
  for (size_t i = 0; i < BUFFER_COUNT(SearchMatch, page); i++) {
    json_break_line(json);
    if (!put_match(json, NULL, trace, BUFFER_ITEMS(SearchMatch, page)[i], error)) break;
  }
  json_end_array(json);
}

static bool reply_with_list(Request *request, const MatchList *list,
                            const MatchListOptions *options, SearchStep step, Error *error) {
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  json_begin_object(&json, NULL);
  json_put_int(&json, "count", list->count);
  put_step(&json, request->trace, list, step, options->anchor, error);
  if (list->count) {
    put_durations(&json, list->dur);
    json_put_int_as_string(&json, "total_dur", list->total_dur);
  }
  if (options->has_histogram) put_histogram(&json, &list->histogram);
  if (options->limit) put_page(&json, request->trace, &list->page, error);
  json_end_object(&json);
  buffer_add_char(&body, '\n');
  bool ok = !error_occurred(error) && reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &body, error);
  buffer_free(&body);
  return ok;
}

bool route_search(Request *request, Error *error) {
  static const char *const STEPS[] = {"after", "before", "item"};
  Progress progress = request_progress(request);
  MatchListOptions options = {.dur = UNBOUNDED, .progress = &progress};
  SearchStep step = request_parameter(request, "item")     ? STEP_NONE
                    : request_parameter(request, "before") ? STEP_BEFORE
                                                           : STEP_AFTER;
  SearchMatch anchor;
  if (request_parameter(request, STEPS[step])) options.anchor = &anchor;
  if (!read_list_options(request, &options, error) || !request_open_trace(request, error) ||
      (options.anchor && !read_item(request, STEPS[step], &anchor, NULL, error))) {
    return false;
  }
  MatchList list = {0};
  const SearchMatches *matches = run_search(request, error);
  bool ok = matches && match_list_build(&list, request->trace, matches, options, error) &&
            reply_with_list(request, &list, &options, step, error);
  match_list_free(&list);
  return ok;
}

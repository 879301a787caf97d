// What a timeline shows of one track in a window of time. Results are appended to the caller's
// buffer, and their number follows the window's width in pixels, not the number of events.
#ifndef TRACED_ANALYSIS_TIMELINE_TIMELINE_H
#define TRACED_ANALYSIS_TIMELINE_TIMELINE_H

#include "base/progress.h"
#include "store/tracefile/trace.h"

typedef struct {
  int64_t start;
  int64_t end;    // not included, and after `start`
  int64_t width;  // pixels; at least 1
} TimeWindow;

static inline uint64_t time_window_pixel(TimeWindow window) {
  uint64_t span = (uint64_t)window.end - (uint64_t)window.start;
  return (span - 1) / (uint64_t)window.width + 1;
}

// `ts` is not before the window.
static inline uint64_t time_window_pixel_of(TimeWindow window, int64_t ts) {
  return ((uint64_t)ts - (uint64_t)window.start) / time_window_pixel(window);
}

// One slice, or a run of neighbours at one depth that are each narrower than a pixel.
typedef struct {
  int64_t id;  // these three are of the longest in the run
  int64_t stack;
  int64_t longest_dur;
  int64_t track;
  int64_t ts;
  int64_t dur;  // to the end of the last in the run
  int64_t count;
  bool unfinished;
} VisibleSlice;

// Each depth's slices ascend by time. Every slice in the window is counted exactly once.
bool timeline_slices(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error);

// The slices in the window one by one, in the order of their ids, from the one after `after_id`
// until `out` holds `limit`. The window's width is not used.
bool timeline_page(Trace *trace, int64_t track, TimeWindow window, int64_t after_id, size_t limit,
                   Buffer *out, Error *error);

// The slices whose name contains a text, whatever the case of its ASCII letters.
typedef struct {
  Text text;
  int64_t from_id;  // the slice to go on from, or 0
  bool backwards;
  Progress *progress;
} SliceSearch;

// Counts them, and finds the next by time and then by id, wrapping around. Its id is 0 if none.
bool timeline_search(Trace *trace, SliceSearch search, int64_t *count, VisibleSlice *found,
                     Error *error);

// Appends the flame chart of a thread's samples, as slices whose `track` is the thread.
bool timeline_samples(Trace *trace, int64_t thread, TimeWindow window, Buffer *out, Error *error);

// Fills `counts`, an int64_t for each pixel, with how many events start there.
bool timeline_overview(Trace *trace, TimeWindow window, Buffer *counts, Error *error);

// The values of a counter within about one pixel. NaN stands for null.
typedef struct {
  int64_t track;
  int64_t ts;  // of the first
  int64_t count;
  double lowest;
  double highest;
  double last;
} VisibleCounter;

// Starts with the last value before the window, since that still holds at its start.
bool timeline_counter(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error);

#endif

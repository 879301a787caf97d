// Queries for the timeline view: what is visible of a track in a window of time. Results are
// appended to the caller's buffer. They are downsampled, so their number depends on the window's
// width in pixels, not on the number of events.
#ifndef TRACED_ANALYSIS_TIMELINE_TIMELINE_H
#define TRACED_ANALYSIS_TIMELINE_TIMELINE_H

#include "store/tracefile/trace.h"

typedef struct {
  int64_t start;
  int64_t end;    // exclusive, and greater than `start`
  int64_t width;  // pixels; at least 1
} TimeWindow;

// The nanoseconds in one pixel, rounded up.
static inline uint64_t time_window_pixel(TimeWindow window) {
  uint64_t span = (uint64_t)window.end - (uint64_t)window.start;
  return (span - 1) / (uint64_t)window.width + 1;
}

// The index of the pixel that holds `ts`, which must not lie before the window.
static inline uint64_t time_window_pixel_of(TimeWindow window, int64_t ts) {
  return ((uint64_t)ts - (uint64_t)window.start) / time_window_pixel(window);
}

// One slice, or a run of neighbours at one depth that are each narrower than a pixel.
typedef struct {
  // The first three members are those of the run's longest slice.
  union {
    int64_t id;
    int64_t longest_ts;  // in a flame chart of samples, whose slices have no ids
  };
  int64_t stack;
  int64_t longest_dur;
  int64_t track;
  int64_t ts;
  int64_t dur;  // up to the end of the run's last slice
  int64_t count;
  bool unfinished;
} VisibleSlice;

// Appends VisibleSlices, in time order within each depth. Every slice in the window is counted
// exactly once.
bool timeline_slices(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error);

// Appends the window's slices without downsampling, in id order, starting after `after_id` and
// stopping when `out` holds `limit`. The window's width is ignored.
bool timeline_page(Trace *trace, int64_t track, TimeWindow window, int64_t after_id, size_t limit,
                   Buffer *out, Error *error);

// Appends the flame chart of a thread's samples, as slices whose `track` is the thread. A slice is
// a frame that consecutive samples share. It has its whole extent, whatever the window and its
// width.
bool timeline_samples(Trace *trace, int64_t thread, TimeWindow window, Buffer *out, Error *error);

// Fills `counts` with an int64_t for each pixel: the number of slices, samples and allocations that
// start there.
bool timeline_overview(Trace *trace, TimeWindow window, Buffer *counts, Error *error);

// The values of a counter within about one pixel. NaN stands for null.
typedef struct {
  int64_t track;
  int64_t ts;  // of the first value
  int64_t count;
  double lowest;
  double highest;
  double last;
} VisibleCounter;

// Appends VisibleCounters. The first is the last value before the window, since that value still
// holds at the window's start.
bool timeline_counter(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error);

#endif

// Turns the entry and return events of one track into builder_call calls, in the order of entry and
// without sorting. A call stays in a window of the last CALLS_IN_WINDOW calls, where its return
// fills in its duration. The durations of the few calls that return later must be known in advance,
// so the reader goes through its events twice:
//
//     call_window_open, the events, call_window_rewind, the events again, call_window_close
//
// Every call must return in each pass. A failure is recorded in the Error, and later calls then add
// nothing.
#ifndef TRACED_BUILDER_CALL_WINDOW_H
#define TRACED_BUILDER_CALL_WINDOW_H

#include "builder/builder.h"

enum { CALLS_IN_WINDOW = 1 << 10 };

typedef struct {
  Builder *builder;
  TrackId track;
  Error *error;
  Sorter *long_calls;  // the durations of calls that outlast the window; created lazily
  bool is_second_pass;
  int64_t entered;  // calls so far, in this pass
  Buffer waiting;   // Call: a ring of the latest calls
} CallWindow;

// Borrows its arguments. The owner calls call_window_close even if this fails.
bool call_window_open(CallWindow *window, Builder *builder, TrackId track, Error *error);

// Only for the inline functions below.
enum { NOT_RETURNED = -1 };  // as the `dur` of a waiting call
void call_window_emit(CallWindow *window, Call *call);
void call_window_add_long_call(CallWindow *window, int64_t number, int64_t dur, bool unfinished);

static inline Call *call_window_at(const CallWindow *window, int64_t number) {
  return BUFFER_ITEMS(Call, &window->waiting) + (size_t)number % CALLS_IN_WINDOW;
}

// Returns the call's number, for call_window_return. The first pass ignores the arguments.
static inline int64_t call_window_enter(CallWindow *window, int64_t ts, size_t depth,
                                        FrameId frame) {
  if (window->is_second_pass) {
    Call *call = call_window_at(window, window->entered);
    if (window->entered >= CALLS_IN_WINDOW) call_window_emit(window, call);
    *call = (Call){ts, NOT_RETURNED, depth, .frame = frame};
  }
  return window->entered++;
}

static inline void call_window_return(CallWindow *window, int64_t number, int64_t dur,
                                      bool unfinished) {
  bool is_long = window->entered - number > CALLS_IN_WINDOW;
  if (!window->is_second_pass) {
    if (is_long) call_window_add_long_call(window, number, dur, unfinished);
  } else if (!is_long) {
    Call *call = call_window_at(window, number);
    call->dur = dur;
    call->unfinished = unfinished;
  }
}

void call_window_rewind(CallWindow *window);

// Passes the calls that are still in the window to the builder, and frees the window.
bool call_window_close(CallWindow *window);

#endif

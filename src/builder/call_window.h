// Turns the entries and returns of one track's calls into the builder's calls, in the order of
// entry and without sorting them. A call waits in a window until it has returned. The few that
// outlast the window must be known beforehand, so the reader goes through the same events twice:
//
//     call_window_open, the events, call_window_rewind, the events, call_window_close
//
// Every call returns in each pass. Failures go to the Error, after which nothing more happens.
#ifndef TRACED_BUILDER_CALL_WINDOW_H
#define TRACED_BUILDER_CALL_WINDOW_H

#include "builder/builder.h"

enum { CALLS_IN_WINDOW = 1 << 10 };

typedef struct {
  Builder *builder;
  TrackId track;
  Error *error;
  Sorter *long_calls;  // how those end that outlast the window; made for the first
  bool is_second_pass;
  int64_t entered;  // calls so far, in this pass
  Buffer waiting;   // Call: a ring of the last ones
} CallWindow;

// Borrows its arguments. The owner calls call_window_close, also if this fails.
bool call_window_open(CallWindow *window, Builder *builder, TrackId track, Error *error);

// For the inline functions.
enum { NOT_RETURNED = -1 };  // as the `dur` of a waiting call
void call_window_hand_on(CallWindow *window, Call *call);
void call_window_remember(CallWindow *window, int64_t number, int64_t dur, bool unfinished);

static inline Call *call_window_at(const CallWindow *window, int64_t number) {
  return BUFFER_ITEMS(Call, &window->waiting) + (size_t)number % CALLS_IN_WINDOW;
}

// Returns the call's number. Only the second pass looks at the arguments.
static inline int64_t call_window_enter(CallWindow *window, int64_t ts, size_t depth,
                                        FrameId frame) {
  if (window->is_second_pass) {
    Call *call = call_window_at(window, window->entered);
    if (window->entered >= CALLS_IN_WINDOW) call_window_hand_on(window, call);
    *call = (Call){ts, NOT_RETURNED, depth, .frame = frame};
  }
  return window->entered++;
}

static inline void call_window_return(CallWindow *window, int64_t number, int64_t dur,
                                      bool unfinished) {
  bool is_long = window->entered - number > CALLS_IN_WINDOW;
  if (!window->is_second_pass) {
    if (is_long) call_window_remember(window, number, dur, unfinished);
  } else if (!is_long) {
    Call *call = call_window_at(window, number);
    call->dur = dur;
    call->unfinished = unfinished;
  }
}

void call_window_rewind(CallWindow *window);

// Hands the builder the calls that still wait, and frees the window.
bool call_window_close(CallWindow *window);

#endif

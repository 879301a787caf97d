#include "builder/call_window.h"

typedef struct {
  int64_t number;
  int64_t dur;
  int64_t unfinished;
} LongCall;

bool call_window_open(CallWindow *window, Builder *builder, TrackId track, Error *error) {
  *window = (CallWindow){builder, track, .error = error};
  return buffer_reserve(&window->waiting, CALLS_IN_WINDOW * sizeof(Call)) || FAIL_MEMORY(error);
}

void call_window_emit(CallWindow *window, Call *call) {
  if (error_occurred(window->error)) return;
  if (call->dur == NOT_RETURNED) {
    const LongCall *known = sorter_next(window->long_calls, window->error);
    if (!known) return;
    call->dur = known->dur;
    call->unfinished = known->unfinished;
  }
  builder_call(window->builder, window->track, call, window->error);
}

void call_window_add_long_call(CallWindow *window, int64_t number, int64_t dur, bool unfinished) {
  LongCall call = {number, dur, unfinished};
  if (!window->long_calls) {
    window->long_calls =
        sorter_create(builder_space(window->builder), sizeof call, 1, window->error);
  }
  if (!error_occurred(window->error)) sorter_add(window->long_calls, &call, window->error);
}

void call_window_rewind(CallWindow *window) {
  window->is_second_pass = true;
  window->entered = 0;
}

bool call_window_close(CallWindow *window) {
  int64_t oldest = max_int64(window->entered - CALLS_IN_WINDOW, 0);
  for (int64_t number = oldest; number < window->entered; number++) {
    call_window_emit(window, call_window_at(window, number));
  }
  sorter_destroy(window->long_calls);
  buffer_free(&window->waiting);
  return !error_occurred(window->error);
}

// Room for a signal handler to run in when a thread has overflowed its stack. A thread that may run
// an import sets one up in its outermost function, so that store/crash_marker.h sees every crash.
#ifndef TRACED_BASE_SIGNAL_STACK_H
#define TRACED_BASE_SIGNAL_STACK_H

#include <signal.h>

// It needs no initialising, and takes no memory until a handler runs.
typedef struct {
  char bytes[64 << 10];
} SignalStack;

// `stack` must last until the thread ends. A stack that a sanitizer has set up is kept instead.
static inline void signal_stack_use(SignalStack *stack) {
  stack_t current;
  if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE)) return;
  sigaltstack(&(stack_t){.ss_sp = stack->bytes, .ss_size = sizeof stack->bytes}, NULL);
}

#endif

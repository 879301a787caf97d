// What the indices in one thread of a Firefox profile stand for: strings, categories and stacks.
// The owner fills in the first two members, zeroes the rest, and calls firefox_stacks_free.
#ifndef TRACED_FORMATS_FIREFOX_STACKS_H
#define TRACED_FORMATS_FIREFOX_STACKS_H

#include "formats/firefox/lists.h"
#include "formats/reader.h"

// A row of the stack table.
typedef struct {
  StackId stack;
  StackId parent;
  FrameId frame;
  uint32_t depth;
} FirefoxStack;

typedef struct {
  const Reading *reading;
  const FirefoxProfile *profile;
  StringList categories;
  StringList strings;
  LibraryList libraries;
  Buffer rows;  // FirefoxStack

  // Of the thread that was loaded last.
  bool has_thread;
  size_t process;
  int64_t offset;
} FirefoxStacks;

// Turns to another thread. What it shares with the last one is not loaded again.
void firefox_stacks_load(FirefoxStacks *stacks, const FirefoxThread *thread);

// NULL if there is no such row.
static inline const FirefoxStack *firefox_stack_row(const FirefoxStacks *stacks, int32_t index) {
  return index >= 0 && (size_t)index < BUFFER_COUNT(FirefoxStack, &stacks->rows)
             ? BUFFER_ITEMS(FirefoxStack, &stacks->rows) + index
             : NULL;
}

// 0 for NO_INDEX. A row that does not exist gives a warning and a stand-in.
StackId firefox_stack(const FirefoxStacks *stacks, int32_t index);

void firefox_stacks_free(FirefoxStacks *stacks);

#endif

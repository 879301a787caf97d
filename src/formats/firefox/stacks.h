// Resolves the indices in one thread of a Firefox profile to strings, categories and stacks.
// The owner sets the first two members, zeroes the rest, and calls firefox_stacks_free.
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

  // These describe the thread that was loaded last.
  bool has_thread;
  size_t process;
  int64_t offset;
} FirefoxStacks;

// Loads a thread's tables. Tables that it shares with the previous thread are not loaded again.
void firefox_stacks_load(FirefoxStacks *stacks, const FirefoxThread *thread);

// Returns NULL if `index` is out of range.
static inline const FirefoxStack *firefox_stack_row(const FirefoxStacks *stacks, int32_t index) {
  return index >= 0 && (size_t)index < BUFFER_COUNT(FirefoxStack, &stacks->rows)
             ? BUFFER_ITEMS(FirefoxStack, &stacks->rows) + index
             : NULL;
}

// Returns the stack in row `index`, or 0 for NO_INDEX. A row that does not exist gives a
// placeholder and a warning.
StackId firefox_stack(const FirefoxStacks *stacks, int32_t index);

void firefox_stacks_free(FirefoxStacks *stacks);

#endif

// Reads the lines of Rprof and Rprofmem, and the stacks in them. A stack lists quoted names leaf
// first, each perhaps after the place that it was executing:
//
//     "paste" 2#14 "label" 1#3 "main"
//
// The owner gets one from rprof_stacks_open, and calls rprof_stacks_free.
#ifndef TRACED_FORMATS_R_STACKS_H
#define TRACED_FORMATS_R_STACKS_H

#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  bool (*starts_record)(Text line);
  LineReader lines;
  bool is_line_unread;  // it was looked at for the rest of a name, and starts a record instead
  Buffer files;         // StringId, by number
  Buffer name;          // one that spans lines
  Buffer frames;        // FrameId, leaf first
  Buffer previous;      // the last stack's levels, root first
} RprofStacks;

// `starts_record` tells a record from the next line of a name.
static inline RprofStacks rprof_stacks_open(const Reading *reading, bool (*starts_record)(Text)) {
  return (RprofStacks){reading, starts_record, .lines = reading_lines(reading)};
}

// Moves `stacks->lines` to the next line that is not blank. False at the end and on failure.
bool rprof_next_line(RprofStacks *stacks);

// Warns that the current line is dropped.
void rprof_drop_line(const RprofStacks *stacks);

// Takes decimal digits, and the `end` that must follow them, off the start of `text`.
bool rprof_take_number(Text *text, Text end, int64_t *number);

// Whether `text` starts with a name or a place.
bool rprof_starts_stack(Text text);

// Reads `text`, the end of the current line, and more lines if a name goes on there.
// False, with a warning, if it is no stack. An empty one is 0.
bool rprof_read_stack(RprofStacks *stacks, Text text, StackId *stack);

// Reads what follows "#File ", as in "1: main.R".
void rprof_read_file(RprofStacks *stacks, Text text);

static inline void rprof_forget_files(RprofStacks *stacks) { stacks->files.size = 0; }

void rprof_stacks_free(RprofStacks *stacks);

#endif

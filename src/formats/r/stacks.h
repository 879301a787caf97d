// Reads the lines of Rprof and Rprofmem, and parses the stacks in them. A stack is a list of quoted
// names, leaf first. A name may be preceded by the source location that it was executing, as
// FILE_NUMBER#LINE:
//
//     "paste" 2#14 "label" 1#3 "main"
//
// The owner calls rprof_stacks_open, and later rprof_stacks_free.
#ifndef TRACED_FORMATS_R_STACKS_H
#define TRACED_FORMATS_R_STACKS_H

#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  bool (*starts_record)(Text line);
  LineReader lines;
  bool is_line_pushed_back;  // rprof_next_line is to return the current line again
  Buffer files;              // StringId, by file number
  Buffer name;               // holds a name that spans several lines
  Buffer frames;             // FrameId, leaf first
  Buffer previous;           // Level: the previous stack, root first
} RprofStacks;

// A name may contain line breaks. The callback `starts_record` says whether a line starts a new
// record, rather than continuing such a name.
static inline RprofStacks rprof_stacks_open(const Reading *reading, bool (*starts_record)(Text)) {
  return (RprofStacks){reading, starts_record, .lines = reading_lines(reading)};
}

// Moves `stacks->lines` to the next non-blank line. Returns false at the end and on failure.
bool rprof_next_line(RprofStacks *stacks);

// Warns that the current line is dropped.
void rprof_drop_line(const RprofStacks *stacks);

// Consumes a decimal number followed by `end` from the start of `text`. Returns false, consuming
// nothing, if either is missing.
bool rprof_take_number(Text *text, Text end, int64_t *number);

// Whether `text` starts with a quoted name or a source location.
bool rprof_starts_stack(Text text);

// Parses the stack in `text`, which is the rest of the current line, and reads further lines if a
// name continues there. Returns false, with a warning, if the stack is malformed. An empty stack is
// 0.
bool rprof_read_stack(RprofStacks *stacks, Text text, StackId *stack);

// Reads what follows "#File ", as in "1: main.R".
void rprof_read_file(RprofStacks *stacks, Text text);

static inline void rprof_forget_files(RprofStacks *stacks) { stacks->files.size = 0; }

void rprof_stacks_free(RprofStacks *stacks);

#endif

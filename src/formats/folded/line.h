// The parts of one line of folded stacks. Results point into the line, which is padded as a
// LineReader's is.
#ifndef TRACED_FORMATS_FOLDED_LINE_H
#define TRACED_FORMATS_FOLDED_LINE_H

#include "base/value.h"

// Removes the count from the end of `line`, with the blanks around it, and returns it. Returns
// NULL_VALUE if the line does not end in a number.
Value folded_take_count(Text *line);

bool folded_ends_in_number(Text text);

// What `austin --full` writes in place of a count.
typedef struct {
  int64_t microseconds;
  bool is_on_cpu;  // false also if the line does not say
  int64_t memory_delta;
} AustinMetrics;

// Like folded_take_count. False if the line is not Austin's, or does not end in its metrics.
bool folded_take_austin_metrics(Text *line, AustinMetrics *metrics);

typedef struct {
  Text key;  // NO_TEXT unless the comment is like Austin's "# mode: wall"
  Text value;
} FoldedComment;

// False if the line is no comment. A frame's name may start with "#" too, as in Ruby.
bool folded_parse_comment(Text line, FoldedComment *comment);

// Whether the text before a count is a log's message with its time, or a label such as "Total:".
bool folded_is_message(Text names);

#endif

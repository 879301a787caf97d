// Parses the numbers of a callgrind file. Nearly all of a file is cost lines, so they are parsed in
// place: the text must be followed by a byte that is no part of a number, such as a line break or
// padding. Nothing here owns memory.
#ifndef TRACED_FORMATS_CALLGRIND_COST_LINE_H
#define TRACED_FORMATS_CALLGRIND_COST_LINE_H

#include "input/lines.h"

enum { MAX_CALLGRIND_EVENTS = 256 };

// What the header says about cost lines.
typedef struct {
  size_t position_count;
  size_t line_position;  // which of them is the source line; SIZE_MAX if none is
  size_t cost_count;
} CostLayout;

typedef struct {
  uint64_t line;
  size_t count;  // the costs after these are 0
  int64_t costs[MAX_CALLGRIND_EVENTS];
} CostLine;

static inline bool starts_cost_line(char c) {
  return is_digit(c) || c == '+' || c == '-' || c == '*';
}

// The functions below return the end of what they parsed, or NULL if it is malformed.

static inline const char *past_blanks(const char *at) {
  while (is_blank(*at)) at++;
  return at;
}

static inline const char *parse_callgrind_number(const char *at, uint64_t *number) {
  enum { MAX_HEX_DIGITS = 16, MAX_DIGITS = 19 };
  const char *start = at;
  uint64_t value = 0;
  for (; is_digit(*at); at++) value = value * 10 + (uint64_t)(*at - '0');
  ptrdiff_t max_digits = MAX_DIGITS;
  if (*at == 'x' && at == start + 1 && !value) {
    max_digits = MAX_HEX_DIGITS;
    for (start = ++at; hex_digit(*at) >= 0; at++) value = value << 4 | (uint64_t)hex_digit(*at);
  }
  *number = value;
  return at > start && at - start <= max_digits ? at : NULL;
}

// Changes `position` from the previous one to this one.
static inline const char *parse_position(const char *at, uint64_t *position) {
  char sign = *at;
  if (sign == '*') return at + 1;
  uint64_t number;
  at = parse_callgrind_number(at + (sign == '+' || sign == '-'), &number);
  *position = sign == '+' ? *position + number : sign == '-' ? *position - number : number;
  return at;
}

// cachegrind may write 0 as a dot, and Xdebug's memory may be negative.
static inline const char *parse_cost(const char *at, int64_t *cost) {
  bool is_negative = *at == '-';
  uint64_t number = 0;
  at = *at == '.' ? at + 1 : parse_callgrind_number(at + is_negative, &number);
  if (number > INT64_MAX) return NULL;
  *cost = is_negative ? -(int64_t)number : (int64_t)number;
  return at;
}

// Parses up to `limit` costs, each after a blank, and the blanks after the last.
static inline const char *parse_costs(const char *at, size_t limit, CostLine *parsed) {
  size_t count = 0;
  while (at && is_blank(*at)) {
    at = past_blanks(at);
    if (*at == '\n' || !*at || count == limit) break;
    at = parse_cost(at, &parsed->costs[count++]);
  }
  parsed->count = count;
  return at;
}

// `last_line` is the source line that a relative position refers to.
static inline const char *parse_cost_line(const char *at, const CostLayout *layout,
                                          uint64_t last_line, CostLine *parsed) {
  parsed->line = 0;
  for (size_t i = 0; i < layout->position_count; i++) {
    if (i && !is_blank(*at)) return NULL;
    uint64_t position = last_line;
    if (!(at = parse_position(past_blanks(at), &position))) return NULL;
    if (i == layout->line_position) parsed->line = position;
  }
  return parse_costs(at, layout->cost_count, parsed);
}

#endif

#include "formats/folded/columns.h"

#include "base/interner.h"
#include "formats/folded/line.h"
#include "input/lines.h"

// What the lines show if they are read as a difference.
typedef struct {
  size_t with_one_count;
  size_t with_two_counts;
  Interner stacks;
  Interner leaves;
  Interner callers;                  // each stack without its leaf
  size_t with_caller;                // other than the root
  size_t with_only_caller_numbered;  // as in "main 1;load 4;parse 7 30"
  bool has_stackless_line;
  bool has_zero;  // as a last count: a stack that is gone, which a plain profile would not list
} Evidence;

static void add_line(Evidence *evidence, Text line, Error *error) {
  if (folded_parse_comment(line, &(FoldedComment){0})) return;
  if (folded_take_austin_metrics(&line, &(AustinMetrics){0})) return;
  Value last = folded_take_count(&line);
  if (last.type == VALUE_NULL) return;
  if (folded_take_count(&line).type == VALUE_NULL) {
    evidence->with_one_count += !folded_is_message(line);
    return;
  }
  evidence->with_two_counts++;
  evidence->has_zero |= number_as_real(last) == 0;
  evidence->has_stackless_line |= !line.size;
  size_t leaf = line.size;
  while (leaf && line.data[leaf - 1] != ';') leaf--;
  interner_add(&evidence->stacks, line, error);
  interner_add(&evidence->leaves, text_after(line, leaf), error);
  if (!leaf) return;
  Text caller = {line.data, leaf - 1};
  interner_add(&evidence->callers, caller, error);
  // A root such as "Thread 1" says nothing about the names of functions.
  if (!memchr(caller.data, ';', caller.size)) return;
  evidence->with_caller++;
  evidence->with_only_caller_numbered +=
      folded_ends_in_number(caller) && !folded_ends_in_number(line);
}

// Whether some leaf, without its number, is the caller in another line.
static bool has_leaf_as_caller(const Evidence *evidence) {
  for (uint32_t id = 1; id <= interner_count(&evidence->callers); id++) {
    if (interner_find(&evidence->stacks, interner_key(&evidence->callers, id))) return true;
  }
  return false;
}

static FoldedColumns decide(const Evidence *evidence) {
  // So many different names do not all end in a number by chance.
  enum { MIN_LINES_TO_GUESS = 4, MIN_LEAVES_TO_BE_SURE = 10 };
  size_t lines = evidence->with_two_counts;
  if (evidence->has_stackless_line && lines > evidence->with_one_count)
    return (FoldedColumns){.is_difference = true, .is_explicit = true};
  bool repeats_a_stack = interner_count(&evidence->stacks) < lines;
  if (!lines || repeats_a_stack) return (FoldedColumns){0};
  uint32_t leaves = interner_count(&evidence->leaves);
  // With a few lines of one count, it may still be a difference that is damaged.
  if (evidence->with_one_count)
    return (FoldedColumns){.is_guess = lines >= MIN_LINES_TO_GUESS * evidence->with_one_count};
  if (evidence->has_zero || has_leaf_as_caller(evidence))
    return (FoldedColumns){.is_difference = true};
  // If every caller ends in a number, such as its line, the leaves probably do too.
  if (evidence->with_caller && evidence->with_only_caller_numbered == evidence->with_caller)
    return (FoldedColumns){.is_guess = true};
  if (leaves >= MIN_LEAVES_TO_BE_SURE) return (FoldedColumns){.is_difference = true};
  return (FoldedColumns){.is_difference = lines >= MIN_LINES_TO_GUESS && leaves > 1,
                         .is_guess = true};
}

FoldedColumns folded_columns(Text lines, Error *error) {
  Evidence evidence = {0};
  while (lines.size && !error_occurred(error)) {
    Text line = take_line(&lines);
    // A last line with no line break may have lost a count.
    bool may_be_cut = !lines.size && lines.data[-1] != '\n' && evidence.with_two_counts > 1;
    size_t with_one_count = evidence.with_one_count;
    add_line(&evidence, line, error);
    if (may_be_cut) evidence.with_one_count = with_one_count;
  }
  FoldedColumns columns = decide(&evidence);
  interner_free(&evidence.stacks);
  interner_free(&evidence.leaves);
  interner_free(&evidence.callers);
  return columns;
}

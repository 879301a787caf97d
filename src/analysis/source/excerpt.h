// Chooses which lines to show of an annotated function: those with a cost, and the text around
// them. An Excerpt borrows the Annotation and owns nothing:
//
//     for (Excerpt excerpt = excerpt_of(annotation, function); excerpt_next(&excerpt);)
//       show(excerpt.line, excerpt.text);
#ifndef TRACED_ANALYSIS_SOURCE_EXCERPT_H
#define TRACED_ANALYSIS_SOURCE_EXCERPT_H

#include "analysis/source/annotation.h"

typedef struct {
  const Annotation *annotation;
  const AnnotatedFunction *function;
  size_t next;  // in the function's lines
  int64_t end;  // of the text that follows the last line with a cost

  AnnotatedLine line;  // its figures are 0 if it is only context
  Text text;           // NO_TEXT if unknown
} Excerpt;

static inline Excerpt excerpt_of(const Annotation *annotation, const AnnotatedFunction *function) {
  return (Excerpt){annotation, .function = function};
}

// Returns false after the last line.
bool excerpt_next(Excerpt *excerpt);

#endif

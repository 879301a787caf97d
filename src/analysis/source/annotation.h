// The costs of the functions that a selection's `search` matches, line by line, with their source
// text. The owner calls annotation_free, even if annotation_build failed. An Annotation points into
// itself, so it must not be moved.
#ifndef TRACED_ANALYSIS_SOURCE_ANNOTATION_H
#define TRACED_ANALYSIS_SOURCE_ANNOTATION_H

#include "analysis/source/source_text.h"
#include "analysis/top.h"

// What the figures beside a function's lines are.
typedef enum {
  LINES_RECORDED,
  LINES_ESTIMATED,  // its cost is shared out by counts that the profiler kept for the whole run
  LINES_UNKNOWN,    // there is only the function's own cost, on its first line if that is known
} LineAccuracy;

typedef struct {
  uint32_t function;  // its place in `functions`
  uint32_t file;      // in `texts`, or 0
  int64_t line;       // 0 for the cost whose line is unknown
  Amount self;
  Amount total;  // counts a stack once, however often it passes through the line
} AnnotatedLine;

typedef struct {
  Frame frame;    // its texts belong to the Annotation
  uint32_t file;  // in `texts`, or 0
  Amount self;
  Amount total;
  LineAccuracy accuracy;
  // In order: those of its own file, those of other files, and the cost without a line.
  const AnnotatedLine *lines;
  size_t line_count;
} AnnotatedFunction;

typedef struct {
  Selection selection;  // a shallow copy
  Top top;              // by line
  Buffer functions;     // AnnotatedFunction, in the order of the selection's `sort`
  size_t unlimited;     // how many there were before the limit
  Buffer lines;         // AnnotatedLine
  SourceTexts texts;
} Annotation;

// Lists only functions that have a cost, which may be none. It ignores the request's base.
bool annotation_build(Annotation *annotation, const AnalysisRequest *analysis,
                      const SourcePlaces *places, Error *error);

static inline size_t annotation_count(const Annotation *annotation) {
  return BUFFER_COUNT(AnnotatedFunction, &annotation->functions);
}

static inline const AnnotatedFunction *annotation_at(const Annotation *annotation, size_t index) {
  return BUFFER_ITEMS(AnnotatedFunction, &annotation->functions) + index;
}

// The line with the largest total, and of those the largest self. NULL if no line is known.
const AnnotatedLine *hottest_line(const AnnotatedFunction *function);

void annotation_free(Annotation *annotation);

#endif

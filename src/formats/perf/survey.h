// Decides from the start of a file whether it is the text of `perf script`, and what its headings
// look like. It owns nothing.
#ifndef TRACED_FORMATS_PERF_SURVEY_H
#define TRACED_FORMATS_PERF_SURVEY_H

#include "formats/head.h"

typedef enum {
  PERF_NOT_RECOGNISED,
  PERF_FULL_HEADINGS,  // they have a time, an event or both
  PERF_BARE_HEADINGS,
} PerfLayout;

PerfLayout perf_survey(const Head *head);

#endif

// Builds the flat table of a profile: a row for each item, or for each caller or callee of one
// function. The owner calls top_free, even if top_build failed. A Top points into itself, so it
// must not be moved.
#ifndef TRACED_ANALYSIS_TOP_H
#define TRACED_ANALYSIS_TOP_H

#include "analysis/profile.h"

typedef struct {
  CallTree tree;
  Profile profile;
  Tallies sums[2];   // by side and item
  Buffer rows;       // what else is known about each item
  Buffer order;      // ItemId: the rows to show
  size_t unlimited;  // the number of rows before the limit
  Buffer cell;       // holds the "file:line" of the last top_row
} Top;

enum { MAX_TOP_COLUMNS = 11 };

bool top_build(Top *top, const AnalysisRequest *analysis, Error *error);

static inline size_t top_row_count(const Top *top) { return BUFFER_COUNT(ItemId, &top->order); }

// Both fill `cells` and return the number of columns. A row's text is valid until the next call.
size_t top_header(const Top *top, Value cells[static MAX_TOP_COLUMNS]);
size_t top_row(Top *top, size_t index, Value cells[static MAX_TOP_COLUMNS]);

void top_free(Top *top);

#endif

// The flat table of a profile: a row for each item, or for each caller or callee of one function.
// The owner calls top_free, also after top_build failed. A Top must not be moved.
#ifndef TRACED_ANALYSIS_TOP_H
#define TRACED_ANALYSIS_TOP_H

#include "analysis/profile.h"

typedef struct {
  CallTree tree;
  Profile profile;
  Buffer rows;       // by item
  Buffer order;      // ItemId: the rows to show
  size_t unlimited;  // how many there would be without the limit
  Buffer cell;
} Top;

enum { MAX_TOP_COLUMNS = 11 };

bool top_build(Top *top, const AnalysisRequest *analysis, Error *error);

static inline size_t top_row_count(const Top *top) { return BUFFER_COUNT(ItemId, &top->order); }

// Both fill `cells` and return the number of columns. A row's text lasts until the next call.
size_t top_header(const Top *top, Value cells[static MAX_TOP_COLUMNS]);
size_t top_row(Top *top, size_t index, Value cells[static MAX_TOP_COLUMNS]);

void top_free(Top *top);

#endif

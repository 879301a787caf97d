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

// The columns of the option `definitions` come last.
enum { MAX_TOP_COLUMNS = 14, DEFINITION_COLUMNS = 3 };

bool top_build(Top *top, const AnalysisRequest *analysis, Error *error);

static inline size_t top_row_count(const Top *top) { return BUFFER_COUNT(ItemId, &top->order); }

static inline ItemId top_item(const Top *top, size_t index) {
  return BUFFER_ITEMS(ItemId, &top->order)[index];
}

static inline const Selection *top_selection(const Top *top) {
  return top->profile.sides[NEW].scope.selection;
}

// Whether the item has a row, if there is no limit.
bool top_lists(const Top *top, ItemId item, Error *error);

// False for a file or module of a recording without stacks.
bool top_knows_total(const Top *top, ItemId item);

// Makes an item sort before those without this call, once top_choose_rows has sorted and limited
// the rows again.
void top_put_first(Top *top, ItemId item);
bool top_choose_rows(Top *top, Error *error);

// Appends a clause such as "; 25 of 90 rows shown", unless all are.
void top_describe_limit(const Top *top, Buffer *out);

// Both fill `cells` and return the number of columns. A row's text is valid until the next call.
size_t top_header(const Top *top, Value cells[static MAX_TOP_COLUMNS]);
size_t top_row(Top *top, size_t index, Value cells[static MAX_TOP_COLUMNS]);

void top_free(Top *top);

#endif

// Judges a comparison for CI: it fails if the whole total, or the total of a row, grew by more than
// a share of its base. docs/analysis.md has the rules. A Gate owns nothing:
//
//     Gate gate;
//     bool ok = gate_init(&gate, "10%", NULL, true, error) && top_build(&top, analysis, error) &&
//               (!gate.is_on || gate_judge(&gate, &top, NULL, error));
#ifndef TRACED_ANALYSIS_GATE_H
#define TRACED_ANALYSIS_GATE_H

#include "analysis/top.h"
#include "base/warnings.h"
#include "store/catalog/entry.h"

// Percentages are kept in millionths, so that a decimal such as 0.1 is exact.
enum { ONE_PERCENT = 1000000 };

typedef enum { GATE_SKIPPED, GATE_PASSED, GATE_FAILED, GATE_STATUS_COUNT } GateStatus;

typedef struct {
  bool is_on;
  int64_t fail_above;
  int64_t min_share;

  // After gate_judge.
  const Entry *base;               // borrowed; NULL unless the base is a listed trace
  GateStatus whole;                // skipped if `search` narrows the gate
  size_t rows[GATE_STATUS_COUNT];  // how many have each status, whatever the limit
  bool rows_are_gone;              // only the base has the rows that `search` matches
  bool has_changes;                // the total of some row differs from the base's
  // For each side, a warning that says that part of it was lost, or WARNING_KIND_COUNT.
  WarningKind losses[2];
} Gate;

// Reads two percentages such as "2.5" or "10%", which are NULL if they were not given. Without
// `fail_above` the gate is off. Fails with ERROR_USAGE.
bool gate_init(Gate *gate, const char *fail_above, const char *min_share, bool has_base,
               Error *error);

// Judges every row, and moves those that fail to the front of `top`. Fails with ERROR_NOT_FOUND if
// there is nothing to judge. `base` may be NULL; it lets the report say which trace `tag:main` was.
bool gate_judge(Gate *gate, Top *top, const Entry *base, Error *error);

GateStatus gate_row_status(const Gate *gate, const Top *top, ItemId item);

static inline bool gate_has_failed(const Gate *gate) {
  return gate->whole == GATE_FAILED || gate->rows[GATE_FAILED];
}

#endif

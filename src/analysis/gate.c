#include "analysis/gate.h"

static bool parse_percent(const char *text, int64_t *millionths) {
  enum { MAX_PERCENT = 1000000000 };
  int64_t whole = 0;
  const char *at = text;
  while (is_digit(*at) && whole <= MAX_PERCENT) whole = whole * 10 + (*at++ - '0');
  bool has_digits = at > text;
  *millionths = whole * ONE_PERCENT;
  if (*at == '.') {
    for (int64_t unit = ONE_PERCENT / 10; is_digit(*++at) && unit; unit /= 10) {
      *millionths += (*at - '0') * unit;
      has_digits = true;
    }
  }
  return has_digits && whole <= MAX_PERCENT && (!*at || !strcmp(at, "%"));
}

bool gate_init(Gate *gate, const char *fail_above, const char *min_share, bool has_base,
               Error *error) {
  *gate = (Gate){.is_on = fail_above != NULL, .min_share = ONE_PERCENT};
  if (!fail_above) return !min_share || FAIL(error, ERROR_USAGE, "min-share needs fail-above");
  if (!parse_percent(fail_above, &gate->fail_above)) {
    return FAIL(error, ERROR_USAGE,
                "fail-above must be a percentage such as 10 or 2.5, not '%.100s'", fail_above);
  }
  if (min_share &&
      (!parse_percent(min_share, &gate->min_share) || gate->min_share > 100L * ONE_PERCENT)) {
    return FAIL(error, ERROR_USAGE, "min-share must be a percentage from 0 to 100, not '%.100s'",
                min_share);
  }
  return has_base || FAIL(error, ERROR_USAGE, "fail-above needs a base to compare with");
}

// Compares `part` with a percentage of `whole`, as strcmp would. For integers this is exact: if the
// rounded products are equal, fmal gives what rounding took from each. Amounts that are fractions
// or were scaled have been rounded before, so they count as equal within that error.
static int compare_with_share(const Top *top, Amount part, int64_t percent, Amount whole) {
  const Amount hundred = 100.0L * ONE_PERCENT;
  const Amount rounding_error = 1e-12L;
  Amount left = part * hundred;
  Amount right = whole * percent;
  Amount excess =
      left != right ? left - right : fmal(part, hundred, -left) - fmal(whole, percent, -right);
  bool is_exact =
      top->profile.sides[NEW].scale == 1 && part == rintl(part) && whole == rintl(whole);
  if (!is_exact && fabsl(excess) <= whole * hundred * rounding_error) return 0;
  return (excess > 0) - (excess < 0);
}

static GateStatus judge_growth(const Gate *gate, const Top *top, Amount base, Amount new) {
  bool grew = compare_with_share(top, new - base, gate->fail_above, fabsl(base)) > 0;
  return grew ? GATE_FAILED : GATE_PASSED;
}

static Amount whole_of(const Top *top, int side) {
  return profile_tally(&top->profile, side, 0).total;
}

GateStatus gate_row_status(const Gate *gate, const Top *top, ItemId item) {
  Amount base = amounts_get(&top->sums[BASE].total, item);
  Amount new = amounts_get(&top->sums[NEW].total, item);
  Amount size = fmaxl(fabsl(base), fabsl(new));
  Amount whole = fmaxl(fabsl(whole_of(top, BASE)), fabsl(whole_of(top, NEW)));
  return compare_with_share(top, size, gate->min_share, whole) < 0
             ? GATE_SKIPPED
             : judge_growth(gate, top, base, new);
}

// Counts the rows of each status, and sets `has_rows` for each side that has a part in one.
static bool judge_rows(Gate *gate, Top *top, bool has_rows[static 2], Error *error) {
  for (ItemId item = 1; item <= items_count(&top->tree.items); item++) {
    if (!top_lists(top, item, error)) continue;
    if (!top_knows_total(top, item)) {
      return FAIL(error, ERROR_NEEDS_STACKS,
                  "the gate judges totals, and a recording without stacks has none for files, "
                  "modules or the metric calls; group by function, or choose another metric");
    }
    GateStatus status = gate_row_status(gate, top, item);
    gate->rows[status]++;
    gate->has_changes |=
        amounts_get(&top->sums[NEW].total, item) != amounts_get(&top->sums[BASE].total, item);
    if (status == GATE_FAILED) top_put_first(top, item);
    for (int side = NEW; side <= BASE; side++) {
      has_rows[side] |= amounts_get(&top->sums[side].total, item) != 0;
    }
  }
  return !error_occurred(error);
}

// A gate that measures nothing would pass for ever. Only for live bytes is 0 a measurement: all
// that was allocated has been freed.
static bool check_measured(const Top *top, const bool has_rows[static 2], Error *error) {
  const Selection *selection = top_selection(top);
  bool may_be_zero = scope_metric_is(&top->profile.sides[NEW].scope, "live_bytes");
  bool is_empty[2];
  for (int side = NEW; side <= BASE; side++) {
    is_empty[side] = !has_rows[side] && whole_of(top, side) == 0;
  }
  if (is_empty[NEW] && is_empty[BASE]) {
    may_be_zero &= !selection_filters_frames(selection) && !selection_has_range(selection);
  }
  if (!may_be_zero && (is_empty[NEW] || is_empty[BASE])) {
    return FAIL(error, ERROR_NOT_FOUND, "nothing to judge: the selection matches nothing in %s",
                !is_empty[BASE]  ? "the trace"
                : !is_empty[NEW] ? "the base"
                                 : "the trace or its base");
  }
  return top->unlimited || !selection_has(selection, MATCH_SEARCH) ||
         FAIL(error, ERROR_NOT_FOUND,
              "nothing to judge: search matches nothing in the trace or its base");
}

// Finds a warning of the selected sources by which events of any length may be missing.
static bool find_loss(const Scope *scope, WarningKind *loss, Error *error) {
  static const WarningKind LOSSES[] = {
      WARNING_TRUNCATED,    WARNING_COMPRESSION_CUT, WARNING_COMPRESSION_DAMAGED,
      WARNING_BROKEN_REST,  WARNING_DAMAGED_ARCHIVE, WARNING_BROKEN_JSON,
      WARNING_SKIPPED_FILE, WARNING_JOINED_PROFILES, WARNING_LOST_PACKETS,
      WARNING_LOST_STATE,
  };
  *loss = WARNING_KIND_COUNT;
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, "SELECT kind, source_id FROM warnings", NO_VALUES, error);
  while (*loss == WARNING_KIND_COUNT && db_step(rows, error)) {
    int64_t source = sqlite3_column_int64(rows, 1);
    if (source && !scope_includes(&scope->sources, source)) continue;
    for (size_t i = 0; i < COUNT_OF(LOSSES); i++) {
      if (text_equal(db_column_text(rows, 0), text_of(warning_name(LOSSES[i])))) *loss = LOSSES[i];
    }
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

bool gate_judge(Gate *gate, Top *top, const Entry *base, Error *error) {
  const Side *sides = top->profile.sides;
  bool has_rows[2] = {false, false};
  gate->base = base && base->listed ? base : NULL;
  if (!unmatched_check(&top->profile.unmatched, error) || !judge_rows(gate, top, has_rows, error) ||
      !check_measured(top, has_rows, error))
    return false;
  if (selection_has(top_selection(top), MATCH_SEARCH)) {
    gate->rows_are_gone = !has_rows[NEW] && has_rows[BASE];
  } else {
    gate->whole = judge_growth(gate, top, whole_of(top, BASE), whole_of(top, NEW));
  }
  return find_loss(&sides[NEW].scope, &gate->losses[NEW], error) &&
         find_loss(&sides[BASE].scope, &gate->losses[BASE], error) &&
         (!gate->rows[GATE_FAILED] || top_choose_rows(top, error));
}

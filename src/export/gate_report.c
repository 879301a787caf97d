#include "export/gate_report.h"

#include <stdio.h>
#include <stdlib.h>

const char *gate_status_name(GateStatus status) {
  static const char *const NAMES[] = {
      [GATE_SKIPPED] = "skipped", [GATE_PASSED] = "passed", [GATE_FAILED] = "failed"};
  return NAMES[status];
}

static double as_percent(int64_t millionths) { return (double)millionths / ONE_PERCENT; }

Value change_percent(Amount base, Amount new) {
  if (base == 0) return new == 0 ? integer_value(0) : NULL_VALUE;
  return simplest_number((double)(100 * (new - base) / fabsl(base)));
}

QuantityText format_change(const Gate *gate, Amount base, Amount new) {
  enum { MAX_DECIMALS = 8 };
  Value change = change_percent(base, new);
  if (change.type == VALUE_NULL) return (QuantityText){"new"};
  double percent = number_as_real(change);
  if (fabs(percent) < 1e-10) return (QuantityText){"0.0%"};
  double limit = as_percent(gate->fail_above);
  QuantityText shown;
  for (int decimals = 1; decimals <= MAX_DECIMALS; decimals++) {
    snprintf(shown.text, sizeof shown.text, fabs(percent) < 1e9 ? "%+.*f%%" : "%+.*e%%", decimals,
             percent);
    if (!gate->is_on || (strtod(shown.text, NULL) > limit) == (percent > limit + 1e-10)) break;
  }
  return shown;
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static void describe_outcome(const Gate *gate, Buffer *out) {
  size_t failed = gate->rows[GATE_FAILED];
  size_t judged = failed + gate->rows[GATE_PASSED];
  if (gate_has_failed(gate)) {
    buffer_add(out, TEXT("Gate failed: "));
    if (gate->whole == GATE_FAILED)
      buffer_add(out, failed ? TEXT("the total and ") : TEXT("the total"));
    if (failed) buffer_printf(out, "%zu of %zu row%s", failed, judged, plural(judged));
  } else if (gate->whole == GATE_PASSED) {
    buffer_printf(out, "Gate passed: neither the total nor any of %zu row%s", judged,
                  plural(judged));
  } else {
    buffer_printf(out, "Gate passed: 0 of %zu row%s", judged, plural(judged));
  }
  buffer_printf(out, " grew by more than %.15g%%.", as_percent(gate->fail_above));
}

void gate_describe(const Gate *gate, const Top *top, const char *emphasis, Buffer *out) {
  const char *unit = profile_metric(&top->profile)->unit;
  Amount base = profile_tally(&top->profile, BASE, 0).total;
  Amount new = profile_tally(&top->profile, NEW, 0).total;
  buffer_add(out, text_of(emphasis));
  describe_outcome(gate, out);
  buffer_add(out, text_of(emphasis));
  bool normalizes = top_selection(top)->normalize;
  if (normalizes) {
    buffer_printf(out, " The trace was first scaled by %.4Lg, to the base's total.",
                  top->profile.sides[NEW].scale);
  }
  // Normalizing makes the totals equal, unless frames are filtered afterwards.
  if (gate->whole != GATE_SKIPPED && (!normalizes || top->profile.has_frame_filters)) {
    buffer_printf(out, " The total went from %s to %s (%s).", format_amount(base, unit).text,
                  format_amount(new, unit).text, format_change(gate, base, new).text);
  }
  size_t skipped = gate->rows[GATE_SKIPPED];
  if (skipped) {
    buffer_printf(out, " Skipped %zu row%s under %.15g%% of the total.", skipped, plural(skipped),
                  as_percent(gate->min_share));
  }
}

static void warn(GateWarnings *warnings, const char *text) {
  snprintf(warnings->texts[warnings->count++], sizeof *warnings->texts, "%s", text);
}

GateWarnings gate_warnings(const Gate *gate, const Top *top) {
  GateWarnings warnings = {0};
  for (int side = NEW; side <= BASE; side++) {
    if (gate->losses[side] == WARNING_KIND_COUNT) continue;
    snprintf(warnings.texts[warnings.count++], sizeof *warnings.texts,
             "The %s may be incomplete, and look cheaper than it was: %s.",
             side == NEW ? "trace" : "base", warning_message(gate->losses[side]));
  }
  bool judged_any =
      gate->whole != GATE_SKIPPED || gate->rows[GATE_PASSED] || gate->rows[GATE_FAILED];
  if (*top->profile.unmatched.message) warn(&warnings, "Part of the selection matches nothing.");
  if (gate->rows_are_gone) {
    warn(&warnings, "Only the base has rows that match the search.");
  } else if (!judged_any) {
    warn(&warnings, "No row was large enough to judge; lower min-share.");
  } else if (!gate->has_changes && gate->whole != GATE_FAILED) {
    warn(&warnings, "No row differs from the base, so both may be the same recording.");
  }
  return warnings;
}

void gate_put_json(const Gate *gate, const Top *top, JsonWriter *json) {
  Buffer words = {0};
  json_begin_object(json, "gate");
  json_put_bool(json, "passed", !gate_has_failed(gate));
  gate_describe(gate, top, "", &words);
  json_put_text(json, "message", buffer_text(&words));
  json_put_value(json, "fail_above", simplest_number(as_percent(gate->fail_above)));
  json_put_value(json, "min_share", simplest_number(as_percent(gate->min_share)));
  if (gate->base) {
    json_begin_object(json, "base");
    json_put_string(json, "id", gate->base->id.text);
    json_put_string(json, "name", gate->base->name);
    json_put_string(json, "recorded", entry_recorded(gate->base).text);
    json_end_object(json);
  }
  json_put_string(json, "total_status", gate_status_name(gate->whole));
  json_put_value(json, "total_change_percent",
                 change_percent(profile_tally(&top->profile, BASE, 0).total,
                                profile_tally(&top->profile, NEW, 0).total));
  json_put_int(json, "failed_rows", (int64_t)gate->rows[GATE_FAILED]);
  json_put_int(json, "passed_rows", (int64_t)gate->rows[GATE_PASSED]);
  json_put_int(json, "skipped_rows", (int64_t)gate->rows[GATE_SKIPPED]);
  GateWarnings warnings = gate_warnings(gate, top);
  json_begin_array(json, "warnings");
  for (size_t i = 0; i < warnings.count; i++) json_put_string(json, NULL, warnings.texts[i]);
  json_end_array(json);
  json_end_object(json);
  json->out->failed |= words.failed;
  buffer_free(&words);
}

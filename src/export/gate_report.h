// Puts the result of gate_judge into words and JSON, in the caller's buffer. The sentences hold no
// text from a trace, so they need no escaping.
#ifndef TRACED_EXPORT_GATE_REPORT_H
#define TRACED_EXPORT_GATE_REPORT_H

#include "analysis/gate.h"
#include "base/quantity.h"

// "skipped", "passed" or "failed".
const char *gate_status_name(GateStatus status);

// The change as a percentage of the base, or NULL for something new.
Value change_percent(Amount base, Amount new);

// The same for people, such as "+12.5%" or "new". Where that would be misleading, it has enough
// digits to show on which side of the gate's limit it is. `gate` may be off.
QuantityText format_change(const Gate *gate, Amount base, Amount new);

// Says whether the gate passed and why, in sentences on one line. `emphasis` goes before and after
// the first.
void gate_describe(const Gate *gate, const Top *top, const char *emphasis, Buffer *out);

// The reasons to doubt the result, a sentence each.
typedef struct {
  size_t count;
  char texts[4][256];
} GateWarnings;

GateWarnings gate_warnings(const Gate *gate, const Top *top);

// Writes the member "gate".
void gate_put_json(const Gate *gate, const Top *top, JsonWriter *json);

#endif

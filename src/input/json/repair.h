// Rewrites one damaged JSON value as strict JSON, so that readers only ever parse strict JSON.
// docs/formats.md lists the repairs.
#ifndef TRACED_INPUT_JSON_REPAIR_H
#define TRACED_INPUT_JSON_REPAIR_H

#include "base/buffer.h"
#include "base/warnings.h"

typedef struct {
  bool repaired;
  bool saw_end;      // the outcome might differ if the text went on
  bool is_too_deep;  // what is inside the value nests deeper than the limit
  size_t size;       // how much of the text the value took, if repaired
  uint32_t repairs;  // bit 1 << WarningKind for each kind of repair
} JsonRepair;

// `text` starts with the value and is padded as for input/json/scan.h. The result replaces the
// contents of `out`, padded too; the caller checks `out` for failure.
JsonRepair json_repair(Text text, Buffer *out);

// Like json_repair, for an element of an array, where other characters may follow a closing quote.
JsonRepair json_repair_element(Text text, Buffer *out);

void json_record_repairs(uint32_t repairs, Warnings *warnings, int64_t offset);

#endif

// Verifies every stored byte of a trace, and repairs what it can. Nothing here owns memory.
#ifndef TRACED_UPKEEP_VERIFY_H
#define TRACED_UPKEEP_VERIFY_H

#include "import/import.h"

typedef enum {
  VERDICT_OK,
  VERDICT_UNFINISHED,  // queued, importing or failed; its upload, if any, is intact
  VERDICT_EVICTED,     // evicted, and the original is still there to rebuild it from
  VERDICT_REPAIRED,
  VERDICT_NEWER,  // stored by a newer release of traced
  VERDICT_DAMAGED,
} Verdict;

const char *verdict_name(Verdict verdict);

// Sets `problem` to what is wrong, or was wrong before a repair. A lost sidecar is always
// rewritten. If `repair` is not NULL, a damaged trace is imported again from its original.
Verdict verify_trace(Store *store, Entry *entry, const ImportOptions *repair, Error *problem);

#endif

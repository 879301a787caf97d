// Reads every byte that the store holds of a trace, and mends what it can. Nothing here owns
// memory.
#ifndef TRACED_UPKEEP_VERIFY_H
#define TRACED_UPKEEP_VERIFY_H

#include "import/import.h"

typedef enum {
  VERDICT_OK,
  VERDICT_UNFINISHED,  // queued, importing or failed, with any upload whole
  VERDICT_EVICTED,     // and its file is still there to rebuild it from
  VERDICT_REPAIRED,
  VERDICT_NEWER,  // a newer traced stored it
  VERDICT_DAMAGED,
} Verdict;

const char *verdict_name(Verdict verdict);

// `problem` gets what is or was wrong. A lost label is always written again. With `repair`, a
// damaged trace is imported again from its original.
Verdict verify_trace(Store *store, Entry *entry, const ImportOptions *repair, Error *problem);

#endif

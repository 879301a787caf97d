// Lets only one thread of the process rebuild a trace at a time. A thread that holds the claim on a
// run may take those on its files, and no others, so nobody waits in a circle.
#ifndef TRACED_IMPORT_CLAIMS_H
#define TRACED_IMPORT_CLAIMS_H

#include "base/progress.h"
#include "store/catalog/entry.h"

// It belongs to the caller, who does not move it until claim_release.
typedef struct Claim {
  TraceId id;
  struct Claim *next;
} Claim;

// Waits while another thread has the claim. Fails only if `progress` cancels that.
bool claim_take(Claim *claim, TraceId id, Progress *progress, Error *error);

void claim_release(Claim *claim);

#endif

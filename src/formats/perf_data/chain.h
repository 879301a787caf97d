// Gives every sample a call chain in the kernel's form, whichever way its stack was recorded: by
// frame pointers, as a copy to unwind, as branches (LBR), or not at all.
//
// A chain is a list of addresses from the leaf up, and of PERF_CONTEXT_ marks that say whose they
// are. The address after a mark is that of an interrupted instruction. The others are return
// addresses.
//
// Zero a Chains and set `machine`, which it borrows. The owner calls chains_free.
#ifndef TRACED_FORMATS_PERF_DATA_CHAIN_H
#define TRACED_FORMATS_PERF_DATA_CHAIN_H

#include "formats/perf_data/machine.h"
#include "formats/perf_data/sample.h"
#include "symbols/unwind.h"

typedef struct {
  Machine *machine;
  Unwinder unwinder;
} Chains;

static inline bool is_context_mark(uint64_t entry) { return entry >= PERF_CONTEXT_MAX; }

// Appends the chain to `out`, as uint64_t. It starts with a mark. `space` is that of the sample's
// process. Returns false if the chain is known to lack its outer frames.
bool chains_add(Chains *chains, const PerfSample *sample, const AddressSpace *space, Buffer *out);

void chains_free(Chains *chains);

#endif

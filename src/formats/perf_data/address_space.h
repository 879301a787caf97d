// The executable mappings of one process, or of the kernel. A zeroed AddressSpace is empty, and its
// owner calls address_space_free.
#ifndef TRACED_FORMATS_PERF_DATA_ADDRESS_SPACE_H
#define TRACED_FORMATS_PERF_DATA_ADDRESS_SPACE_H

#include "base/buffer.h"

typedef struct {
  uint64_t start;
  uint64_t end;
  uint64_t offset;  // the address within the module that `start` has
  uint32_t module;
} Region;

typedef struct {
  Buffer regions;    // Region, ascending and without overlaps
  uint64_t version;  // set by the owner; spaces of the same version have the same regions
} AddressSpace;

// The new region replaces whatever it overlaps. It must not be empty.
bool address_space_map(AddressSpace *space, Region region, Error *error);

bool address_space_copy(AddressSpace *to, const AddressSpace *from, Error *error);

// Returns NULL if nothing is mapped there. The pointer is valid until the space changes.
const Region *address_space_find(const AddressSpace *space, uint64_t address);

static inline uint64_t region_offset_of(const Region *region, uint64_t address) {
  return address - region->start + region->offset;
}

// Leaves the space empty and usable.
void address_space_free(AddressSpace *space);

#endif

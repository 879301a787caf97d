// Looks up addresses as a Frame has them, for readers that do not do that themselves and for stored
// traces. The Symbols owns all that is returned.
#ifndef TRACED_SYMBOLS_STORED_ADDRESSES_H
#define TRACED_SYMBOLS_STORED_ADDRESSES_H

#include "symbols/symbols.h"

typedef struct {
  Module *module;  // NULL if none was found that fits the mapping's kind of address
  bool has_offsets;
  uint64_t base;  // otherwise, what to add to an address
} MappedModule;

MappedModule mapped_module_find(Symbols *symbols, const Mapping *mapping, Error *error);

// Like module_frames. `is_caller` tells that the address is a return address, or just before one.
FrameList mapped_module_frames(const MappedModule *mapped, uint64_t address, bool is_caller,
                               Error *error);

#endif

// The frames and stacks behind keys, as far as they have been fetched, and the ids that they have
// in the trace being built. A zeroed Definitions is empty, and its owner calls definitions_free.
#ifndef TRACED_FLEET_DEFINITIONS_H
#define TRACED_FLEET_DEFINITIONS_H

#include "builder/dictionary.h"
#include "fleet/clickhouse.h"

typedef enum { DEFINED_FRAME, DEFINED_STACK, DEFINED_FUNCTION, DEFINED_KIND_COUNT } DefinedKind;

typedef struct {
  Interner keys;
  Buffer entries;  // by id in `keys`
  size_t fetched;  // how many of the keys have been asked for
} KeyTable;

typedef struct {
  KeyTable tables[DEFINED_KIND_COUNT];
  Buffer rows;
  uint32_t generation;  // an id counts only if it was given in this one
} Definitions;

// Notes a frame or stack for the next definitions_fetch, unless it is known.
bool definitions_want(Definitions *definitions, DefinedKind kind, uint64_t key, Error *error);

bool definitions_fetch(Definitions *definitions, ClickHouse *server, Error *error);

// Forgets the ids, for the next trace.
static inline void definitions_restart(Definitions *definitions) { definitions->generation++; }

// Adds a frame, with its function, or a stack. A stack's parent and frame must have been added.
bool definitions_add(Definitions *definitions, DefinedKind kind, uint64_t key,
                     Dictionary *dictionary, Error *error);

// The id in the dictionary, or 0 for the key 0. Fails if it has not been added.
uint32_t definitions_id(const Definitions *definitions, DefinedKind kind, uint64_t key,
                        Error *error);

// How many frames and stacks it holds.
size_t definitions_count(const Definitions *definitions);

// Leaves it empty and usable.
void definitions_free(Definitions *definitions);

// Says that ClickHouse has other rows than its records promise. Always returns false.
bool fail_incomplete(Error *error);

#endif

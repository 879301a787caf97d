// The mappings of a stored trace, held in memory, and the addresses of a page of its frames. A
// zeroed MappingTable is empty, and its owner calls mapping_table_free.
#ifndef TRACED_STORE_TRACEFILE_MAPPING_TABLE_H
#define TRACED_STORE_TRACEFILE_MAPPING_TABLE_H

#include "base/interner.h"
#include "store/tracefile/frame.h"
#include "store/tracefile/packed_page.h"

typedef struct {
  Interner texts;
  Buffer rows;

  // The columns of the page of frames that was read last. NULL if the trace has no mappings.
  const int64_t *mapping_ids;
  const int64_t *addresses;
} MappingTable;

bool mapping_table_load(MappingTable *table, PackedReader *reader, Error *error);

size_t mapping_table_count(const MappingTable *table);

// Returns a mapping without a file if there is none with this id.
Mapping mapping_table_get(const MappingTable *table, int64_t id);

// Decodes the addresses of a page of `frames`, unless the trace has none.
bool mapping_table_read_page(MappingTable *table, PackedPage *frames, Error *error);

// Sets the mapping and address of the frame in that row of the page.
static inline void mapping_table_locate(const MappingTable *table, size_t row, Frame *frame) {
  frame->mapping =
      table->mapping_ids ? mapping_table_get(table, table->mapping_ids[row]) : (Mapping){0};
  frame->address = frame->mapping.file.size ? (uint64_t)table->addresses[row] : 0;
}

void mapping_table_free(MappingTable *table);

#endif

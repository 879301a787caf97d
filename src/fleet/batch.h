// What an analysis needs of a batch of published traces, which are called its parts. ClickHouse
// adds up the totals: by stack, and for a sum also across the parts. Every row starts with its
// place, and they come in the order of their parts.
//
// The owner sets `plan`, `first` and `count`, zeroes the rest, and calls batch_free.
#ifndef TRACED_FLEET_BATCH_H
#define TRACED_FLEET_BATCH_H

#include "fleet/definitions.h"
#include "fleet/record.h"

// A place is the part's index in the batch, a flag, and an id of a row in that part.
enum { PLACE_FLAG_BIT = 32, PLACE_PART_SHIFT = 33 };

static inline uint64_t place_of(size_t part, bool flag, uint32_t id) {
  return (uint64_t)part << PLACE_PART_SHIFT | (uint64_t)flag << PLACE_FLAG_BIT | id;
}

static inline size_t place_part(uint64_t place) { return (size_t)(place >> PLACE_PART_SHIFT); }
static inline bool place_flag(uint64_t place) { return place >> PLACE_FLAG_BIT & 1; }

// All is borrowed.
typedef struct {
  ClickHouse *server;
  const Records *records;
  Definitions *definitions;
  bool is_sum;
  Text metric;  // empty for all
  bool at_peak;
  // Without this, only the warnings are fetched of the copied tables, and totals have no owner.
  bool has_topology;
  bool lacks_totals;
} BatchPlan;

typedef struct {
  const BatchPlan *plan;
  size_t first;  // in the plan's records
  size_t count;
  // uint64_t: the places of the threads, and with the flag of the tracks, that a sum includes. NULL
  // for all.
  const Buffer *included;

  // The rows that have yet to be read.
  RowReader tree;  // see TreeRow
  RowReader totals;
  RowReader copied[READ_BACK_COUNT];  // the place, and then the columns from `id` on
  Buffer replies[READ_BACK_COUNT + 2];
} Batch;

// How many records from `first` on fit in one batch. It ends before a trace that it already has,
// since a query finds an upload's rows once, however often it lists the upload.
size_t batch_size(const Records *records, size_t first, size_t most, Error *error);

// Also fetches the definitions. Fails if any row is missing.
bool batch_fetch(Batch *batch, Error *error);

// Whether the next row belongs to a part before `end`.
static inline bool has_row_before(const RowReader *in, size_t end) {
  return in->rest.size >= sizeof(uint64_t) && place_part(load_le64(in->rest.data)) < end;
}

// A frame or stack, at the first place where it occurs.
typedef struct {
  DefinedKind kind;
  uint64_t key;
  uint64_t row_count;
} TreeRow;

TreeRow tree_row_read(RowReader *in);

typedef struct {
  uint64_t owner;  // the place of one of the threads or tracks that were added up
  bool is_included;
  Text metric;
  TotalKind kind;
  uint64_t stack;
  int64_t count;
  Amount value;
  uint64_t row_count;
} TotalRow;

TotalRow total_row_read(RowReader *in);

// Reads a row of a copied table into `cells`, which has room for its types. A metric is its name,
// and a function or frame its key. Returns the row's part.
size_t copied_row_read(RowReader *in, CopiedTableId table, Value *cells);

void batch_free(Batch *batch);

#endif

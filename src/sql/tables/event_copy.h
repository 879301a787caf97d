// Copies some columns of an event into a record, for a sorter or an index, and later shows that
// record as a block of one row. Fields can thus read events in any order without decoding their
// blocks again. Nothing here owns memory.
#ifndef TRACED_SQL_TABLES_EVENT_COPY_H
#define TRACED_SQL_TABLES_EVENT_COPY_H

#include "store/tracefile/event_scan.h"

// Throughout, `columns` has a bit for each column of layout.h. A record has the event's position,
// and then those columns.
static inline size_t event_record_words(uint32_t columns) {
  return 1 + (size_t)__builtin_popcount(columns);
}

// A position is a block's number times BLOCK_ROWS, plus a row. Positions are in the order of ids.
static inline int64_t block_position(const BlockIndex *index, const BlockInfo *info) {
  return (info - BUFFER_ITEMS(BlockInfo, &index->blocks)) * BLOCK_ROWS;
}

static inline const BlockInfo *block_at_position(const BlockIndex *index, int64_t position) {
  return BUFFER_ITEMS(BlockInfo, &index->blocks) + (size_t)position / BLOCK_ROWS;
}

static inline int64_t event_position(const EventScan *event) {
  return block_position(&event->trace->indexes[event->kind], event->block->info) +
         (int64_t)event->row;
}

bool event_record_fill(int64_t *record, const EventScan *event, uint32_t columns, Error *error);

// It points into itself, so it must not be moved while it is shown.
typedef struct {
  BlockInfo info;
  Block block;
} EventCopy;

// Makes the record the current event of `scan`, which must be stopped or at an earlier copy, and
// have its trace and kind set. Only `columns` may then be read, and only while the record lasts.
void event_copy_show(EventCopy *copy, const int64_t *record, uint32_t columns, EventScan *scan);

static inline bool event_is_copy(const EventScan *scan) {
  return scan->block && !scan->block->reader;
}

// Call this before stopping or restarting a scan that may be at a copy.
static inline void event_copy_hide(EventScan *scan) {
  if (event_is_copy(scan)) scan->block = NULL;
}

#endif

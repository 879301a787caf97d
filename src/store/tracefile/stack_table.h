// An in-memory table of the parent, depth, name and category of every stack of a stored trace.
// Slices need it because they store only a stack id. A zeroed StackTable is empty, and its owner
// calls stack_table_free.
#ifndef TRACED_STORE_TRACEFILE_STACK_TABLE_H
#define TRACED_STORE_TRACEFILE_STACK_TABLE_H

#include "base/interner.h"
#include "store/db/db.h"

typedef struct {
  uint32_t parent;  // 0 for a root
  uint32_t frame;
  uint32_t depth;
  uint32_t name;  // ids in `strings`
  uint32_t category;
} StackEntry;

typedef struct {
  bool loaded;
  Buffer stacks;  // StackEntry, for ids from 1
  Interner strings;
} StackTable;

// Does nothing if the table is already loaded.
bool stack_table_load(StackTable *table, sqlite3 *db, Error *error);

static inline size_t stack_count(const StackTable *table) {
  return BUFFER_COUNT(StackEntry, &table->stacks);
}

static inline bool stack_table_has(const StackTable *table, int64_t id) {
  return id >= 1 && (uint64_t)id <= stack_count(table);
}

// The functions below require stack_table_has(id). Texts are valid as long as the table.

static inline const StackEntry *stack_entry(const StackTable *table, int64_t id) {
  return BUFFER_ITEMS(StackEntry, &table->stacks) + (id - 1);
}

static inline Text stack_name(const StackTable *table, int64_t id) {
  return interner_key(&table->strings, stack_entry(table, id)->name);
}

static inline Text stack_category(const StackTable *table, int64_t id) {
  return interner_key(&table->strings, stack_entry(table, id)->category);
}

void stack_table_free(StackTable *table);

#endif

#include "store/tracefile/stack_table.h"

#include "store/tracefile/column_codec.h"

static uint32_t intern_column(StackTable *table, sqlite3_stmt *row, int column, Error *error) {
  Text text = db_column_text(row, column);
  return text.data ? interner_add(&table->strings, text, error) : 0;
}

// The ids of frames and of stacks count from 1 without gaps.
static bool is_next_id(sqlite3_stmt *row, const Buffer *entries, Error *error) {
  return (uint64_t)sqlite3_column_int64(row, 0) == BUFFER_COUNT(StackEntry, entries) + 1 ||
         FAIL_DAMAGED(error, "a frame or stack is missing");
}

static bool load_frames(StackTable *table, sqlite3 *db, Buffer *frames, Error *error) {
  sqlite3_stmt *rows =
      db_prepare(db, "SELECT id, name, category FROM frames ORDER BY id", NO_VALUES, error);
  while (db_step(rows, error) && is_next_id(rows, frames, error)) {
    StackEntry frame = {.name = intern_column(table, rows, 1, error),
                        .category = intern_column(table, rows, 2, error)};
    if (!BUFFER_PUSH(frames, frame)) break;
  }
  sqlite3_finalize(rows);
  return buffer_check(frames, error) && !error_occurred(error);
}

static bool add_stack(StackTable *table, sqlite3_stmt *row, const Buffer *frames, Error *error) {
  int64_t parent = sqlite3_column_int64(row, 1);
  uint64_t frame = (uint64_t)sqlite3_column_int64(row, 2) - 1;
  if ((parent && !stack_table_has(table, parent)) || frame >= BUFFER_COUNT(StackEntry, frames)) {
    return FAIL_DAMAGED(error, "a stack names a frame or parent that is missing");
  }
  StackEntry entry = BUFFER_ITEMS(StackEntry, frames)[frame];
  entry.parent = (uint32_t)parent;
  entry.frame = (uint32_t)frame + 1;
  entry.depth = parent ? stack_entry(table, parent)->depth + 1 : 0;
  return BUFFER_PUSH(&table->stacks, entry) || FAIL_MEMORY(error);
}

bool stack_table_load(StackTable *table, sqlite3 *db, Error *error) {
  if (table->loaded) return true;
  Buffer frames = {0};
  if (load_frames(table, db, &frames, error)) {
    sqlite3_stmt *rows =
        db_prepare(db, "SELECT id, parent_id, frame_id FROM stacks ORDER BY id", NO_VALUES, error);
    while (db_step(rows, error) && is_next_id(rows, &table->stacks, error)) {
      if (!add_stack(table, rows, &frames, error)) break;
    }
    sqlite3_finalize(rows);
  }
  buffer_free(&frames);
  if (error_occurred(error)) stack_table_free(table);
  return table->loaded = !error_occurred(error);
}

void stack_table_free(StackTable *table) {
  buffer_free(&table->stacks);
  interner_free(&table->strings);
}

// The parent, depth, name and category of the stacks of a stored trace. Slices need them because
// they store only a stack id. They are loaded on demand, a page at a time, and then stay. The owner
// calls stack_table_free.
#ifndef TRACED_STORE_TRACEFILE_STACK_TABLE_H
#define TRACED_STORE_TRACEFILE_STACK_TABLE_H

#include "store/tracefile/packed_page.h"

typedef struct {
  uint32_t parent;  // 0 for a root, and else lower than the stack's id
  uint32_t frame;
  uint32_t depth;
} StackEntry;

// The names, or the categories, of the frames.
typedef struct {
  Buffer positions;  // TextPosition, for ids from 1; negative for NULL
  Buffer pages;      // Buffer: the texts of each page
} FrameTexts;

// Which pages of one packed table are loaded.
typedef struct {
  PackedPage page;
  size_t row_count;
  size_t loaded_rows;
  Buffer is_loaded;  // bool, by page
} LoadedPages;

typedef struct {
  LoadedPages stack_pages;
  LoadedPages frame_pages;
  Buffer stacks;  // StackEntry, for ids from 1
  FrameTexts names;
  FrameTexts categories;
} StackTable;

// Returns a table with nothing loaded. It borrows `reader`.
StackTable stack_table_open(PackedReader *reader);

static inline size_t stack_count(const StackTable *table) { return table->stack_pages.row_count; }
static inline size_t frame_count(const StackTable *table) { return table->frame_pages.row_count; }

static inline bool stack_table_has(const StackTable *table, int64_t id) {
  return id >= 1 && (uint64_t)id <= stack_count(table);
}

// Loads all stacks and frames.
bool stack_table_load(StackTable *table, Error *error);

// Loads all frames, and no stacks.
bool stack_table_load_frames(StackTable *table, Error *error);

// Loads `count` stacks and their frames. The ids lie `stride` elements apart. One that does not
// exist is damage.
bool stack_table_load_ids(StackTable *table, const int64_t *ids, size_t count, size_t stride,
                          Error *error);

// The functions below need the stack or frame loaded. Texts are valid as long as the table.

static inline const StackEntry *stack_entry(const StackTable *table, int64_t id) {
  return BUFFER_ITEMS(StackEntry, &table->stacks) + (id - 1);
}

static inline Text frame_text(const FrameTexts *texts, uint32_t frame) {
  TextPosition position = BUFFER_ITEMS(TextPosition, &texts->positions)[frame - 1];
  if (position < 0) return NO_TEXT;
  return text_at(BUFFER_ITEMS(Buffer, &texts->pages) + (frame - 1) / PAGE_ROWS, position);
}

static inline Text frame_name(const StackTable *table, uint32_t frame) {
  return frame_text(&table->names, frame);
}

static inline Text frame_category(const StackTable *table, uint32_t frame) {
  return frame_text(&table->categories, frame);
}

static inline Text stack_name(const StackTable *table, int64_t id) {
  return frame_name(table, stack_entry(table, id)->frame);
}

static inline Text stack_category(const StackTable *table, int64_t id) {
  return frame_category(table, stack_entry(table, id)->frame);
}

static inline bool is_row_loaded(const LoadedPages *pages, uint64_t row) {
  return row < pages->row_count && pages->loaded_rows &&
         BUFFER_ITEMS(bool, &pages->is_loaded)[row / PAGE_ROWS];
}

// Like stack_entry, but loads the stack if necessary. Returns NULL on failure.
static inline const StackEntry *stack_table_get(StackTable *table, int64_t id, Error *error) {
  bool ok = is_row_loaded(&table->stack_pages, (uint64_t)id - 1) ||
            stack_table_load_ids(table, &id, 1, 1, error);
  return ok ? stack_entry(table, id) : NULL;
}

void stack_table_free(StackTable *table);

#endif

// The arrays have room for every row, but only the loaded parts are touched, and so take memory.
#include "store/tracefile/stack_table.h"

static LoadedPages no_pages(PackedReader *reader, StoredTableId table) {
  return (LoadedPages){packed_page(reader, table), .row_count = packed_row_count(reader, table)};
}

StackTable stack_table_open(PackedReader *reader) {
  return (StackTable){.stack_pages = no_pages(reader, TABLE_stacks),
                      .frame_pages = no_pages(reader, TABLE_frames)};
}

static size_t page_count(const LoadedPages *pages) {
  return (pages->row_count + PAGE_ROWS - 1) / PAGE_ROWS;
}

static bool begin_page(LoadedPages *pages, uint64_t row, Error *error) {
  if (!packed_page_seek(&pages->page, row)) {
    return FAIL_DAMAGED(error, "it names a stack or frame that is missing");
  }
  return buffer_zero_extend(&pages->is_loaded, page_count(pages)) || FAIL_MEMORY(error);
}

static bool end_page(LoadedPages *pages) {
  pages->loaded_rows += pages->page.count;
  return BUFFER_ITEMS(bool, &pages->is_loaded)[pages->page.first_row / PAGE_ROWS] = true;
}

static bool load_texts(LoadedPages *pages, int index, FrameTexts *texts, Error *error) {
  PackedPage *page = &pages->page;
  const PackedColumn *column = packed_column(page, index, error);
  if (!column) return false;
  if (!buffer_reserve(&texts->positions, pages->row_count * sizeof(TextPosition)) ||
      !buffer_zero_extend(&texts->pages, page_count(pages) * sizeof(Buffer))) {
    return FAIL_MEMORY(error);
  }
  TextPosition *positions = BUFFER_ITEMS(TextPosition, &texts->positions) + page->first_row;
  for (size_t row = 0; row < page->count; row++) {
    positions[row] = column->types[row] == VALUE_TEXT ? column->numbers[row] : -1;
  }
  Buffer *copy = BUFFER_ITEMS(Buffer, &texts->pages) + page->first_row / PAGE_ROWS;
  copy->size = 0;
  return buffer_add(copy, buffer_text(&column->texts)) || FAIL_MEMORY(error);
}

static inline bool load_frame(StackTable *table, int64_t id, Error *error) {
  LoadedPages *pages = &table->frame_pages;
  return is_row_loaded(pages, (uint64_t)id - 1) ||
         (begin_page(pages, (uint64_t)id - 1, error) &&
          load_texts(pages, COLUMN_OF(frames, name), &table->names, error) &&
          load_texts(pages, COLUMN_OF(frames, category), &table->categories, error) &&
          end_page(pages));
}

// A depth can be compared with its parent's only if that is loaded, as it is in stack_table_load.
static bool is_valid_stack(const StackTable *table, uint64_t id, uint64_t parent, uint64_t depth) {
  if (!parent) return !depth;
  if (parent >= id || depth - 1 >= parent) return false;
  const LoadedPages *pages = &table->stack_pages;
  bool has_parent = parent > pages->page.first_row || is_row_loaded(pages, parent - 1);
  return !has_parent || depth == stack_entry(table, (int64_t)parent)->depth + 1;
}

static bool load_stack_page(StackTable *table, int64_t id, Error *error) {
  LoadedPages *pages = &table->stack_pages;
  PackedPage *page = &pages->page;
  if (!begin_page(pages, (uint64_t)id - 1, error)) return false;
  const int64_t *parents = packed_integers(page, COLUMN_OF(stacks, parent_id), error);
  const int64_t *frames = packed_integers(page, COLUMN_OF(stacks, frame_id), error);
  const int64_t *depths = packed_integers(page, COLUMN_OF(stacks, depth), error);
  if (!parents || !frames || !depths) return false;
  if (!buffer_reserve(&table->stacks, pages->row_count * sizeof(StackEntry))) {
    return FAIL_MEMORY(error);
  }
  StackEntry *entries = BUFFER_ITEMS(StackEntry, &table->stacks) + page->first_row;
  for (size_t row = 0; row < page->count; row++) {
    if (!is_valid_stack(table, page->first_row + row + 1, (uint64_t)parents[row],
                        (uint64_t)depths[row])) {
      return FAIL_DAMAGED(error, "a stack does not fit its parent");
    }
    if (!load_frame(table, frames[row], error)) return false;
    entries[row] =
        (StackEntry){(uint32_t)parents[row], (uint32_t)frames[row], (uint32_t)depths[row]};
  }
  return end_page(pages);
}

// The loop has no branch, so that the compiler can vectorise it.
static inline bool all_exist(const StackTable *table, const int64_t *ids, size_t count,
                             size_t stride) {
  uint64_t known = stack_count(table);
  uint64_t signs = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t id = (uint64_t)ids[i * stride];
    signs |= (id - 1) | (known - id);
  }
  return !(signs >> 63);
}

bool stack_table_load_ids(StackTable *table, const int64_t *ids, size_t count, size_t stride,
                          Error *error) {
  const LoadedPages *pages = &table->stack_pages;
  if (pages->loaded_rows == pages->row_count && all_exist(table, ids, count, stride)) return true;
  for (size_t i = 0; i < count; i++) {
    int64_t id = ids[i * stride];
    if (!is_row_loaded(pages, (uint64_t)id - 1) && !load_stack_page(table, id, error)) return false;
  }
  return true;
}

bool stack_table_load_frames(StackTable *table, Error *error) {
  bool ok = true;
  for (size_t row = 0; ok && row < frame_count(table); row += PAGE_ROWS) {
    ok = load_frame(table, (int64_t)row + 1, error);
  }
  return ok;
}

bool stack_table_load(StackTable *table, Error *error) {
  bool ok = stack_table_load_frames(table, error);
  for (size_t row = 0; ok && row < stack_count(table); row += PAGE_ROWS) {
    ok = stack_table_get(table, (int64_t)row + 1, error) != NULL;
  }
  return ok;
}

static void free_texts(FrameTexts *texts) {
  for (size_t i = 0; i < BUFFER_COUNT(Buffer, &texts->pages); i++) {
    buffer_free(BUFFER_ITEMS(Buffer, &texts->pages) + i);
  }
  BUFFERS_FREE(&texts->positions, &texts->pages);
}

void stack_table_free(StackTable *table) {
  packed_page_free(&table->stack_pages.page);
  packed_page_free(&table->frame_pages.page);
  BUFFERS_FREE(&table->stack_pages.is_loaded, &table->frame_pages.is_loaded, &table->stacks);
  free_texts(&table->names);
  free_texts(&table->categories);
}

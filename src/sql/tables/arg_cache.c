#include "sql/tables/arg_cache.h"

enum { IDS_IN_PAGE = 4096 };

// A cell is twice an integer plus 1, or twice an id in `others`, or 0 for NULL.
static int64_t to_cell(ArgCache *cache, Value value, Error *error) {
  if (value.type == VALUE_NULL) return 0;
  if (value.type == VALUE_INTEGER && value.integer >= INT64_MIN / 2 &&
      value.integer <= INT64_MAX / 2) {
    return 2 * value.integer + 1;
  }
  cache->scratch.size = 0;
  buffer_add_char(&cache->scratch, (char)value.type);
  buffer_add(&cache->scratch, value.type == VALUE_TEXT ? value.text : KEY_OF(value.integer));
  if (!buffer_check(&cache->scratch, error)) return 0;
  return 2 * (int64_t)interner_add(&cache->others, buffer_text(&cache->scratch), error);
}

static Value from_cell(const ArgCache *cache, int64_t cell) {
  if (cell & 1) return integer_value(cell >> 1);
  if (!cell) return NULL_VALUE;
  Text key = interner_key(&cache->others, (uint32_t)(cell >> 1));
  assert(key.data);
  if (*key.data == VALUE_TEXT) return text_value(text_after(key, 1));
  Value number = {.type = (ValueType)*key.data};
  memcpy(&number.integer, key.data + 1, sizeof number.integer);  // also the bits of `real`
  return number;
}

static bool fill_page(ArgCache *cache, size_t page, ArgReader read, void *context, Error *error) {
  size_t start = BUFFER_COUNT(int64_t, &cache->cells);
  if (!buffer_zero_extend(&cache->cells, (start + IDS_IN_PAGE) * sizeof(int64_t))) {
    return FAIL_MEMORY(error);
  }
  int64_t *cells = BUFFER_ITEMS(int64_t, &cache->cells) + start;
  for (size_t i = 0; i < IDS_IN_PAGE; i++) {
    cells[i] = to_cell(cache, read(context, (int64_t)(page * IDS_IN_PAGE + i), error), error);
    if (error_occurred(error)) return false;
  }
  BUFFER_ITEMS(size_t, &cache->page_starts)[page] = start + 1;
  return true;
}

Value arg_cache_get(ArgCache *cache, int64_t id, ArgReader read, void *context, Error *error) {
  size_t page = (size_t)id / IDS_IN_PAGE;
  if (!buffer_zero_extend(&cache->page_starts, (page + 1) * sizeof(size_t))) {
    (void)FAIL_MEMORY(error);
    return NULL_VALUE;
  }
  const size_t *start = BUFFER_ITEMS(size_t, &cache->page_starts) + page;
  if (!*start && !fill_page(cache, page, read, context, error)) return NULL_VALUE;
  return from_cell(cache, BUFFER_ITEMS(int64_t, &cache->cells)[*start - 1 + id % IDS_IN_PAGE]);
}

void arg_cache_free(ArgCache *cache) {
  interner_free(&cache->others);
  BUFFERS_FREE(&cache->page_starts, &cache->cells, &cache->scratch);
}

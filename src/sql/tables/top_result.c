#include "sql/tables/top_result.h"

#include <stdlib.h>

static bool set_option(Selection *selection, Text option, Error *error) {
  const char *equals = text_find(option, TEXT("="));
  Text name = equals ? text_between(option.data, equals) : option;
  const SelectionOption *known = selection_option(name);
  if (text_equal(name, TEXT("base")) || text_equal(name, TEXT("normalize"))) {
    return FAIL(error, ERROR_SQL, "a query reads one trace; compare two with `traced top --base`");
  }
  if (!known || !(known->uses & FOR_TOP)) {
    return FAIL(error, ERROR_SQL, "top has no option '%.*s'; give each as 'NAME=VALUE'",
                (int)min_size(name.size, 100), name.data);
  }
  return selection_set(selection, name, equals ? text_after(option, name.size + 1) : NO_TEXT,
                       error);
}

static bool set_options(TopResult *result, const Text *options, Error *error) {
  result->selection = WHOLE_TRACE;
  result->selection.limit = 0;
  for (size_t i = 0; i < MAX_TOP_OPTIONS; i++) {
    if (!options[i].data) continue;
    if (!buffer_add(&result->options[i], options[i])) return FAIL_MEMORY(error);
    if (!set_option(&result->selection, options[i], error)) return false;
  }
  result->selection.wide = true;
  return true;
}

Value top_result_cell(TopResult *result, size_t row, int column) {
  Value cells[MAX_TOP_COLUMNS];
  top_row(&result->top, row - 1, cells);
  return cells[column];
}

// Walks backwards, so that rows with the same name are linked in top's order.
static bool index_names(TopResult *result, Error *error) {
  size_t count = top_row_count(&result->top);
  if (!buffer_zero_extend(&result->first_rows, (count + 1) * sizeof(size_t)) ||
      !buffer_zero_extend(&result->next_rows, (count + 1) * sizeof(size_t))) {
    return FAIL_MEMORY(error);
  }
  for (size_t row = count; row; row--) {
    Value name = top_result_cell(result, row, 0);
    if (name.type == VALUE_NULL) continue;
    uint32_t id = interner_add(&result->names, name.text, error);
    if (!id) return false;
    size_t *first = BUFFER_ITEMS(size_t, &result->first_rows) + id;
    BUFFER_ITEMS(size_t, &result->next_rows)[row] = *first;
    *first = row;
  }
  return true;
}

TopResult *top_result_create(SqlSession *session, const Text options[static MAX_TOP_OPTIONS]) {
  Error *error = &session->error;
  TopResult *result = allocate(sizeof *result, error);
  if (!result) return NULL;
  AnalysisRequest analysis = {session->trace, NULL, &result->selection, &session->progress};
  if (progress_update(&session->progress, 0, error) && set_options(result, options, error) &&
      top_build(&result->top, &analysis, error) && index_names(result, error)) {
    return result;
  }
  top_result_destroy(result);
  return NULL;
}

bool top_result_has_options(const TopResult *result, const Text options[static MAX_TOP_OPTIONS]) {
  for (size_t i = 0; result && i < MAX_TOP_OPTIONS; i++) {
    const Buffer *own = &result->options[i];
    if (!own->data != !options[i].data || !text_equal(buffer_text(own), options[i])) return false;
  }
  return result != NULL;
}

size_t top_result_first_named(const TopResult *result, Text name) {
  return BUFFER_ITEMS(size_t, &result->first_rows)[interner_find(&result->names, name)];
}

void top_result_destroy(TopResult *result) {
  if (!result) return;
  for (size_t i = 0; i < MAX_TOP_OPTIONS; i++) buffer_free(&result->options[i]);
  top_free(&result->top);
  selection_free(&result->selection);
  interner_free(&result->names);
  BUFFERS_FREE(&result->first_rows, &result->next_rows);
  free(result);
}

#include "export/fitted_table.h"

#include "base/display_width.h"
#include "base/escape.h"
#include "export/short_names.h"

enum { GAP = 2 };

// A column that is shown.
typedef struct {
  FittedColumn column;
  size_t full_width;
  size_t width;
  Buffer cells;  // Text
  Buffer shortened;
} Layout;

void fitted_table_add_row(FittedTable *table, const FittedColumn *const *columns,
                          const Value *cells, size_t count) {
  assert(count <= MAX_FITTED_COLUMNS && (!table->row_count || count == table->column_count));
  table->column_count = count;
  table->row_count++;
  for (size_t i = 0; i < count; i++) {
    table->columns[i] = columns[i];
    if (cells[i].type == VALUE_TEXT) escape_terminal(&table->texts, cells[i].text);
    BUFFER_PUSH(&table->ends, table->texts.size);
  }
}

static Layout measure(const FittedTable *table, size_t column) {
  Layout layout = {.column = *table->columns[column]};
  const size_t *ends = BUFFER_ITEMS(size_t, &table->ends);
  const char *texts = buffer_text(&table->texts).data;
  for (size_t at = column; at < BUFFER_COUNT(size_t, &table->ends); at += table->column_count) {
    Text cell = text_between(texts + (at ? ends[at - 1] : 0), texts + ends[at]);
    BUFFER_PUSH(&layout.cells, cell);
    layout.full_width = max_size(layout.full_width, display_width(cell));
  }
  if (layout.full_width)
    layout.full_width = max_size(layout.full_width, strlen(layout.column.name));
  return layout;
}

static size_t line_width(const Layout *layouts, size_t count) {
  size_t width = 0;
  for (size_t i = 0; i < count; i++) width += layouts[i].width ? layouts[i].width + GAP : 0;
  return width - min_size(width, GAP);
}

// A column that is left out gets the width 0.
static void drop_columns(Layout *layouts, size_t count, size_t width) {
  for (Layout *layout = layouts; layout < layouts + count; layout++) {
    size_t wanted = layout->column.wanted_width;
    layout->width = wanted ? min_size(layout->full_width, wanted) : layout->full_width;
  }
  for (int order = 1; order <= MAX_FITTED_COLUMNS && line_width(layouts, count) > width; order++) {
    for (size_t i = 0; i < count; i++) {
      if (layouts[i].column.drop_order == order) layouts[i].width = 0;
    }
  }
}

// Narrows the columns of text to their minimum, and widens them in turn while there is room.
static void share_room(Layout *layouts, size_t count, size_t width) {
  for (Layout *layout = layouts; layout < layouts + count; layout++) {
    if (!layout->width || !layout->column.wanted_width) continue;
    size_t min_width = max_size(MIN_NAME_WIDTH, strlen(layout->column.name));
    layout->width = min_size(layout->full_width, width == SIZE_MAX ? SIZE_MAX : min_width);
  }
  for (size_t used = line_width(layouts, count); used < width; used++) {
    Layout *narrowest = NULL;
    for (Layout *layout = layouts; layout < layouts + count; layout++) {
      if (!layout->width || layout->width == layout->full_width) continue;
      if (!narrowest || layout->width * narrowest->column.wanted_width <
                            narrowest->width * layout->column.wanted_width) {
        narrowest = layout;
      }
    }
    if (!narrowest) break;
    narrowest->width++;
  }
}

static void write_rows(const FittedTable *table, const Layout *layouts, Buffer *out) {
  enum { MAX_UNFITTED_PADDING = 80 };  // so that one huge name does not widen every line
  RowWriter writer = {table->format, .max_column_width = table->width == SIZE_MAX
                                                             ? MAX_UNFITTED_PADDING
                                                             : SIZE_MAX};
  for (size_t row = 0; row <= table->row_count; row++) {
    Value cells[MAX_FITTED_COLUMNS];
    size_t count = 0;
    for (const Layout *layout = layouts; layout < layouts + table->column_count; layout++) {
      if (!layout->width) continue;
      if (!layout->column.wanted_width) writer.figure_columns |= 1U << count;
      cells[count++] = row ? text_value(BUFFER_ITEMS(Text, &layout->cells)[row - 1])
                           : string_value(layout->column.name);
    }
    rows_write(&writer, cells, count, out);
  }
  rows_finish(&writer, NULL, out);
  buffer_add_char(out, '\n');
  rows_free(&writer);
}

void fitted_table_write(FittedTable *table, Buffer *out) {
  Layout layouts[MAX_FITTED_COLUMNS] = {0};
  size_t count = table->column_count;
  bool ok = !table->texts.failed && !table->ends.failed;
  for (size_t i = 0; ok && i < count; i++) {
    layouts[i] = measure(table, i);
    ok = !layouts[i].cells.failed;
  }
  drop_columns(layouts, count, table->width);
  share_room(layouts, count, table->width);
  for (Layout *layout = layouts; ok && layout < layouts + count; layout++) {
    if (!layout->width || layout->width == layout->full_width) continue;
    ok = shorten_names(BUFFER_ITEMS(Text, &layout->cells), table->row_count, layout->width,
                       &layout->shortened);
  }
  if (ok && table->row_count) write_rows(table, layouts, out);
  out->failed |= !ok;
  for (size_t i = 0; i < count; i++) BUFFERS_FREE(&layouts[i].cells, &layouts[i].shortened);
  table->column_count = table->row_count = table->texts.size = table->ends.size = 0;
}

void fitted_table_free(FittedTable *table) { BUFFERS_FREE(&table->texts, &table->ends); }

#include "symbols/symbol_table.h"

#include <stdlib.h>

typedef struct {
  Symbol symbol;
  size_t name_start;
  size_t name_size;
} Entry;

static Text name_of(const SymbolTable *table, const Entry *entry) {
  return (Text){buffer_text(&table->names).data + entry->name_start, entry->name_size};
}

void symbol_table_add(SymbolTable *table, Text name, Symbol symbol) {
  Entry entry = {symbol, table->names.size, name.size};
  if (buffer_add(&table->names, name)) BUFFER_PUSH(&table->entries, entry);
}

static int compare_starts(const void *left, const void *right) {
  const Entry *a = left;
  const Entry *b = right;
  if (a->symbol.start != b->symbol.start) return a->symbol.start < b->symbol.start ? -1 : 1;
  return (a->name_start > b->name_start) - (a->name_start < b->name_start);
}

static size_t leading_underscores(Text name) {
  size_t count = 0;
  while (count < name.size && name.data[count] == '_') count++;
  return count;
}

// Chooses among aliases as perf does, so that both tools show the same name.
static bool is_better(const SymbolTable *table, const Entry *a, const Entry *b) {
  if (!a->name_size || !b->name_size) return a->name_size;
  if (a->symbol.is_unsized != b->symbol.is_unsized) return b->symbol.is_unsized;
  if (a->symbol.binding != b->symbol.binding) return a->symbol.binding > b->symbol.binding;
  size_t a_underscores = leading_underscores(name_of(table, a));
  size_t b_underscores = leading_underscores(name_of(table, b));
  if (a_underscores != b_underscores) return a_underscores < b_underscores;
  return a->name_size > b->name_size;
}

bool symbol_table_finish(SymbolTable *table, Aliases aliases, Error *error) {
  if (!buffer_check(&table->entries, error) || !buffer_check(&table->names, error)) return false;
  Entry *entries = BUFFER_ITEMS(Entry, &table->entries);
  size_t count = BUFFER_COUNT(Entry, &table->entries);
  if (count) qsort(entries, count, sizeof *entries, compare_starts);
  ranges_free(&table->ranges);
  for (size_t next = 0; next < count;) {
    size_t best = next++;
    for (; next < count && entries[next].symbol.start == entries[best].symbol.start; next++)
      if ((aliases == ALIASES_LAST_WINS && entries[next].name_size) ||
          is_better(table, &entries[next], &entries[best]))
        best = next;
    Symbol symbol = entries[best].symbol;
    if (symbol.is_unsized && next < count && entries[next].symbol.start < symbol.end)
      symbol.end = entries[next].symbol.start;
    if (entries[best].name_size)
      ranges_add(&table->ranges, symbol.start, symbol.end, (uint32_t)best);
  }
  return ranges_sort(&table->ranges, error);
}

Text symbol_table_name_at(const SymbolTable *table, uint64_t address) {
  const Range *range = ranges_find(&table->ranges, address);
  return range ? name_of(table, &BUFFER_ITEMS(Entry, &table->entries)[range->id]) : TEXT("");
}

bool symbol_table_find(const SymbolTable *table, Text name, uint64_t *address) {
  const Entry *entries = BUFFER_ITEMS(Entry, &table->entries);
  for (size_t i = 0; i < BUFFER_COUNT(Entry, &table->entries); i++) {
    if (!text_equal(name_of(table, &entries[i]), name)) continue;
    *address = entries[i].symbol.start;
    return true;
  }
  return false;
}

void symbol_table_free(SymbolTable *table) {
  BUFFERS_FREE(&table->entries, &table->names);
  ranges_free(&table->ranges);
}

#include "symbols/text_tables.h"

// kallsyms has no sizes. This keeps the last symbol of the kernel or of a module from also naming
// the unlisted code that lies far behind it.
enum { MAX_KERNEL_FUNCTION_SIZE = 256 << 10 };

// Removes from `text` what comes before the first `separator`, and that too. Returns the former.
static Text take_until(Text *text, char separator) {
  const char *found = text->size ? memchr(text->data, separator, text->size) : NULL;
  Text taken = found ? text_between(text->data, found) : *text;
  *text = text_after(*text, taken.size + (found != NULL));
  return taken;
}

static Text take_line(Text *text) {
  Text line = take_until(text, '\n');
  if (line.size && line.data[line.size - 1] == '\r') line.size--;
  return line;
}

static bool take_hex(Text *line, uint64_t *value) {
  Text word = take_until(line, ' ');
  if (text_starts_with(word, TEXT("0x"))) word = text_after(word, 2);
  *value = 0;
  for (size_t i = 0; i < word.size; i++) {
    int digit = hex_digit(word.data[i]);
    if (digit < 0 || *value >> 60) return false;
    *value = *value << 4 | (uint64_t)digit;
  }
  return word.size;
}

bool kallsyms_read(Text text, SymbolTable *table, Error *error) {
  while (text.size) {
    Text line = take_line(&text);
    Symbol symbol = {.is_unsized = true};
    // The kernel shows zeros to a reader who may not know its addresses.
    if (!take_hex(&line, &symbol.start) || !symbol.start) continue;
    Text type = take_until(&line, ' ');
    if (type.size != 1) continue;
    if (__builtin_add_overflow(symbol.start, MAX_KERNEL_FUNCTION_SIZE, &symbol.end))
      symbol.end = UINT64_MAX;
    char letter = type.data[0];
    symbol.binding = letter == 'T' ? BINDING_GLOBAL : letter == 't' ? BINDING_LOCAL : BINDING_WEAK;
    bool is_code = letter == 'T' || letter == 't' || letter == 'W' || letter == 'w';
    symbol_table_add(table, is_code ? take_until(&line, '\t') : TEXT(""), symbol);
  }
  // As in perf, and so __x64_sys_getpid is preferred to __ia32_sys_getpid.
  return symbol_table_finish(table, ALIASES_LAST_WINS, error);
}

bool jit_map_read(Text text, SymbolTable *table, Error *error) {
  while (text.size) {
    Text line = take_line(&text);
    uint64_t start;
    uint64_t size;
    if (take_hex(&line, &start) && take_hex(&line, &size) && size && line.size)
      symbol_table_add(table, line, (Symbol){.start = start, .end = start + size});
  }
  return symbol_table_finish(table, ALIASES_LAST_WINS, error);
}

bool is_kallsyms_name(Text name) { return text_find(name, TEXT("kallsyms")); }

bool is_kallsyms(Text name, Text head) {
  uint64_t address;
  return is_kallsyms_name(name) && take_hex(&head, &address) && take_until(&head, ' ').size == 1;
}

bool is_jit_map_name(Text name) {
  int64_t pid;
  return text_equal(take_until(&name, '-'), TEXT("perf")) &&
         text_to_int64(take_until(&name, '.'), &pid) && text_equal(name, TEXT("map"));
}

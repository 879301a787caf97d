#include "symbols/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

// Back references let a short symbol stand for a name of any length.
enum { MAX_SYMBOL_SIZE = 4096, MAX_NAME_SIZE = 1 << 16 };

typedef struct {
  Buffer *out;
  jmp_buf too_long;
} Printer;

typedef int Demangler(const char *symbol, int options, demangle_callbackref print, void *printer);

// A jump is the only way to stop libiberty. It holds heap memory only while it prints a Rust
// identifier that is not ASCII, so the jump waits for a piece that is.
static void print_piece(const char *piece, size_t size, void *context) {
  Printer *printer = context;
  if (printer->out->size <= MAX_NAME_SIZE && buffer_append(printer->out, piece, size)) return;
  for (size_t i = 0; i < size; i++) {
    if (piece[i] & 0x80) return;
  }
  longjmp(printer->too_long, 1);
}

static bool run_demangler(Demangler *demangler, const char *symbol, Buffer *out) {
  Printer printer = {.out = out};
  out->size = 0;
  if (setjmp(printer.too_long)) return false;
  return demangler(symbol, DMGL_NO_OPTS, print_piece, &printer) && out->size &&
         out->size <= MAX_NAME_SIZE;
}

// Flame graph tools mark a frame with a suffix such as "_[k]".
static size_t symbol_size(Text name) {
  size_t size = 0;
  for (; size < name.size; size++) {
    unsigned char c = (unsigned char)name.data[size];
    if (!isalnum(c) && c != '_' && c != '$' && c != '.') break;
  }
  return size - text_starts_with(text_after(name, size - 1), TEXT("_["));
}

Text demangle(Text name, Buffer *out) {
  if (!may_be_mangled(name)) return name;
  size_t size = symbol_size(name);
  if (size > MAX_SYMBOL_SIZE) return name;
  char copy[MAX_SYMBOL_SIZE + 1];
  memcpy(copy, name.data, size);
  copy[size] = '\0';
  const char *symbol = copy + (name.data[1] == '_');
  // A legacy symbol of Rust is also a valid one of C++, so Rust goes first.
  if (!run_demangler(rust_demangle_callback, symbol, out) &&
      !run_demangler(cplus_demangle_v3_callback, symbol, out)) {
    return name;
  }
  return buffer_add(out, text_after(name, size)) ? buffer_text(out) : name;
}

#include "symbols/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

// Back references let a short symbol stand for a name of any length.
enum { MAX_SYMBOL_SIZE = 4096, MAX_NAME_SIZE = 1 << 16 };

// libiberty refuses a longer one, to bound its recursion.
enum { MAX_CPP_SYMBOL_SIZE = DEMANGLE_RECURSION_LIMIT / 2 };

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

typedef const struct demangle_component *Component;

// Appends the components that libiberty goes on to when it looks for a pack of parameters.
static void add_children(Component parent, Buffer *pending) {
  Component children[2] = {0};
  switch ((int)parent->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
      return;
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
      children[0] = parent->u.s_unary_num.sub;
      break;
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
      children[0] = parent->u.s_extended_operator.name;
      break;
    case DEMANGLE_COMPONENT_CTOR:
      children[0] = parent->u.s_ctor.name;
      break;
    case DEMANGLE_COMPONENT_DTOR:
      children[0] = parent->u.s_dtor.name;
      break;
    default:
      children[0] = parent->u.s_binary.left;
      children[1] = parent->u.s_binary.right;
  }
  if (children[0]) buffer_append(pending, (const void *)&children[0], sizeof(Component));
  if (children[1]) buffer_append(pending, (const void *)&children[1], sizeof(Component));
}

// libiberty searches the whole tree for a pack without printing, so no limit on the output stops
// it. Each back reference, which starts with an S, can double that tree.
static bool has_huge_tree(const char *symbol, Buffer *pending) {
  enum { HARMLESS_REFERENCES = 8, MAX_COMPONENTS = 1 << 16 };
  size_t references = 0;
  for (const char *at = symbol; *at; at++) references += *at == 'S';
  if (references <= HARMLESS_REFERENCES) return false;
  void *memory = NULL;
  Component root = cplus_demangle_v3_components(symbol, DMGL_NO_OPTS, &memory);
  if (!root) return true;
  pending->size = 0;
  add_children(root, pending);
  for (size_t count = 0; pending->size && count < MAX_COMPONENTS; count++) {
    Component next = *BUFFER_LAST(Component, pending);
    pending->size -= sizeof(Component);
    add_children(next, pending);
  }
  free(memory);
  return pending->size || pending->failed;
}

// Nor does it stop libiberty from counting through the lifetimes that a type of Rust binds, whose
// number follows FG or DG in base 62.
static bool binds_many_lifetimes(const char *symbol) {
  enum { MAX_DIGITS = 2 };
  for (const char *at = symbol + 1; (at = strchr(at, 'G')); at++) {
    if (at[-1] != 'F' && at[-1] != 'D') continue;
    size_t digits = 0;
    while (isalnum((unsigned char)at[1 + digits])) digits++;
    if (digits > MAX_DIGITS && at[1 + digits] == '_') return true;
  }
  return false;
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
  if (symbol[1] == 'R' && binds_many_lifetimes(symbol)) return name;
  // A legacy symbol of Rust is also a valid one of C++, so Rust goes first.
  if (!run_demangler(rust_demangle_callback, symbol, out) &&
      (size > MAX_CPP_SYMBOL_SIZE || has_huge_tree(symbol, out) ||
       !run_demangler(cplus_demangle_v3_callback, symbol, out))) {
    return name;
  }
  return buffer_add(out, text_after(name, size)) ? buffer_text(out) : name;
}

#include "formats/pprof/names.h"

Text pprof_name_after_module(Text module, Buffer *out) {
  if (!module.size) return TEXT("<unknown>");
  size_t start = module.size;
  while (start && module.data[start - 1] != '/') start--;
  out->size = 0;
  buffer_add_char(out, '[');
  buffer_add(out, text_after(module, start));
  buffer_add_char(out, ']');
  return buffer_text(out);
}

// The exceptions are Java's "List.<init>" and Go's "(*List[int]).Push".
static bool looks_like_cpp(Text name) {
  bool has_mark = text_find(name, TEXT("::"));
  for (const char *mark = "<>[]"; *mark; mark++) has_mark |= !!memchr(name.data, *mark, name.size);
  return has_mark && !text_find(name, TEXT(".<")) && !text_find(name, TEXT("])."));
}

// Removes each balanced pair of brackets with its contents, up to the first unbalanced bracket.
static void remove_brackets(Buffer *name, char open, char close) {
  size_t kept = 0;
  size_t rest = 0;
  size_t depth = 0;
  for (size_t at = 0; at < name->size && (depth || name->data[at] != close); at++) {
    char c = name->data[at];
    if (c == open) depth++;
    if (!depth) name->data[kept++] = c;
    if (c == close) depth--;
    if (!depth) rest = at + 1;
  }
  memmove(name->data + kept, name->data + rest, name->size - rest);
  name->size -= rest - kept;
}

Text pprof_shorten_system_name(Text name, Buffer *out) {
  out->size = 0;
  if (!looks_like_cpp(name) || !buffer_add(out, name)) return name;
  remove_brackets(out, '(', ')');
  remove_brackets(out, '<', '>');
  return buffer_text(out);
}

bool pprof_is_mangled(Text name) {
  if (text_starts_with(name, TEXT("__"))) name = text_after(name, 1);  // as on macOS
  return text_starts_with(name, TEXT("_Z")) || text_starts_with(name, TEXT("_R"));
}

// Returns the length of the name at the start of `text` whose parentheses hold no parameters, or 0.
static size_t reserved_length(Text text) {
  const Text reserved[] = {TEXT("(anonymous namespace)"), TEXT("operator()")};
  for (size_t i = 0; i < COUNT_OF(reserved); i++) {
    if (text_starts_with(text, reserved[i])) return reserved[i].size;
  }
  return 0;
}

Text pprof_name_before_parameters(Text name) {
  if (text_starts_with(name, TEXT("."))) name = text_after(name, 1);  // as on PowerPC
  size_t end = 0;
  while (end < name.size) {
    size_t reserved = reserved_length(text_after(name, end));
    if (!reserved && name.data[end] == '(') break;
    end += reserved ? reserved : 1;
  }
  return (Text){name.data, end};
}

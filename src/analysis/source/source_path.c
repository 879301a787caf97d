#include "analysis/source/source_path.h"

static bool is_separator(char c) { return c == '/' || c == '\\'; }

// Returns NO_TEXT unless `url` is one, such as file:///app.js or http://host/app.js?v=2.
static Text path_in_url(Text url) {
  const char *mark = text_find(url, TEXT("://"));
  if (!mark || memchr(url.data, '/', (size_t)(mark - url.data))) return NO_TEXT;
  const char *end = url.data + url.size;
  const char *start = mark + strlen("://");
  while (start < end && *start != '/') start++;
  const char *stop = start;
  while (stop < end && *stop != '?' && *stop != '#') stop++;
  return text_between(start, stop);
}

static void add_component(Buffer *out, Text component, bool is_encoded) {
  if (out->size && out->data[out->size - 1] != '/') buffer_add_char(out, '/');
  for (size_t i = 0; i < component.size; i++) {
    const char *at = component.data + i;
    bool is_code = is_encoded && *at == '%' && i + 2 < component.size && hex_digit(at[1]) >= 0 &&
                   hex_digit(at[2]) >= 0;
    buffer_add_char(out, (char)(is_code ? 16 * hex_digit(at[1]) + hex_digit(at[2]) : *at));
    if (is_code) i += 2;
  }
}

Text source_path_normalize(Text path, Buffer *out) {
  out->size = 0;
  if (!path.size) return TEXT("");
  Text in_url = path_in_url(path);
  if (in_url.data) path = in_url;
  if (path.size && is_separator(*path.data)) buffer_add_char(out, '/');
  for (size_t start = 0, end = 0; start < path.size; start = ++end) {
    while (end < path.size && !is_separator(path.data[end])) end++;
    Text component = {path.data + start, end - start};
    Text last = source_path_base_name(buffer_text(out));
    if (text_equal(component, TEXT("..")) && last.size && !text_equal(last, TEXT(".."))) {
      out->size -= last.size;
      if (out->size > 1) out->size--;
    } else if (component.size && !text_equal(component, TEXT("."))) {
      add_component(out, component, in_url.data != NULL);
    }
  }
  return buffer_text(out);
}

Text source_path_base_name(Text path) {
  const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
  return slash ? text_between(slash + 1, path.data + path.size) : path;
}

static Text without_root(Text path) {
  if (text_starts_with(path, TEXT("/"))) path = text_after(path, 1);
  while (text_starts_with(path, TEXT("../"))) path = text_after(path, strlen("../"));
  return path;
}

PathMatch source_path_match(Text a, Text b) {
  a = without_root(a);
  b = without_root(b);
  size_t length = 0;
  for (; a.size && b.size; length++) {
    Text name = source_path_base_name(a);
    if (!text_equal(name, source_path_base_name(b))) break;
    a.size -= name.size + (a.size > name.size);
    b.size -= name.size + (b.size > name.size);
  }
  return (PathMatch){length, a.size, b.size};
}

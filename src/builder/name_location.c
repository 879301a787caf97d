#include "builder/name_location.h"

static bool has_suffix(Text text, Text suffix) {
  return text.size >= suffix.size && text_equal(text_after(text, text.size - suffix.size), suffix);
}

static bool has_char(Text text, char c) { return text.size && memchr(text.data, c, text.size); }

// Python's names for code that has no file.
static bool is_pseudo_file(Text path) {
  static const char *const STARTS[] = {"<frozen ",       "<string>",           "<stdin>",
                                       "<python-input-", "<ipython-input-",    "<eval_with_key>",
                                       "<decorator-gen", "<__array_function__"};
  for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
    if (text_starts_with(path, text_of(STARTS[i]))) return true;
  }
  return false;
}

static bool has_source_extension(Text path) {
  static const char *const EXTENSIONS[] = {
      "py",  "pyx", "pxd", "pxi", "pyw", "rb",  "erb",  "rake", "ru",    "js", "mjs",
      "cjs", "jsx", "ts",  "tsx", "c",   "cc",  "cpp",  "cxx",  "h",     "hh", "hpp",
      "cu",  "cuh", "rs",  "go",  "lua", "php", "java", "kt",   "scala", "jl", "R"};
  const char *dot = memrchr(path.data, '.', path.size);
  if (!dot || dot == path.data) return false;
  Text extension = text_between(dot + 1, path.data + path.size);
  for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
    if (text_equal(extension, text_of(EXTENSIONS[i]))) return true;
  }
  return false;
}

// In "https://docs.rs", what looks like an extension belongs to the host.
static bool is_only_host(Text path) {
  const char *slashes = text_find(path, TEXT("://"));
  return slashes && !has_char(text_between(slashes + 3, path.data + path.size), '/');
}

// A space before the first separator is taken for prose, as in "error in job.py".
static bool starts_with_words(Text path) {
  size_t i = 0;
  while (i < path.size && path.data[i] != ' ' && path.data[i] != '/' && path.data[i] != '\\') i++;
  return i < path.size && path.data[i] == ' ';
}

static bool is_source_file(Text path) {
  if (!path.size) return false;
  if (path.data[0] == '<') return is_pseudo_file(path);
  bool is_script = path.data[0] == '/' && text_find(path, TEXT("/bin/"));
  return (has_source_extension(path) || is_script || text_starts_with(path, TEXT("node:"))) &&
         !starts_with_words(path) && !is_only_host(path);
}

// Removes `separator` and a number from the end of `text`, if they are there.
static bool take_number(Text *text, char separator, int64_t *number) {
  size_t start = text->size;
  while (start && is_digit(text->data[start - 1])) start--;
  int64_t value;
  if (start == text->size || !start || text->data[start - 1] != separator ||
      !text_to_int64(text_after(*text, start), &value) || value > UINT32_MAX) {
    return false;
  }
  text->size = start - 1;
  *number = value;
  return true;
}

// Removes ":LINE" or ":LINE:COLUMN" from the end of `text`.
static bool take_line(Text *text, int64_t *line) {
  if (!take_number(text, ':', line)) return false;
  take_number(text, ':', line);
  return true;
}

// Paths can hold parentheses too, as in "Program Files (x86)".
static const char *find_opening_parenthesis(Text text) {
  size_t depth = 0;
  for (size_t i = text.size; i-- > 0;) {
    if (text.data[i] == ')') depth++;
    if (text.data[i] == '(' && !--depth) return text.data + i;
  }
  return NULL;
}

static bool parse_parenthesized(Text name, NameLocation *location) {
  const char *open = has_suffix(name, TEXT(")")) ? find_opening_parenthesis(name) : NULL;
  if (!open || open - name.data < 2 || open[-1] != ' ') return false;
  location->function = text_between(name.data, open - 1);
  location->file = text_between(open + 1, name.data + name.size - 1);
  // Without a line, other files are more likely what the function works on: "compile (main.c)".
  return take_line(&location->file, &location->line) || has_suffix(location->file, TEXT(".py")) ||
         is_pseudo_file(location->file);
}

static bool parse_pytorch(Text name, NameLocation *location) {
  const Text separator = TEXT("): ");
  const char *found = text_find(name, separator);
  if (!found) return false;
  location->file = text_between(name.data, found);
  location->function = text_between(found + separator.size, name.data + name.size);
  location->is_definition = true;
  return location->function.size && take_number(&location->file, '(', &location->line);
}

// V8 starts with the kind of code, and a mark for the compiler that made it.
static bool parse_perf_map(Text name, NameLocation *location) {
  static const char *const KINDS[] = {
      "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
  if (!take_line(&name, &location->line)) return false;
  bool has_kind = false;
  for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
    has_kind |= text_starts_with(name, text_of(KINDS[i]));
  }
  if (!has_kind) return false;
  // Both the function ("get size") and an absolute path can hold spaces.
  const char *space = text_find(name, TEXT(" /"));
  if (!space) space = memrchr(name.data, ' ', name.size);
  if (!space) return false;
  location->function = text_between(name.data, space);
  location->file = text_between(space + 1, name.data + name.size);
  location->is_definition = true;
  return true;
}

static bool parse_rbspy(Text name, NameLocation *location) {
  const Text separator = TEXT(" - ");
  const char *found = take_line(&name, &location->line) ? text_find(name, separator) : NULL;
  if (!found || found == name.data) return false;
  location->function = text_between(name.data, found);
  location->file = text_between(found + separator.size, name.data + name.size);
  return true;
}

static bool parse_austin(Text name, NameLocation *location) {
  if (!take_number(&name, ':', &location->line)) return false;
  const char *colon = memrchr(name.data, ':', name.size);
  if (!colon) return false;
  location->file = text_between(name.data, colon);
  location->function = text_between(colon + 1, name.data + name.size);
  return location->function.size && !is_digit(location->function.data[0]);
}

bool name_location(Text name, NameLocation *location) {
  static bool (*const PARSERS[])(Text, NameLocation *) = {
      parse_parenthesized, parse_pytorch, parse_perf_map, parse_rbspy, parse_austin};
  // Every form has a colon or ends in a parenthesis, and most names do neither.
  if (!has_char(name, ':') && !has_suffix(name, TEXT(")"))) return false;
  for (size_t i = 0; i < COUNT_OF(PARSERS); i++) {
    NameLocation found = {0};
    if (PARSERS[i](name, &found) && is_source_file(found.file)) {
      *location = found;
      return true;
    }
  }
  return false;
}

// VizTracer writes a function's first line in the form that py-spy uses for the current line.
static bool is_from_viztracer(const Frame *frame) {
  return text_equal(frame->category, TEXT("fee")) || text_equal(frame->category, TEXT("FEE"));
}

void frame_locate(Frame *frame) {
  NameLocation location;
  if (frame->file.size || frame->line_file.size || !name_location(frame->name, &location)) return;
  frame->file = location.file;
  if (!frame->line) frame->line = location.line;
  if (!frame->start_line && (location.is_definition || is_from_viztracer(frame))) {
    frame->start_line = location.line;
  }
}

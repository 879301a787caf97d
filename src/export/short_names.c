#include "export/short_names.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/display_width.h"
#include "base/numbers.h"

#define ELLIPSIS "…"

enum { MAX_EXCERPTS = 3, MIN_EXCERPT_WIDTH = 6, MAX_ROUNDS = 6 };

typedef struct {
  size_t start;
  size_t size;
} Span;

typedef struct {
  size_t index;  // in the caller's array
  Text full;
  Span simplified;  // in Shortener.simplified
  bool needs_full;  // it fits, or differs from another only in what simplifying drops
  // Where it differs from names that it would otherwise look like, in ascending order. An excerpt
  // from each of these offsets is shown.
  size_t differences[MAX_EXCERPTS];
  size_t difference_count;
  Span shown;  // in Shortener.shown
} ShortName;

typedef struct {
  size_t width;
  Buffer names;  // ShortName
  Buffer simplified;
  Buffer *shown;
} Shortener;

static bool has(Text text, const char *part) { return text_find(text, text_of(part)) != NULL; }

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

// Returns a C++ signature without its list of parameters, and any other name whole.
static Text without_parameters(Text name) {
  size_t depth = 0;
  for (size_t at = name.size; at > 1 && name.data[name.size - 1] == ')'; at--) {
    depth += name.data[at - 1] == ')';
    if (name.data[at - 1] != '(' || --depth) continue;
    bool follows_name = is_word_character(name.data[at - 2]) || name.data[at - 2] == '>';
    return follows_name && name.size - at > 2 ? (Text){name.data, at - 1} : name;
  }
  return name;
}

// The size of the namespace and "::" that `text` starts with, or 0. A capital suggests a class.
static size_t namespace_size(Text text) {
  const Text anonymous = TEXT("(anonymous namespace)::");
  if (text_starts_with(text, anonymous)) return anonymous.size;
  size_t size = 0;
  while (size < text.size && is_word_character(text.data[size])) size++;
  bool is_qualifier = size && text_starts_with(text_after(text, size), TEXT("::"));
  return is_qualifier && !isupper((unsigned char)*text.data) ? size + strlen("::") : 0;
}

// Drops what says least about a C++ function: `void`, its parameters and, if it is a template that
// is still too wide, the namespaces.
static void simplify(Text name, size_t width, Buffer *out) {
  Text rest = without_parameters(name);
  Text parameters = rest.size < name.size ? TEXT("(" ELLIPSIS ")") : TEXT("");
  if (text_starts_with(rest, TEXT("void "))) rest = text_after(rest, strlen("void "));
  bool drops_namespaces = has(rest, "<") && display_width(rest) + display_width(parameters) > width;
  for (bool is_in_word = false; rest.size;) {
    size_t skipped = drops_namespaces && !is_in_word ? namespace_size(rest) : 0;
    if (!skipped) buffer_add_char(out, *rest.data);
    is_in_word = !skipped && is_word_character(*rest.data);
    rest = text_after(rest, max_size(skipped, 1));
  }
  buffer_add(out, parameters);
}

static Text text_in(const Buffer *buffer, Span span) {
  return (Text){buffer_text(buffer).data + span.start, span.size};
}

// The text from which the name's pieces are cut.
static Text source_of(const Shortener *shortener, const ShortName *name) {
  return name->needs_full ? name->full : text_in(&shortener->simplified, name->simplified);
}

// The end of a name that is worth keeping, if its start and end together may take `width`.
static Text choose_end(Text name, size_t width) {
  const char *slash = memchr(name.data, '/', name.size);
  if (slash && !has(text_between(name.data, slash), " ")) {  // a path
    Text end = display_end(name, width);
    slash = memchr(end.data, '/', end.size / 2);
    return slash ? text_between(slash, end.data + end.size) : end;
  }
  if (has(name, "<") || has(name, ELLIPSIS)) return text_after(name, name.size);
  bool ends_in_method = !has(name, " (") && (has(name, "::") || has(name, "."));
  return display_end(name, ends_in_method ? width * 2 / 3 : width / 4);
}

// Goes back from `offset` to the start of its word, but by at most `max_distance` characters.
static size_t word_start(Text text, size_t offset, size_t max_distance) {
  while (offset && offset < text.size && (text.data[offset] & 0xC0) == 0x80) offset--;
  while (offset && max_distance-- && is_word_character(text.data[offset - 1])) offset--;
  return offset;
}

// Writes the name's start, an excerpt at each difference, and its end, with ellipses between them.
static void cut(const ShortName *name, Text source, size_t width, Buffer *out) {
  size_t excerpts = name->difference_count;
  size_t ends_width = !excerpts ? width - 1 : excerpts == 1 ? width / 2 : width * 2 / 5;
  Text end = choose_end(source, ends_width);
  Text rest = {source.data, source.size - end.size};
  bool starts_directory = end.size && *end.data == '/';
  Text piece = display_start(rest, starts_directory ? 0 : ends_width - display_width(end));
  size_t room = width - 1 - display_width(end) - display_width(piece);
  size_t written = piece.size;
  buffer_add(out, piece);
  for (size_t i = 0; i < excerpts; i++) {
    size_t share = room / (excerpts - i);
    size_t start = word_start(rest, min_size(name->differences[i], rest.size), share * 2 / 3);
    bool skips = start > written;
    if (!skips) start = written;
    piece = display_start(text_after(rest, start), share - min_size(share, skips));
    if (!piece.size) continue;
    if (skips) buffer_add(out, TEXT(ELLIPSIS));
    buffer_add(out, piece);
    room -= skips + display_width(piece);
    written = start + piece.size;
  }
  if (written < rest.size) buffer_add(out, TEXT(ELLIPSIS));
  buffer_add(out, end);
}

static void render(const Shortener *shortener, ShortName *name) {
  Buffer *out = shortener->shown;
  Text source = source_of(shortener, name);
  name->shown.start = out->size;
  if (display_start(source, shortener->width).size == source.size) {
    buffer_add(out, source);
  } else {
    cut(name, source, shortener->width, out);
  }
  name->shown.size = out->size - name->shown.start;
}

static void add_difference(ShortName *name, size_t offset, size_t width) {
  size_t max_count = min_size(MAX_EXCERPTS, max_size(width * 3 / 5 / MIN_EXCERPT_WIDTH, 1));
  // With no room for another, the new one replaces the last.
  size_t at = min_size(name->difference_count, max_count - 1);
  name->difference_count = at + 1;
  for (; at && name->differences[at - 1] > offset; at--) {
    name->differences[at] = name->differences[at - 1];
  }
  name->differences[at] = offset;
}

// For names that look alike: makes them show where they first differ. Returns false if they do not.
static bool tell_apart(const Shortener *shortener, ShortName *names, size_t count) {
  Text first = source_of(shortener, names);
  size_t common = SIZE_MAX;
  bool are_equal = true;
  for (size_t i = 1; i < count; i++) {
    Text other = source_of(shortener, &names[i]);
    size_t size = 0;
    while (size < min_size(first.size, other.size) && first.data[size] == other.data[size]) size++;
    if (!text_equal(first, other)) common = min_size(common, size);
    are_equal &= text_equal(names[0].full, names[i].full);
  }
  for (ShortName *name = names; !are_equal && name < names + count; name++) {
    if (common == SIZE_MAX) {
      name->needs_full = true;
      name->difference_count = 0;
    } else {
      add_difference(name, common, shortener->width);
    }
  }
  return !are_equal;
}

static int compare_shown(const void *a, const void *b, void *shown) {
  return text_compare(text_in(shown, ((const ShortName *)a)->shown),
                      text_in(shown, ((const ShortName *)b)->shown));
}

// Returns whether any names look alike.
static bool render_all(Shortener *shortener, ShortName *names, size_t count) {
  shortener->shown->size = 0;
  for (size_t i = 0; i < count; i++) render(shortener, &names[i]);
  qsort_r(names, count, sizeof *names, compare_shown, shortener->shown);
  bool has_alike = false;
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && !compare_shown(&names[first], &names[end], shortener->shown)) end++;
    has_alike |= tell_apart(shortener, names + first, end - first);
  }
  return has_alike;
}

bool shorten_names(Text *names, size_t count, size_t width, Buffer *storage) {
  assert(width >= MIN_NAME_WIDTH);
  Shortener shortener = {width, .shown = storage};
  for (size_t i = 0; i < count; i++) {
    ShortName name = {i, names[i], .needs_full = display_width(names[i]) <= width};
    name.simplified.start = shortener.simplified.size;
    if (!name.needs_full) simplify(name.full, width, &shortener.simplified);
    name.simplified.size = shortener.simplified.size - name.simplified.start;
    BUFFER_PUSH(&shortener.names, name);
  }
  bool ok = !shortener.names.failed && !shortener.simplified.failed;
  if (ok && count) {
    ShortName *all = BUFFER_ITEMS(ShortName, &shortener.names);
    int rounds = 1;
    while (render_all(&shortener, all, count) && rounds < MAX_ROUNDS) rounds++;
    for (size_t i = 0; i < count; i++) names[all[i].index] = text_in(storage, all[i].shown);
  }
  BUFFERS_FREE(&shortener.names, &shortener.simplified);
  return ok && !storage->failed;
}

// Tells folded stacks from other text whose lines end in numbers, such as logs and tables.
#include "formats/folded/folded.h"
#include "formats/folded/line.h"

typedef enum {
  LINE_IGNORED,    // blank, or a comment
  LINE_STACKLESS,  // only counts
  LINE_NESTED,     // frames joined by semicolons
  LINE_FLAT,       // what reads like the name of one frame
  LINE_WORDY,      // what reads like a sentence, though a slice may have such a name
  LINE_HEADING,    // the column names of tab-separated values
  LINE_FOREIGN,
  LINE_KIND_COUNT,
} LineKind;

static bool contains(Text text, char c) { return memchr(text.data, c, text.size); }

// In prose, a space follows a semicolon.
static bool has_joined_frames(Text names) {
  for (size_t i = 1; i < names.size; i++) {
    if (names.data[i - 1] == ';' && names.data[i] != ' ') return true;
  }
  return false;
}

static bool has_two_semicolons(Text names) {
  return memchr(names.data, ';', names.size) != memrchr(names.data, ';', names.size);
}

static bool has_letter(Text text) {
  for (size_t i = 0; i < text.size; i++) {
    unsigned char c = (unsigned char)text.data[i];
    if (c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')) return true;
  }
  return false;
}

// Aligned columns, a list with separators, or a metric with labels.
static bool is_table_row(Text name) {
  return is_blank(*name.data) || text_find(name, TEXT("  ")) || !has_letter(name) ||
         strchr(":;,|", name.data[name.size - 1]) || text_find(name, TEXT("=\""));
}

static bool starts_with_log_level(Text name) {
  static const char *const LEVELS[] = {"DEBUG", "INFO", "WARN", "WARNING", "ERROR"};
  if (*name.data == '[') name = text_after(name, 1);
  for (size_t i = 0; i < COUNT_OF(LEVELS); i++) {
    Text level = text_of(LEVELS[i]);
    if (name.size > level.size && text_starts_with(name, level) &&
        strchr(" :]", name.data[level.size]))
      return true;
  }
  return false;
}

// A sentence has many words, or a number or an assignment among them. What is in brackets, such as
// a function's parameters, does not count.
static bool is_wordy(Text name) {
  enum { MAX_WORDS = 4 };
  int words = 0;
  int depth = 0;
  bool is_number = true;  // the current word, so far
  for (size_t i = 0; i < name.size; i++) {
    char c = name.data[i];
    if (strchr("([{<", c)) depth++;
    if (depth && strchr(")]}>", c)) depth--;
    if (depth || c != ' ') {
      if (!depth && c == '=' && words) return true;
      is_number &= is_digit(c) || c == '.';
    } else if (is_number || ++words == MAX_WORDS) {
      return true;
    } else {
      is_number = true;
    }
  }
  return false;
}

// Classifies a line's text before its counts, which has no joined frames.
static LineKind classify_name(Text name) {
  // The `flamegraph` export closes a name that ends in a number with a semicolon.
  Text closed = {name.data, name.size - 1};
  if (name.data[closed.size] == ';' && folded_ends_in_number(closed)) name = closed;
  if (contains(name, '\t') || is_table_row(name) || starts_with_log_level(name))
    return LINE_FOREIGN;
  if (has_two_semicolons(name)) return LINE_NESTED;
  if (!is_wordy(name)) return LINE_FLAT;
  bool is_row_of_numbers = name.size > closed.size && folded_ends_in_number(name);
  return is_row_of_numbers ? LINE_FOREIGN : LINE_WORDY;
}

static LineKind classify(Text line) {
  if (!trim_blanks(line).size || folded_parse_comment(line, &(FoldedComment){0}))
    return LINE_IGNORED;
  if (folded_take_austin_metrics(&line, &(AustinMetrics){0})) return LINE_NESTED;
  if (folded_take_count(&line).type == VALUE_NULL)
    return contains(line, '\t') ? LINE_HEADING : LINE_FOREIGN;
  folded_take_count(&line);  // a difference has two
  if (!line.size) return LINE_STACKLESS;
  bool is_tab_separated = line.data[line.size] == '\t' && contains(line, '\t');
  if (is_tab_separated || contains(line, '\x1b') || folded_is_message(line)) return LINE_FOREIGN;
  return has_joined_frames(line) ? LINE_NESTED : classify_name(line);
}

static uint64_t hash_of_letters(Text line) {
  uint64_t hash = 0;
  for (size_t i = 0; i < line.size; i++) {
    if (has_letter((Text){line.data + i, 1})) hash = 31 * hash + (unsigned char)line.data[i];
  }
  return hash;
}

// A log repeats a few sentences with other numbers in them, whereas a profile lists each name once.
// Only the first lines are compared.
static bool are_varied(Text lines) {
  enum { MIN_SENTENCES = 3, MAX_LINES = 256 };
  uint64_t sentences[MAX_LINES];
  size_t distinct = 0;
  size_t count = 0;
  for (; lines.size && count < MAX_LINES; count++) {
    sentences[distinct] = hash_of_letters(take_line(&lines));
    size_t first = 0;
    while (sentences[first] != sentences[distinct]) first++;
    distinct += first == distinct;
  }
  return distinct >= MIN_SENTENCES && 2 * distinct > count;
}

static bool are_folded(Text lines, const size_t counts[static LINE_KIND_COUNT]) {
  size_t stacks = counts[LINE_NESTED] + counts[LINE_FLAT];
  size_t misfits = counts[LINE_HEADING] + counts[LINE_FOREIGN];
  size_t all = stacks + counts[LINE_WORDY] + misfits;
  bool has_root_line = counts[LINE_STACKLESS] == 1;
  if (!all) return has_root_line;
  if (10 * counts[LINE_NESTED] >= all) return 2 * misfits < all;
  // Almost any text can have lines of a name and a number, so these must be nearly all.
  if (counts[LINE_HEADING]) return false;
  if (2 * stacks > all) return misfits <= 1 + all / 10;
  return misfits <= all / 10 && (has_root_line || are_varied(lines));
}

bool folded_recognise(const Head *head) {
  Text start = {head->bytes.data, min_size(head->bytes.size, 256)};
  if (contains(start, '\0')) return false;
  Text lines = head_lines(head);
  // One stack can be longer than the head.
  bool may_be_json = text_find(start, TEXT("\":"));
  if (!lines.size) return !may_be_json && *start.data != '<' && contains(start, ';');
  size_t counts[LINE_KIND_COUNT] = {0};
  for (Text rest = lines; rest.size;) counts[classify(take_line(&rest))]++;
  // Truncated JSON can end in a number too. If the text seems to have keys, every line must match.
  if (may_be_json && (counts[LINE_FOREIGN] || lines.data[lines.size - 1] != '\n' ||
                      text_find(lines, TEXT("\"ph\":"))))
    return false;
  return are_folded(lines, counts);
}

static bool defines_constant(Text line) {
  if (folded_take_count(&line).type == VALUE_NULL || !line.size) return false;
  // `operator=` is a function, and so is Ruby's `name=`.
  return text_starts_with(line, TEXT("#define ")) ||
         (text_find(line, TEXT(" =")) && !has_joined_frames(line));
}

bool folded_may_be_code(const Head *head) {
  Text lines = head_lines(head);
  if (!lines.size) return contains(head->bytes, '=') && contains(head->bytes, '{');
  size_t constants = 0;
  size_t others = 0;
  while (lines.size) {
    Text line = take_line(&lines);
    LineKind kind = classify(line);
    if (defines_constant(line)) {
      constants++;
    } else if (kind == LINE_NESTED || kind == LINE_FLAT || kind == LINE_WORDY) {
      others++;
    }
  }
  return constants > others;
}

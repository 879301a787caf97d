#include "input/json/repair.h"

#include "input/decoder.h"
#include "input/json/scan.h"

_Static_assert(WARNING_BARE_WORD < 32, "repairs are bits of a uint32_t");

// Where a string stands. That decides what may follow it, which tells its closing quote from an
// unescaped quote inside it.
typedef enum { AS_KEY, AS_MEMBER, AS_ELEMENT } Role;

typedef struct {
  const char *at;
  const char *end;
  Buffer *out;
  bool is_element;  // the outermost value is an element of an array
  JsonRepair result;
  size_t depth;
  char *closers;  // one for each level
} Repairer;

static char peek(Repairer *repairer, const char *at) {
  if (at >= repairer->end) repairer->result.saw_end = true;
  return *at;
}

static void note(Repairer *repairer, WarningKind kind) { repairer->result.repairs |= 1U << kind; }

static const char *skip_commas(const char *at) {
  while (*at == ',' || json_is_space(*at)) at++;
  return at;
}

static bool key_starts_at(Repairer *repairer, const char *at) {
  if (peek(repairer, at) != '"') return false;
  for (at++; peek(repairer, at) != '"'; at++) {
    if (!*at) return false;
    if (*at == '\\' && at[1]) at++;
  }
  return peek(repairer, json_skip_space(at + 1)) == ':';
}

static bool closes_string(Repairer *repairer, const char *quote, Role role) {
  const char *next = json_skip_space(quote + 1);
  char c = peek(repairer, next);
  if (role == AS_KEY) return c == ':';
  // A bracket that a quote follows is still inside, as in x["f"].
  if (role == AS_ELEMENT) return c == ',' || (c == ']' && peek(repairer, next + 1) != '"');
  if (c != ',') return c == '}' || !c;
  next = skip_commas(next);
  return *next == '}' || key_starts_at(repairer, next) || repairer->result.saw_end;
}

// Each copy_ function below copies the bytes at `at` and returns how many it consumed, or 0 if the
// string is beyond repair.

static size_t copy_escape(Repairer *repairer, const char *at) {
  uint32_t code_point = 0;
  size_t size = json_read_escape(at, &code_point);
  if (!size) peek(repairer, at + strspn(at, "\\u0123456789abcdefABCDEF"));  // it may only be cut
  if (is_high_surrogate(code_point) || is_low_surrogate(code_point)) {
    note(repairer, WARNING_INVALID_UNICODE);
    buffer_add(repairer->out, TEXT(REPLACEMENT_CHARACTER));
  } else {
    buffer_append(repairer->out, at, size);
  }
  return size;
}

static size_t copy_inner_quote(Repairer *repairer, const char *at) {
  // A key inside a string means that the string was cut, and another record follows.
  if (peek(repairer, json_skip_space(at + 1)) == ':') return 0;
  note(repairer, WARNING_UNESCAPED_QUOTE);
  buffer_add(repairer->out, TEXT("\\\""));
  return 1;
}

static size_t copy_control_character(Repairer *repairer, const char *at) {
  if (text_starts_with((Text){at, BUFFER_PADDING}, LOST_BYTES_MARK)) {
    if (at + LOST_BYTES_MARK.size > repairer->end) repairer->result.saw_end = true;
    return 0;
  }
  note(repairer, WARNING_CONTROL_CHARACTER);
  buffer_printf(repairer->out, "\\u%04x", (unsigned)*at);
  return 1;
}

static size_t copy_non_ascii(Repairer *repairer, const char *at) {
  Text bytes = {at, 4};
  size_t size = utf8_length(bytes);
  if (size) {
    buffer_append(repairer->out, at, size);
    return size;
  }
  note(repairer, WARNING_INVALID_UNICODE);
  buffer_add(repairer->out, TEXT(REPLACEMENT_CHARACTER));
  return utf8_invalid_length(bytes);
}

static bool try_string(Repairer *repairer, Role role, bool literal_backslashes) {
  buffer_add_char(repairer->out, '"');
  for (const char *at = repairer->at + 1;;) {
    const char *special = json_find_special(at);
    buffer_add(repairer->out, text_between(at, special));
    size_t size = 1;
    if (*special == '"') {
      if (closes_string(repairer, special, role)) {
        repairer->at = special + 1;
        buffer_add_char(repairer->out, '"');
        return true;
      }
      size = role == AS_KEY ? 0 : copy_inner_quote(repairer, special);
    } else if (*special == '\\' && literal_backslashes) {
      buffer_add(repairer->out, TEXT("\\\\"));
    } else if (*special == '\\') {
      size = copy_escape(repairer, special);
    } else if ((unsigned char)*special < ' ') {
      size = copy_control_character(repairer, special);
    } else {
      size = copy_non_ascii(repairer, special);
    }
    if (!size) return false;
    at = special + size;
  }
}

static bool copy_string(Repairer *repairer, Role role) {
  size_t size = repairer->out->size;
  uint32_t repairs = repairer->result.repairs;
  if (try_string(repairer, role, false)) return true;
  // Perhaps a Windows path, written without escaping.
  repairer->out->size = size;
  repairer->result.repairs = repairs;
  note(repairer, WARNING_INVALID_ESCAPE);
  return try_string(repairer, role, true);
}

// A number, true, false or null is kept. Any other word, or none at all, becomes null.
static bool copy_word(Repairer *repairer) {
  const char *start = repairer->at;
  const char *end = start + strcspn(start, ",]}\n\"{[");
  char next = peek(repairer, end);
  if (next == '"' || next == '{' || next == '[' || (!next && repairer->depth)) return false;
  repairer->at = end;
  while (end > start && json_is_space(end[-1])) end--;
  if (json_skip_value(start) == end) {
    buffer_add(repairer->out, text_between(start, end));
  } else {
    note(repairer, WARNING_BARE_WORD);
    buffer_add(repairer->out, TEXT("null"));
  }
  return true;
}

static bool copy_key(Repairer *repairer) {
  if (peek(repairer, repairer->at) != '"' || !copy_string(repairer, AS_KEY)) return false;
  repairer->at = json_skip_space(json_skip_space(repairer->at) + 1);
  buffer_add_char(repairer->out, ':');
  return true;
}

// Copies a member's value such as 10,5, or returns false if it is something else. A key never
// starts with a digit, so this comma cannot separate members. In an array it could separate
// elements.
static bool copy_decimal_comma(Repairer *repairer) {
  const char *start = repairer->at;
  const char *comma = json_skip_digits(start + (*start == '-'));
  if (peek(repairer, comma) != ',' || !is_digit(peek(repairer, comma + 1))) return false;
  const char *end = comma + 1 + strspn(comma + 1, "0123456789eE+-");
  Buffer *out = repairer->out;
  size_t size = out->size;
  buffer_add(out, text_between(start, comma));
  buffer_add_char(out, '.');
  buffer_add(out, text_between(comma + 1, end));
  peek(repairer, end);
  if (!buffer_pad(out) || json_skip_number(out->data + size) != out->data + out->size) {
    out->size = size;
    return false;
  }
  note(repairer, WARNING_DECIMAL_COMMA);
  repairer->at = end;
  return true;
}

// Copies a member or element; of a container, only the opening bracket.
static bool copy_item(Repairer *repairer, bool *opened) {
  bool in_array =
      repairer->depth ? repairer->closers[repairer->depth - 1] == ']' : repairer->is_element;
  bool is_member = repairer->depth && !in_array;
  if (is_member && !copy_key(repairer)) return false;
  char first = peek(repairer, repairer->at);
  *opened = first == '{' || first == '[';
  if (first == '"') return copy_string(repairer, in_array ? AS_ELEMENT : AS_MEMBER);
  if (!*opened) return (is_member && copy_decimal_comma(repairer)) || copy_word(repairer);
  repairer->result.is_too_deep = repairer->depth > max_nesting_depth();
  if (repairer->result.is_too_deep) return false;
  repairer->closers[repairer->depth++] = first == '{' ? '}' : ']';
  buffer_add_char(repairer->out, *repairer->at++);
  return true;
}

// Copies closing brackets and one comma, up to the next item. Stray commas vanish.
static bool copy_separators(Repairer *repairer, bool opened) {
  while (repairer->depth) {
    bool has_comma = *json_skip_space(repairer->at) == ',';
    repairer->at = skip_commas(repairer->at);
    char next = peek(repairer, repairer->at);
    if (next != repairer->closers[repairer->depth - 1]) {
      if (!opened) buffer_add_char(repairer->out, ',');
      return (opened || has_comma) && next != ']' && next != '}';
    }
    buffer_add_char(repairer->out, *repairer->at++);
    repairer->depth--;
    opened = false;
  }
  return true;
}

static JsonRepair repair(Text text, bool is_element, Buffer *out) {
  char closers[JSON_MAX_DEPTH];
  Repairer repairer = {.at = text.data,
                       .end = text.data + text.size,
                       .out = out,
                       .is_element = is_element,
                       .closers = closers};
  out->size = 0;
  do {
    bool opened;
    if (!copy_item(&repairer, &opened) || !copy_separators(&repairer, opened)) {
      return repairer.result;
    }
  } while (repairer.depth);
  repairer.result.repaired = buffer_pad(out);
  repairer.result.size = (size_t)(repairer.at - text.data);
  return repairer.result;
}

JsonRepair json_repair(Text text, Buffer *out) { return repair(text, false, out); }

JsonRepair json_repair_element(Text text, Buffer *out) { return repair(text, true, out); }

void json_record_repairs(uint32_t repairs, Warnings *warnings, int64_t offset) {
  for (; repairs; repairs &= repairs - 1) {
    warnings_add(warnings, (WarningKind)__builtin_ctz(repairs), offset);
  }
}

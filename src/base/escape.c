#include "base/escape.h"

#include "base/numbers.h"

// Writes an ASCII or C1 character if it needs special treatment, and says whether it did.
typedef bool (*Escaper)(Buffer *out, unsigned c);

static bool is_control(unsigned c) { return c < 0x20 || (c >= 0x7F && c < 0xA0); }

// Whether every destination takes this byte as it is.
static bool is_plain(char c) {
  return c >= ' ' && c < 0x7F && c != '"' && c != '\'' && c != '\\' && c != '&' && c != ';' &&
         c != '<' && c != '>' && c != '|';
}

static void add_escaped(Buffer *out, Text text, Escaper escape) {
  while (text.size) {
    size_t plain = 0;
    while (plain < text.size && is_plain(text.data[plain])) plain++;
    buffer_append(out, text.data, plain);
    text = text_after(text, plain);
    if (!text.size) break;
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t size = bytes[0] < 0x80 ? 1 : utf8_length(text);
    if (!size) {
      buffer_add(out, TEXT(REPLACEMENT_CHARACTER));
      size = utf8_invalid_length(text);
    } else if (bytes[0] > 0xC2 || !escape || !escape(out, bytes[size - 1])) {
      buffer_append(out, bytes, size);
    }
    text = text_after(text, size);
  }
}

static bool escape_whitespace(Buffer *out, unsigned c) {
  if (c != '\n' && c != '\r' && c != '\t') return false;
  buffer_add(out, c == '\n' ? TEXT("\\n") : c == '\r' ? TEXT("\\r") : TEXT("\\t"));
  return true;
}

static bool escape_for_json(Buffer *out, unsigned c) {
  if (c == '"' || c == '\\') buffer_add_char(out, '\\');
  if (!is_control(c)) return false;
  if (!escape_whitespace(out, c)) buffer_printf(out, "\\u%04x", c);
  return true;
}

static bool escape_for_csv(Buffer *out, unsigned c) {
  if (c == '"') buffer_add_char(out, '"');
  return false;
}

static bool escape_for_terminal(Buffer *out, unsigned c) {
  if (!is_control(c)) return false;
  if (!escape_whitespace(out, c)) buffer_printf(out, "\\x%02x", c);
  return true;
}

// A pipe ends a table's cell even inside a code span.
static bool escape_for_markdown(Buffer *out, unsigned c) {
  return c == '|' ? buffer_add(out, TEXT("\\|")) : escape_for_terminal(out, c);
}

static bool escape_for_xml(Buffer *out, unsigned c) {
  if (c != '<' && c != '>' && c != '&' && c != '"' && c != '\'') return escape_for_terminal(out, c);
  buffer_printf(out, "&#%u;", c);
  return true;
}

static bool escape_for_folded(Buffer *out, unsigned c) {
  return c == ';' ? buffer_add_char(out, ':') : escape_for_terminal(out, c);
}

void escape_invalid_utf8(Buffer *out, Text text) { add_escaped(out, text, NULL); }

void escape_json(Buffer *out, Text text) {
  buffer_add_char(out, '"');
  add_escaped(out, text, escape_for_json);
  buffer_add_char(out, '"');
}

// Writes one well-formed UTF-8 character of several bytes as JSON's \u escapes.
static void add_unicode_escape(Buffer *out, Text character) {
  unsigned code_point = (unsigned char)*character.data & (0x7FU >> character.size);
  for (size_t i = 1; i < character.size; i++) {
    code_point = code_point << 6 | (character.data[i] & 0x3FU);
  }
  if (code_point > 0xFFFF) {
    buffer_printf(out, "\\u%04X", 0xD800 + ((code_point - 0x10000) >> 10));
    code_point = 0xDC00 + (code_point & 0x3FF);
  }
  buffer_printf(out, "\\u%04X", code_point);
}

void escape_json_to_ascii(Buffer *out, Text json) {
  while (json.size) {
    size_t ascii = 0;
    while (ascii < json.size && (unsigned char)json.data[ascii] < 0x80) ascii++;
    size_t size = ascii ? ascii : max_size(utf8_length(json), 1);
    if (!ascii && size > 1) {
      add_unicode_escape(out, (Text){json.data, size});
    } else {
      buffer_append(out, json.data, size);
    }
    json = text_after(json, size);
  }
}

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

static void add_csv_field(Buffer *out, Text text, bool guards) {
  bool quoted = !text.size;  // tells empty text from NULL
  for (size_t i = 0; i < text.size && !quoted; i++) quoted = is_one_of(text.data[i], "\",;\t\r\n");
  if (quoted) buffer_add_char(out, '"');
  if (guards && text.size && is_one_of(text.data[0], "=+-@\t\r")) buffer_add_char(out, '\'');
  add_escaped(out, text, escape_for_csv);
  if (quoted) buffer_add_char(out, '"');
}

void escape_csv(Buffer *out, Text text) { add_csv_field(out, text, true); }

void escape_csv_unguarded(Buffer *out, Text text) { add_csv_field(out, text, false); }

void escape_terminal(Buffer *out, Text text) { add_escaped(out, text, escape_for_terminal); }

void escape_markdown(Buffer *out, Text text) {
  if (!text.size) return;
  size_t fence = 1;  // longer than any run of backticks in the text
  bool is_blank = true;
  for (size_t i = 0, run = 0; i < text.size; i++) {
    run = text.data[i] == '`' ? run + 1 : 0;
    fence = max_size(fence, run + 1);
    is_blank &= text.data[i] == ' ';
  }
  // A renderer takes one space from each end, if both have one.
  bool is_padded = fence > 1 || (*text.data == ' ' && !is_blank);
  for (size_t i = 0; i < fence; i++) buffer_add_char(out, '`');
  if (is_padded) buffer_add_char(out, ' ');
  add_escaped(out, text, escape_for_markdown);
  if (is_padded) buffer_add_char(out, ' ');
  for (size_t i = 0; i < fence; i++) buffer_add_char(out, '`');
}

void escape_xml(Buffer *out, Text text) {
  size_t start = out->size;
  add_escaped(out, text, escape_for_xml);
  // XML does not allow U+FFFE and U+FFFF either.
  for (size_t i = start; i + 2 < out->size; i++) {
    if (!memcmp(out->data + i, "\xEF\xBF", 2) && (unsigned char)out->data[i + 2] > 0xBD) {
      out->data[i + 2] = REPLACEMENT_CHARACTER[2];
    }
  }
}

void escape_folded(Buffer *out, Text text) { add_escaped(out, text, escape_for_folded); }

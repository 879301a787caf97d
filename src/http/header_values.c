#include "http/header_values.h"

#include <strings.h>

#include "base/numbers.h"

static Text trim(Text text) {
  while (text.size && (*text.data == ' ' || *text.data == '\t')) text = text_after(text, 1);
  while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
    text.size--;
  return text;
}

// Browsers do not escape a backslash in a file's name, so most stand for themselves.
static bool is_escape(Text text, size_t i) {
  return text.data[i] == '\\' && i + 1 < text.size &&
         (text.data[i + 1] == '"' || text.data[i + 1] == '\\');
}

Text header_next(Text *rest, char separator) {
  if (!rest->size) return TEXT("");
  size_t size = 0;
  for (bool is_quoted = false; size < rest->size && (is_quoted || rest->data[size] != separator);
       size++) {
    if (is_quoted && is_escape(*rest, size)) {
      size++;
    } else if (rest->data[size] == '"') {
      is_quoted = !is_quoted;
    }
  }
  Text item = {rest->data, size};
  *rest = text_after(*rest, min_size(size + 1, rest->size));
  return trim(item);
}

static bool is_word(Text text, const char *word) {
  return text.size == strlen(word) && !strncasecmp(text.data, word, text.size);
}

bool header_is(Text value, const char *word) { return is_word(header_next(&value, ';'), word); }

// The parameter as it is written, or NO_TEXT.
static Text find_parameter(Text value, const char *name, bool is_extended) {
  header_next(&value, ';');
  while (value.size) {
    Text parameter = header_next(&value, ';');
    Text key = header_next(&parameter, '=');
    bool has_star = key.size && key.data[key.size - 1] == '*';
    key.size -= has_star;
    if (has_star == is_extended && is_word(key, name)) return trim(parameter);
  }
  return NO_TEXT;
}

static Text without_quotes(Text text) {
  bool is_quoted = text.size >= 2 && *text.data == '"' && text.data[text.size - 1] == '"';
  return is_quoted ? (Text){text.data + 1, text.size - 2} : text;
}

// Returns false for an unknown character set.
static bool add_extended(Text text, Buffer *out) {
  Text charset = header_next(&text, '\'');
  bool is_latin = is_word(charset, "ISO-8859-1");
  if (!is_latin && !is_word(charset, "UTF-8")) return false;
  header_next(&text, '\'');  // the language
  for (size_t i = 0; i < text.size; i++) {
    int high = text.data[i] == '%' && i + 2 < text.size ? hex_digit(text.data[i + 1]) : -1;
    int low = high >= 0 ? hex_digit(text.data[i + 2]) : -1;
    char bytes[4] = {(char)(low >= 0 ? high << 4 | low : text.data[i])};
    buffer_append(out, bytes, is_latin ? utf8_encode((uint8_t)bytes[0], bytes) : 1);
    if (low >= 0) i += 2;
  }
  return true;
}

bool header_parameter(Text value, const char *name, Buffer *out) {
  if (add_extended(without_quotes(find_parameter(value, name, true)), out)) return true;
  Text text = without_quotes(find_parameter(value, name, false));
  for (size_t i = 0; i < text.size; i++) {
    i += is_escape(text, i);
    buffer_add_char(out, text.data[i]);
  }
  return text.data != NULL;
}

// The q parameter in thousandths.
static int weight_of(Text item) {
  enum { FULL = 1000 };
  Text q = find_parameter(item, "q", false);
  if (!q.size) return FULL;
  int weight = 0;
  for (int i = 0, unit = FULL; (size_t)i < q.size && unit; i++) {
    if (is_digit(q.data[i])) weight += (q.data[i] - '0') * unit;
    if (is_digit(q.data[i]) || !i) unit /= 10;
  }
  return weight;
}

bool header_accepts_gzip(Text value) {
  int gzip = -1;
  int plain = -1;
  int others = 0;
  while (value.size) {
    Text item = header_next(&value, ',');
    if (header_is(item, "gzip") || header_is(item, "x-gzip")) gzip = weight_of(item);
    if (header_is(item, "identity")) plain = weight_of(item);
    if (header_is(item, "*")) others = weight_of(item);
  }
  if (gzip < 0) gzip = others;
  return gzip > 0 && gzip >= (plain < 0 ? others : plain);
}

static Text without_weakness(Text tag) {
  return text_starts_with(tag, TEXT("W/")) ? text_after(tag, strlen("W/")) : tag;
}

bool header_has_tag(Text value, const char *tag) {
  while (value.size) {
    Text item = without_weakness(header_next(&value, ','));
    if (text_equal(item, TEXT("*")) || text_equal(item, without_weakness(text_of(tag))))
      return true;
  }
  return false;
}

// Returns -1 unless `text` is all digits. A huge number lies beyond any file, but is valid.
static int64_t read_position(Text text) {
  for (size_t i = 0; i < text.size; i++) {
    if (!is_digit(text.data[i])) return -1;
  }
  int64_t position;
  return !text.size ? -1 : text_to_int64(text, &position) ? position : INT64_MAX;
}

ByteRange header_range(Text value, int64_t size) {
  ByteRange whole = {RANGE_WHOLE, 0, size};
  if (!is_word(header_next(&value, '='), "bytes") || !text_find(value, TEXT("-"))) return whole;
  Text before_dash = header_next(&value, '-');
  Text after_dash = trim(value);
  int64_t first = read_position(before_dash);
  int64_t last = after_dash.size ? read_position(after_dash) : INT64_MAX;
  if (!before_dash.size && after_dash.size && last >= 0) {  // the last so many bytes
    first = size - min_int64(last, size);
    last = INT64_MAX;
  }
  if (first < 0 || last < first) return whole;
  if (first >= size) return (ByteRange){.kind = RANGE_UNSATISFIABLE};
  return (ByteRange){RANGE_PART, first, min_int64(last, size - 1) - first + 1};
}

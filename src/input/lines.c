#include "input/lines.h"

#include "base/escape.h"
#include "base/limits.h"
#include "base/numbers.h"

void lines_warn(const LineReader *reader, WarningKind kind) {
  warnings_add(reader->warnings, kind, reader->offset);
}

Text take_line(Text *text) {
  const char *end = memchr(text->data, '\n', text->size);
  Text line = end ? text_between(text->data, end) : *text;
  *text = text_after(*text, line.size + (end != NULL));
  if (line.size && line.data[line.size - 1] == '\r') line.size--;
  return line;
}

Text trim_blanks(Text text) {
  while (text.size && is_blank(*text.data)) text = text_after(text, 1);
  while (text.size && is_blank(text.data[text.size - 1])) text.size--;
  return text;
}

static bool is_long_ascii(Text text) {
  if (text.size < sizeof(uint64_t)) return false;
  uint64_t bits = load_le64(text.data + text.size - sizeof bits);
  for (size_t i = 0; i < text.size / sizeof bits; i++)
    bits |= load_le64(text.data + i * sizeof bits);
  return !(bits & 0x8080808080808080);
}

static bool is_utf8(Text text) {
  while (text.size) {
    bool is_ascii_word = text.size >= 8 && !(load_le64(text.data) & 0x8080808080808080);
    size_t size = is_ascii_word ? 8 : (unsigned char)*text.data < 0x80 ? 1 : utf8_length(text);
    if (!size) return false;
    text = text_after(text, size);
  }
  return true;
}

Text repair_utf8(Text text, Buffer *scratch, Warnings *warnings, int64_t offset) {
  if (is_long_ascii(text) || is_utf8(text)) return text;
  warnings_add(warnings, WARNING_INVALID_UNICODE, offset);
  scratch->size = 0;
  escape_invalid_utf8(scratch, text);
  buffer_pad(scratch);
  return buffer_text(scratch);
}

// Makes the next line visible, unless it is too long.
static bool fill_line(Window *input, bool *is_whole, Error *error) {
  size_t searched = 0;
  while (!(*is_whole = memchr(input->at + searched, '\n', window_size(input) - searched)) &&
         !input->ended && window_size(input) <= max_string_size()) {
    searched = window_size(input);
    if (!window_fill(input, min_size(2 * searched, max_string_size()) + 1, error)) return false;
  }
  return true;
}

bool lines_next(LineReader *reader, Error *error) {
  Window *input = reader->input;
  bool is_whole;
  while (fill_line(input, &is_whole, error) && window_size(input)) {
    reader->offset = window_offset(input);
    Text rest = window_text(input);
    Text line = take_line(&rest);
    if ((!is_whole && !input->ended) || line.size > max_string_size()) {
      lines_warn(reader, WARNING_TOO_LARGE);
      if (!window_skip_to(input, TEXT("\n"), error)) return false;
      continue;
    }
    input->at = rest.data;
    while (!is_whole && line.size && !line.data[line.size - 1]) line.size--;  // padding
    if (memchr(line.data, '\0', line.size)) {
      lines_warn(reader, WARNING_BAD_LINE);
      continue;
    }
    while (text_starts_with(line, BYTE_ORDER_MARK)) line = text_after(line, BYTE_ORDER_MARK.size);
    reader->line = repair_utf8(line, &reader->repaired, reader->warnings, reader->offset);
    reader->is_unterminated = !is_whole;
    return buffer_check(&reader->repaired, error) && !error_occurred(error);
  }
  return false;
}

void lines_free(LineReader *reader) { buffer_free(&reader->repaired); }

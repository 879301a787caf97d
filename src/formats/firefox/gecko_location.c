#include "formats/firefox/gecko_location.h"

// Each drop_ function removes something from the end of `text`. If that is not there, it returns
// false and leaves `text` unchanged.

static bool drop_suffix(Text *text, Text suffix) {
  if (text->size < suffix.size ||
      !text_equal(text_after(*text, text->size - suffix.size), suffix)) {
    return false;
  }
  text->size -= suffix.size;
  return true;
}

static bool drop_number(Text *text, Text before, int64_t *number) {
  Text rest = *text;
  while (rest.size && is_digit(rest.data[rest.size - 1])) rest.size--;
  Text digits = text_after(*text, rest.size);
  if (!digits.size || !drop_suffix(&rest, before) || !text_to_int64(digits, number)) return false;
  *text = rest;
  return true;
}

// Drops the last `separator` and the text after it, which is returned in `tail`.
static bool drop_from_last(Text *text, Text separator, Text *tail) {
  for (Text rest = *text; rest.size; rest.size--) {
    if (!drop_suffix(&rest, separator)) continue;
    *tail = text_after(*text, rest.size + separator.size);
    *text = rest;
    return true;
  }
  return false;
}

static bool parse_native(Text text, Frame *frame) {
  int64_t offset;
  if (!drop_number(&text, TEXT(" + "), &offset)) {
    Text rest = text;
    if (drop_suffix(&rest, TEXT(")")) && drop_number(&rest, TEXT(":"), &frame->line) &&
        drop_from_last(&rest, TEXT(" ("), &frame->file)) {
      text = rest;
    }
  }
  if (!drop_suffix(&text, TEXT(")")) || !drop_from_last(&text, TEXT(" (in "), &frame->module)) {
    return false;
  }
  frame->name = text;
  return true;
}

static bool drop_position(Text *text, Frame *frame) {
  int64_t last;
  if (!drop_number(text, TEXT(":"), &last)) return false;
  *(drop_number(text, TEXT(":"), &frame->start_line) ? &frame->start_column : &frame->start_line) =
      last;
  return true;
}

static bool parse_script(Text text, Frame *frame) {
  Text rest = text;
  int64_t source;
  if (drop_suffix(&rest, TEXT("]")) && drop_number(&rest, TEXT("["), &source)) text = rest;
  frame->name = text;
  bool is_named = drop_suffix(&text, TEXT(")"));
  if (!drop_position(&text, frame)) return false;
  frame->file = text;
  if (is_named) {
    if (!drop_from_last(&text, TEXT(" ("), &frame->file)) return false;
    frame->name = text;
  }
  // In "loader.js -> script.js", the script comes last. Any other space means that this is free
  // text rather than a URL.
  Text chain = frame->file;
  return drop_from_last(&chain, TEXT(" -> "), &frame->file) || is_named ||
         !text_find(chain, TEXT(" "));
}

Frame gecko_location_frame(Text location) {
  Frame native = {0};
  if (parse_native(location, &native)) return native;
  Frame script = {0};
  return parse_script(location, &script) ? script : (Frame){.name = location};
}

bool gecko_location_address(Text location, uint64_t *address) {
  const Text prefix = TEXT("0x");
  if (!text_starts_with(location, prefix) || location.size > prefix.size + 2 * sizeof *address) {
    return false;
  }
  *address = 0;
  for (size_t i = prefix.size; i < location.size; i++) {
    int digit = hex_digit(location.data[i]);
    if (digit < 0) return false;
    *address = *address * 16 + (unsigned)digit;
  }
  return true;
}

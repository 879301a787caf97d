#include "formats/perf/frame.h"

#include <ctype.h>

#include "formats/perf/words.h"

// If `text` ends in ')', returns the matching '(', provided that it starts a word. Otherwise NULL.
static const char *find_last_group(Text text) {
  size_t depth = 0;
  for (size_t i = ends_with(text, ')') ? text.size : 0; i--;) {
    depth += text.data[i] == ')';
    if (text.data[i] == '(' && !--depth) {
      return !i || is_blank(text.data[i - 1]) ? text.data + i : NULL;
    }
  }
  return NULL;
}

// Finds the last " (/" or " ([". This is the fallback for an object that is followed by more
// fields, or whose path has an unmatched parenthesis.
static const char *find_last_path(Text text) {
  for (size_t end = text.size; end >= 3; end--) {
    const char *at = text.data + end - 3;
    if (at[0] == ' ' && at[1] == '(' && (at[2] == '/' || at[2] == '[')) return at + 1;
  }
  return NULL;
}

// Returns the ')' that matches the '(' at the start of `text`, or else the last one, or NULL.
static const char *find_group_end(Text text) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size; i++) {
    depth += text.data[i] == '(';
    if (text.data[i] == ')' && !--depth) return text.data + i;
  }
  return memrchr(text.data, ')', text.size);
}

// Removes the "(object)" from the end of `text` and returns it. Symbols can contain blanks and
// parentheses too, so this parses from the right.
static Text take_object(Text *text) {
  const char *end = text->data + text->size;
  const char *open = find_last_group(*text);
  const char *close = open ? end - 1 : NULL;
  if (!open && (open = find_last_path(*text))) close = find_group_end(text_between(open, end));
  if (!close) return NO_TEXT;
  *text = trim_blanks(text_between(text->data, open));
  return text_between(open + 1, close);
}

static Text without_offset(Text symbol) {
  size_t end = symbol.size;
  while (end && is_hex(symbol.data[end - 1])) end--;
  bool has_offset = end > 3 && !memcmp(symbol.data + end - 3, "+0x", 3);
  return has_offset ? (Text){symbol.data, end - 3} : symbol;
}

bool perf_parse_frame(Text line, PerfFrame *frame) {
  Text address = take_word(&line).text;
  if (!is_address(address)) return false;
  Text symbol = trim_blanks(line);
  frame->address = address;
  frame->object = take_object(&symbol);
  frame->symbol = symbol.size ? without_offset(symbol) : address;
  return true;
}

bool perf_has_code_address(const PerfFrame *frame) {
  enum { MIN_CODE_ADDRESS_LENGTH = 6 };
  size_t digits = 0;
  for (size_t i = 0; i < frame->address.size; i++) digits += is_digit(frame->address.data[i]);
  bool has_symbol = frame->symbol.data != frame->address.data;
  return has_symbol && digits && frame->address.size >= MIN_CODE_ADDRESS_LENGTH;
}

// Whether `text` has an entry of a branch stack, "FROM/TO/P/-/-/0". The two dashes are the flags
// for a transaction and an abort.
static bool has_branch_entry(Text text) {
  enum { FLAGS_SIZE = sizeof "/-/-/" - 1 };
  for (const char *at = text.data; at + FLAGS_SIZE <= text.data + text.size; at++) {
    if (at[0] == '/' && at[2] == '/' && at[4] == '/' && (at[1] == '-' || at[1] == 'X') &&
        (at[3] == '-' || at[3] == 'A')) {
      return true;
    }
  }
  return false;
}

static bool is_page_size(Text word) {
  int64_t size;
  return text_equal(word, TEXT("N/A")) ||
         ((ends_with(word, 'K') || ends_with(word, 'M') || ends_with(word, 'G')) &&
          text_to_int64((Text){word.data, word.size - 1}, &size));
}

// A physical address and page sizes look like fields that come before the frame, except that only
// page sizes and the IPC can follow them.
static bool is_page_field(Word word, Text after) {
  bool is_physical_address = word.width >= MAX_ADDRESS_LENGTH && is_address(word.text);
  if (!is_physical_address && !is_page_size(word.text)) return false;
  Text next = first_word(after).text;
  return !next.size || is_page_size(next) || text_equal(next, TEXT("IPC:"));
}

static bool is_arrow(Text word) { return text_equal(word, TEXT("=>")); }

static bool starts_trailer(Word word, Text after) {
  Text text = word.text;
  // An object ends in a parenthesis, and a branch entry does not.
  if (ends_with(text, ')')) return false;
  return is_arrow(text) || text_starts_with(text, TEXT("ABI:")) ||
         text_equal(text, TEXT("ilen:")) || text_equal(text, TEXT("insn:")) ||
         text_equal(text, TEXT("IPC:")) || has_branch_entry(text) || is_page_field(word, after);
}

bool perf_is_trailer(Text line) {
  Text after = line;
  Word word = take_word(&after);
  return word.width > word.text.size && (starts_trailer(word, after) || has_branch_entry(line));
}

// Returns the part of a heading's tail from its frame's address to its trailer. The address is the
// last padded one, because `-F +addr` prints a data address first. Text that has lost its padding
// has the frame at its start, or before the arrow of a branch.
static Text find_heading_frame(Text rest) {
  Word address = {0};
  Word previous = {0};
  Text unread = rest;
  Word word;
  for (; (word = take_word(&unread)).text.size; previous = word) {
    bool is_after_symbol = previous.text.data != address.text.data && address.width &&
                           (address.width >= ADDRESS_WIDTH || ends_with(previous.text, ')'));
    if (is_after_symbol && starts_trailer(word, unread)) break;
    if (is_arrow(word.text) && is_padded_address(previous)) break;
    if (is_padded_address(word) || (!address.width && is_address(word.text))) address = word;
  }
  bool is_first = address.width && address.text.data == first_word(rest).text.data;
  bool is_found = address.width >= ADDRESS_WIDTH || is_first || is_arrow(word.text);
  return is_found ? text_between(address.text.data, word.text.data) : NO_TEXT;
}

PerfFrame perf_take_heading_frame(Text *rest) {
  Text text = find_heading_frame(*rest);
  PerfFrame frame;
  if (!text.data || !perf_parse_frame(text, &frame)) return (PerfFrame){0};
  // A payload can have numbers too, even padded ones.
  Text payload = text_between(rest->data, text.data);
  bool is_sure = frame.object.data || is_padded_address(first_word(*rest)) ||
                 (trim_blanks(payload).size && perf_has_code_address(&frame));
  if (!is_sure) return (PerfFrame){0};
  *rest = payload;
  return frame;
}

static Text without_trailer(Text line) {
  Text unread = line;
  take_word(&unread);
  for (Word word; (word = take_word(&unread)).text.size;) {
    if (starts_trailer(word, unread)) return before(line, word);
  }
  return line;
}

bool perf_parse_source_line(Text line, Text *file, int64_t *number) {
  line = trim_blanks(without_trailer(line));
  const char *colon = memrchr(line.data, ':', line.size);
  if (!colon) return false;
  *file = text_between(line.data, colon);
  return text_to_int64(first_word(text_after(line, file->size + 1)).text, number) && *number > 0 &&
         !text_equal(*file, TEXT("??"));
}

// Only a JIT's map file has such names. Arrows in the types of C++ and Rust come with blanks, and
// V8 names the code of a regular expression after its source.
bool perf_may_hold_inlined(const PerfFrame *frame) {
  Text symbol = frame->symbol;
  return text_find(symbol, TEXT("->")) && !memchr(symbol.data, ' ', symbol.size) &&
         !text_starts_with(symbol, TEXT("RegExp")) &&
         (!frame->object.data || text_find(frame->object, TEXT(".map")));
}

// What follows the arrow of C++'s `operator->` is not a name.
static bool starts_name(char c) {
  return isalpha((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

Text perf_take_innermost(Text *symbol) {
  size_t depth = 0;
  for (size_t i = symbol->size; i-- > strlen("->");) {
    const char *at = symbol->data + i;
    depth += *at == ')';
    depth -= *at == '(' && depth;
    if (depth || at[-2] != '-' || at[-1] != '>' || !starts_name(*at)) continue;
    Text innermost = text_after(*symbol, i);
    symbol->size = i - strlen("->");
    return innermost;
  }
  Text outermost = *symbol;
  symbol->size = 0;
  return outermost;
}

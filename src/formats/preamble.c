#include "formats/preamble.h"

#include "formats/chrome/chrome.h"
#include "input/json/scan.h"
#include "input/lines.h"

typedef enum {
  PART_OUTPUT,
  PART_CHROME_PIECE,  // output, unless it turns out to belong to a Chrome trace
  PART_CHROME,
  PART_OTHER_PROFILE,
  PART_UNCLOSED,  // JSON that is not recognised, and does not end within the head
} PartKind;

// A line, or a JSON value of several lines.
typedef struct {
  PartKind kind;
  size_t size;
} Part;

Text skip_space_and_marks(Text text) {
  for (;;) {
    while (text.size && json_is_space(*text.data)) text = text_after(text, 1);
    if (!text_starts_with(text, BYTE_ORDER_MARK)) return text;
    text = text_after(text, BYTE_ORDER_MARK.size);
  }
}

bool starts_with_json_line(Text text) {
  text = skip_space_and_marks(text);
  Text line = trim_blanks(take_line(&text));
  return line.size && *line.data == '{' && line.data[line.size - 1] == '}' &&
         skip_space_and_marks(text).size;
}

static bool has_any_member(const Head *object, const char *const *keys) {
  while (*keys && !head_member(object, *keys).data) keys++;
  return *keys;
}

// A log record can have any other key too, such as "stackFrames", that would pass for a profile's.
static bool is_log_record(Text line) {
  static const char *const KEYS[] = {"level", "levelname", "severity", "msg", "message", NULL};
  Head record;
  head_open(&record, line, true);
  return has_any_member(&record, KEYS) && !head_member_starts(&record, "ph", "\"") &&
         !head_member(&record, "traceEvents").data && !strchr(",[{", line.data[line.size - 1]);
}

// A file with one event on each line may have its metadata in an object before them.
static bool is_chrome_header(const Head *object) {
  static const char *const KEYS[] = {
      "displayTimeUnit", "otherData",           "metadata",          "schemaVersion",
      "distributedInfo", "baseTimeNanoseconds", "systemTraceEvents", NULL};
  return has_any_member(object, KEYS);
}

static bool mentions_events(Text text) {
  return text_find(text, TEXT("\"ph\":")) || text_find(text, TEXT("\"ph\" :")) ||
         text_find(text, TEXT("\"traceEvents\""));
}

static bool opens_with(Text text, char bracket, char first) {
  return *text.data == bracket && *json_skip_space(text.data + 1) == first;
}

static Part read_object(Text text, bool is_whole, bool (*is_profile)(const Head *)) {
  size_t size = bracketed_size(text);
  Head object;
  head_open(&object, (Text){text.data, size ? size : text.size}, size || is_whole);
  if (is_profile(&object))
    return (Part){chrome_recognise(&object) ? PART_CHROME : PART_OTHER_PROFILE, size};
  if (!size) return (Part){PART_UNCLOSED, 0};
  bool is_piece = is_chrome_header(&object) || mentions_events(object.bytes);
  return (Part){is_piece ? PART_CHROME_PIECE : PART_OUTPUT, size};
}

static Part read_array(Text text) {
  size_t size = bracketed_size(text);
  if (mentions_events((Text){text.data, size ? size : text.size})) return (Part){PART_CHROME, size};
  return (Part){size ? PART_OUTPUT : PART_UNCLOSED, size};
}

// `text` is not empty, and does not start with white space.
static Part read_part(Text text, bool is_whole, bool (*is_profile)(const Head *)) {
  if (opens_with(text, '[', '{')) return read_array(text);
  Text rest = text;
  Text line = trim_blanks(take_line(&rest));
  if (!opens_with(text, '{', '"'))
    return (Part){mentions_events(line) ? PART_CHROME_PIECE : PART_OUTPUT, line.size};
  if (skip_space_and_marks(rest).size && is_log_record(line)) return (Part){PART_OUTPUT, line.size};
  return read_object(text, is_whole, is_profile);
}

Preamble preamble_measure(const Head *head, bool (*is_profile)(const Head *head)) {
  size_t first_piece = SIZE_MAX;
  Text rest = skip_space_and_marks(head->bytes);
  size_t offset = head->bytes.size - rest.size;
  // JSON in the second half of a head is left to the next one, which shows more of it.
  while (rest.size && (head->is_whole || offset < HEAD_SIZE / 2)) {
    Part part = read_part(rest, head->is_whole, is_profile);
    if (part.kind == PART_OTHER_PROFILE) return (Preamble){offset, PREAMBLE_BEFORE_PROFILE};
    if (part.kind != PART_OUTPUT) first_piece = min_size(first_piece, offset);
    if (part.kind == PART_CHROME) return (Preamble){first_piece, PREAMBLE_BEFORE_PROFILE};
    if (part.kind == PART_UNCLOSED) break;
    rest = skip_space_and_marks(text_after(rest, part.size));
    offset = head->bytes.size - rest.size;
  }
  return first_piece == SIZE_MAX ? (Preamble){offset, PREAMBLE_UNFINISHED}
                                 : (Preamble){first_piece, PREAMBLE_BEFORE_JSON};
}

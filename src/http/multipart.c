#include "http/multipart.h"

#include "base/numbers.h"
#include "http/header_values.h"

enum { MAX_HEADERS_SIZE = 16 << 10, MAX_PADDING = 1 << 10 };

#define LINE_END TEXT("\r\n")

bool multipart_begin(Multipart *multipart, Text type, Error *error) {
  Buffer *delimiter = &multipart->delimiter;
  buffer_add(delimiter, TEXT("\r\n--"));
  size_t size = delimiter->size;
  header_parameter(type, "boundary", delimiter);
  buffer_add(&multipart->pending, LINE_END);  // the first boundary needs no line before it
  return buffer_check(delimiter, error) && buffer_check(&multipart->pending, error) &&
         (delimiter->size > size || FAIL(error, ERROR_USAGE, "the multipart form has no boundary"));
}

typedef enum { BOUNDARY_UNDECIDED, BOUNDARY_NONE, BOUNDARY_NEXT, BOUNDARY_LAST } BoundaryKind;

// Judges a delimiter by the text `after` it, from which it removes any padding.
static BoundaryKind read_boundary(Text *after) {
  if (after->size < 2) return BOUNDARY_UNDECIDED;
  if (text_starts_with(*after, TEXT("--"))) return BOUNDARY_LAST;
  for (int i = 0; i < MAX_PADDING && after->size && (*after->data == ' ' || *after->data == '\t');
       i++) {
    *after = text_after(*after, 1);
  }
  if (after->size < LINE_END.size) return BOUNDARY_UNDECIDED;
  return text_starts_with(*after, LINE_END) ? BOUNDARY_NEXT : BOUNDARY_NONE;
}

static bool pass_on(const Multipart *multipart, Text *rest, size_t size, Error *error) {
  Text bytes = {rest->data, size};
  *rest = text_after(*rest, size);
  return multipart->place != IN_PART || !size ||
         multipart->reader.write(multipart->reader.context, bytes, error);
}

// This and read_headers consume some of `rest`. They return false if they fail or need more.
static bool read_content(Multipart *multipart, Text *rest, Error *error) {
  Text delimiter = buffer_text(&multipart->delimiter);
  const char *found = text_find(*rest, delimiter);
  size_t size =
      found ? (size_t)(found - rest->data) : rest->size - min_size(rest->size, delimiter.size - 1);
  if (!pass_on(multipart, rest, size, error) || !found) return false;
  Text after = text_after(*rest, delimiter.size);
  BoundaryKind kind = read_boundary(&after);
  if (kind == BOUNDARY_UNDECIDED) return false;
  if (kind == BOUNDARY_NONE) return pass_on(multipart, rest, delimiter.size, error);
  bool was_in_part = multipart->place == IN_PART;
  multipart->place = kind == BOUNDARY_LAST ? IN_EPILOGUE : IN_HEADERS;
  *rest = after;
  return !was_in_part || multipart->reader.end(multipart->reader.context, error);
}

// A line that starts with a space or tab continues the one before it.
static void unfold(char *lines, size_t size) {
  for (size_t i = 0; i + 2 < size; i++) {
    if (!memcmp(lines + i, "\r\n ", 3) || !memcmp(lines + i, "\r\n\t", 3))
      memset(lines + i, ' ', 2);
  }
}

// Each of `lines` has its end.
static bool begin_part(const Multipart *multipart, Text lines, Error *error) {
  PartHeaders headers = {0};
  for (const char *end; (end = text_find(lines, LINE_END));) {
    Text value = text_between(lines.data, end);
    lines = text_after(lines, value.size + LINE_END.size);
    Text name = header_next(&value, ':');
    if (header_is(name, "Content-Disposition")) headers.disposition = value;
    if (header_is(name, "Content-Type")) headers.type = value;
    if (header_is(name, "Content-Transfer-Encoding")) headers.encoding = value;
  }
  return multipart->reader.begin(multipart->reader.context, &headers, error);
}

// `rest` starts with the end of the boundary's line.
static bool read_headers(Multipart *multipart, Text *rest, Error *error) {
  const char *end =
      text_find((Text){rest->data, min_size(rest->size, MAX_HEADERS_SIZE)}, TEXT("\r\n\r\n"));
  if (!end) {
    return rest->size >= MAX_HEADERS_SIZE &&
           FAIL(error, ERROR_USAGE, "the headers of a form's part are over %d KiB",
                MAX_HEADERS_SIZE >> 10);
  }
  Text lines = text_between(rest->data, end + LINE_END.size);
  unfold(multipart->pending.data + (lines.data - multipart->pending.data), lines.size);
  *rest = text_after(*rest, lines.size + LINE_END.size);
  multipart->place = IN_PART;
  return begin_part(multipart, lines, error);
}

bool multipart_write(Multipart *multipart, Text bytes, Error *error) {
  if (multipart->place == IN_EPILOGUE) return true;
  Buffer *pending = &multipart->pending;
  if (!buffer_add(pending, bytes)) return FAIL_MEMORY(error);
  Text rest = buffer_text(pending);
  while (multipart->place != IN_EPILOGUE &&
         (multipart->place == IN_HEADERS ? read_headers : read_content)(multipart, &rest, error)) {
  }
  memmove(pending->data, rest.data, rest.size);
  pending->size = rest.size;
  return !error_occurred(error);
}

bool multipart_finish(const Multipart *multipart, Error *error) {
  return multipart->place == IN_EPILOGUE ||
         FAIL(error, ERROR_USAGE, "the multipart form is malformed: it has no closing boundary");
}

void multipart_free(Multipart *multipart) {
  BUFFERS_FREE(&multipart->delimiter, &multipart->pending);
}

#include "input/marshal/to_json.h"

#include <stdlib.h>

#include "base/escape.h"
#include "input/json/scan.h"
#include "input/lines.h"

enum { MAX_JSON_SIZE = 16 << 20, MAX_SPANS = 1 << 20 };

// Where an object's JSON is in the output, for links to repeat.
typedef struct {
  int64_t object;
  size_t start;
  size_t end;  // 0 until it is complete
} Span;

typedef struct {
  MarshalItem item;
  size_t span;
} Level;

typedef struct {
  MarshalReader *reader;
  Buffer *out;
  Buffer levels;  // Level: the open containers, innermost last
  Buffer spans;   // Span, in the order of objects
  Buffer scratch;
} Writer;

static void add_text(Writer *writer, uint32_t id) {
  const MarshalReader *reader = writer->reader;
  escape_json(writer->out, repair_utf8(marshal_text(reader, id), &writer->scratch, reader->warnings,
                                       window_offset(reader->input)));
}

static void add_placeholder(Writer *writer, const MarshalItem *item) {
  Text name = item->kind == MARSHAL_ARRAY  ? TEXT("Array")
              : item->kind == MARSHAL_HASH ? TEXT("Hash")
              : item->class_name           ? marshal_text(writer->reader, item->class_name)
                                           : TEXT("Object");
  writer->scratch.size = 0;
  buffer_printf(&writer->scratch, "#<%.*s>", (int)name.size, name.data);
  escape_json(writer->out, buffer_text(&writer->scratch));
}

// A Time is two words of bit fields, in UTC. Before Ruby 1.8 its top bit was clear.
static void add_bytes(Writer *writer, const MarshalItem *item) {
  Text bytes = marshal_text(writer->reader, item->text);
  if (!text_equal(marshal_text(writer->reader, item->class_name), TEXT("Time")) ||
      bytes.size != 2 * sizeof(uint32_t) || !(load_le32(bytes.data) >> 31)) {
    add_placeholder(writer, item);
    return;
  }
  uint32_t date = load_le32(bytes.data);
  uint32_t time = load_le32(bytes.data + sizeof date);
  buffer_printf(writer->out, "\"%u-%02u-%02uT%02u:%02u:%02u.%06uZ\"", 1900 + (date >> 14 & 0xFFFF),
                1 + (date >> 10 & 15), date >> 5 & 31, date & 31, time >> 26, time >> 20 & 63,
                time & 0xFFFFF);
}

static int compare_with_span(const void *object, const void *span) {
  int64_t difference = *(const int64_t *)object - ((const Span *)span)->object;
  return (difference > 0) - (difference < 0);
}

static void add_link(Writer *writer, const MarshalItem *item) {
  Buffer *out = writer->out;
  size_t count = BUFFER_COUNT(Span, &writer->spans);
  const Span *span =
      count ? bsearch(&item->object, writer->spans.data, count, sizeof *span, compare_with_span)
            : NULL;
  if (!span) {
    add_placeholder(writer, item);
  } else if (!span->end) {
    buffer_add(out, TEXT("\"#<cycle>\""));
  } else if (buffer_reserve(out, span->end - span->start)) {
    buffer_append(out, out->data + span->start, span->end - span->start);
  }
}

// Of an item that has been ended.
static void add_plain(Writer *writer, const MarshalItem *item) {
  switch (item->kind) {
    case MARSHAL_NIL:
    case MARSHAL_NUMBER:
      escape_json_value(writer->out, item->value);
      break;
    case MARSHAL_TRUE:
    case MARSHAL_FALSE:
      buffer_add(writer->out, item->kind == MARSHAL_TRUE ? TEXT("true") : TEXT("false"));
      break;
    case MARSHAL_TEXT:
      add_text(writer, item->text);
      break;
    case MARSHAL_BYTES:
      add_bytes(writer, item);
      break;
    default:
      add_placeholder(writer, item);
  }
}

static void add_key(Writer *writer) {
  MarshalItem key = marshal_take(writer->reader);
  bool needs_quotes = key.kind < MARSHAL_TEXT;
  if (needs_quotes) buffer_add_char(writer->out, '"');
  add_plain(writer, &key);
  buffer_add(writer->out, needs_quotes ? TEXT("\":") : TEXT(":"));
}

static void open_container(Writer *writer, const MarshalItem *item) {
  Level level = {*item, BUFFER_COUNT(Span, &writer->spans)};
  Span span = {item->object, .start = writer->out->size};
  if (BUFFER_PUSH(&writer->spans, span)) BUFFER_PUSH(&writer->levels, level);
  buffer_add_char(writer->out, item->kind == MARSHAL_ARRAY ? '[' : '{');
  if (item->class_name) {
    buffer_add(writer->out, TEXT("\"class\":"));
    add_text(writer, item->class_name);
  }
}

// Adds all of a plain item, or the start of a container.
static void add_value(Writer *writer) {
  MarshalItem item = marshal_begin(writer->reader);
  if (item.kind == MARSHAL_ARRAY || item.kind == MARSHAL_WRAPPER || marshal_has_pairs(&item)) {
    open_container(writer, &item);
    return;
  }
  marshal_end(writer->reader, &item);
  size_t start = writer->out->size;
  (item.kind == MARSHAL_LINK ? add_link : add_plain)(writer, &item);
  Span span = {item.object, start, writer->out->size};
  if (item.kind == MARSHAL_BYTES) BUFFER_PUSH(&writer->spans, span);
}

// Adds the innermost container's next element or pair, or closes it.
static void continue_container(Writer *writer, Level *level) {
  Buffer *out = writer->out;
  Span *span = BUFFER_ITEMS(Span, &writer->spans) + level->span;
  if (!marshal_step(writer->reader, &level->item)) {
    buffer_add_char(out, level->item.kind == MARSHAL_ARRAY ? ']' : '}');
    span->end = out->size;
    writer->levels.size -= sizeof *level;
    return;
  }
  if (out->size > span->start + 1) buffer_add_char(out, ',');
  if (level->item.kind == MARSHAL_WRAPPER) buffer_add(out, TEXT("\"value\":"));
  if (marshal_has_pairs(&level->item)) add_key(writer);
  add_value(writer);
}

static bool is_too_deep(const Writer *writer) {
  return BUFFER_COUNT(Level, &writer->levels) >= max_nesting_depth();
}

static bool fits(const Writer *writer) {
  return writer->out->size <= MAX_JSON_SIZE && BUFFER_COUNT(Span, &writer->spans) <= MAX_SPANS &&
         !is_too_deep(writer);
}

bool marshal_take_json(MarshalReader *reader, Buffer *out) {
  Writer writer = {reader, .out = out};
  out->size = 0;
  add_value(&writer);
  while (writer.levels.size && fits(&writer)) {
    continue_container(&writer, BUFFER_LAST(Level, &writer.levels));
  }
  bool is_whole = fits(&writer);
  if (is_too_deep(&writer)) marshal_warn(reader, WARNING_TOO_DEEP);
  if (!is_whole) marshal_warn(reader, WARNING_TOO_LARGE);
  for (; writer.levels.size; writer.levels.size -= sizeof(Level)) {
    marshal_end(reader, &BUFFER_LAST(Level, &writer.levels)->item);
  }
  buffer_pad(out);
  Error *error = reader->error;
  bool ok = buffer_check(out, error) && buffer_check(&writer.levels, error) &&
            buffer_check(&writer.spans, error) && buffer_check(&writer.scratch, error);
  BUFFERS_FREE(&writer.levels, &writer.spans, &writer.scratch);
  return ok && is_whole && !reader->stopped;
}

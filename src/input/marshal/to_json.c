#include "input/marshal/to_json.h"

#include <stdlib.h>

#include "base/json_writer.h"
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
  JsonWriter json;
  Buffer levels;  // Level: the open containers, innermost last
  Buffer spans;   // Span, in the order of objects
  Buffer scratch;
  Buffer literal;  // the JSON of one value, as a key or for a link
} Writer;

static Text valid_text(Writer *writer, uint32_t id) {
  const MarshalReader *reader = writer->reader;
  return repair_utf8(marshal_text(reader, id), &writer->scratch, reader->warnings,
                     window_offset(reader->input));
}

static Text placeholder(Writer *writer, const MarshalItem *item) {
  Text name = item->kind == MARSHAL_ARRAY  ? TEXT("Array")
              : item->kind == MARSHAL_HASH ? TEXT("Hash")
              : item->class_name           ? marshal_text(writer->reader, item->class_name)
                                           : TEXT("Object");
  writer->scratch.size = 0;
  buffer_printf(&writer->scratch, "#<%.*s>", (int)name.size, name.data);
  return buffer_text(&writer->scratch);
}

// A Time is two words of bit fields, in UTC. Before Ruby 1.8 its top bit was clear.
static Text describe_bytes(Writer *writer, const MarshalItem *item) {
  Text bytes = marshal_text(writer->reader, item->text);
  if (!text_equal(marshal_text(writer->reader, item->class_name), TEXT("Time")) ||
      bytes.size != 2 * sizeof(uint32_t) || !(load_le32(bytes.data) >> 31)) {
    return placeholder(writer, item);
  }
  uint32_t date = load_le32(bytes.data);
  uint32_t time = load_le32(bytes.data + sizeof date);
  writer->scratch.size = 0;
  buffer_printf(&writer->scratch, "%u-%02u-%02uT%02u:%02u:%02u.%06uZ", 1900 + (date >> 14 & 0xFFFF),
                1 + (date >> 10 & 15), date >> 5 & 31, date & 31, time >> 26, time >> 20 & 63,
                time & 0xFFFFF);
  return buffer_text(&writer->scratch);
}

static Text item_text(Writer *writer, const MarshalItem *item) {
  return item->kind == MARSHAL_TEXT    ? valid_text(writer, item->text)
         : item->kind == MARSHAL_BYTES ? describe_bytes(writer, item)
                                       : placeholder(writer, item);
}

static int compare_with_span(const void *object, const void *span) {
  int64_t difference = *(const int64_t *)object - ((const Span *)span)->object;
  return (difference > 0) - (difference < 0);
}

static void add_link(Writer *writer, const MarshalItem *item) {
  size_t count = BUFFER_COUNT(Span, &writer->spans);
  const Span *span =
      count ? bsearch(&item->object, writer->spans.data, count, sizeof *span, compare_with_span)
            : NULL;
  if (!span || !span->end) {
    json_put_text(&writer->json, NULL, span ? TEXT("#<cycle>") : placeholder(writer, item));
    return;
  }
  // A copy, because the output may move as it grows.
  writer->literal.size = 0;
  buffer_append(&writer->literal, writer->json.out->data + span->start, span->end - span->start);
  json_put_raw(&writer->json, NULL, buffer_text(&writer->literal));
}

// The JSON of an item that has been read to its end. A container gives only a placeholder.
static Text scalar_json(Writer *writer, const MarshalItem *item) {
  writer->literal.size = 0;
  JsonWriter json = json_writer(&writer->literal);
  if (item->kind == MARSHAL_NIL || item->kind == MARSHAL_NUMBER) {
    json_put_value(&json, NULL, item->value);
  } else if (item->kind == MARSHAL_TRUE || item->kind == MARSHAL_FALSE) {
    json_put_bool(&json, NULL, item->kind == MARSHAL_TRUE);
  } else {
    json_put_text(&json, NULL, item_text(writer, item));
  }
  return buffer_text(&writer->literal);
}

static void add_key(Writer *writer) {
  MarshalItem key = marshal_take(writer->reader);
  json_put_key(&writer->json, (key.kind < MARSHAL_TEXT ? scalar_json : item_text)(writer, &key));
}

static void open_container(Writer *writer, const MarshalItem *item) {
  (item->kind == MARSHAL_ARRAY ? json_begin_array : json_begin_object)(&writer->json, NULL);
  Level level = {*item, BUFFER_COUNT(Span, &writer->spans)};
  Span span = {item->object, .start = writer->json.out->size - 1};
  if (BUFFER_PUSH(&writer->spans, span)) BUFFER_PUSH(&writer->levels, level);
  if (item->class_name) json_put_text(&writer->json, "class", valid_text(writer, item->class_name));
}

// Adds a whole scalar, or the start of a container.
static void add_value(Writer *writer) {
  MarshalItem item = marshal_begin(writer->reader);
  if (item.kind == MARSHAL_ARRAY || item.kind == MARSHAL_WRAPPER || marshal_has_pairs(&item)) {
    open_container(writer, &item);
    return;
  }
  marshal_end(writer->reader, &item);
  if (item.kind == MARSHAL_LINK) {
    add_link(writer, &item);
    return;
  }
  Text scalar = scalar_json(writer, &item);
  json_put_raw(&writer->json, NULL, scalar);
  Span span = {item.object, writer->json.out->size - scalar.size, writer->json.out->size};
  if (item.kind == MARSHAL_BYTES) BUFFER_PUSH(&writer->spans, span);
}

// Adds the innermost container's next element or pair, or closes it.
static void continue_container(Writer *writer, Level *level) {
  if (!marshal_step(writer->reader, &level->item)) {
    (level->item.kind == MARSHAL_ARRAY ? json_end_array : json_end_object)(&writer->json);
    BUFFER_ITEMS(Span, &writer->spans)[level->span].end = writer->json.out->size;
    writer->levels.size -= sizeof *level;
    return;
  }
  if (level->item.kind == MARSHAL_WRAPPER) json_put_key(&writer->json, TEXT("value"));
  if (marshal_has_pairs(&level->item)) add_key(writer);
  add_value(writer);
}

static bool is_too_deep(const Writer *writer) {
  return BUFFER_COUNT(Level, &writer->levels) >= max_nesting_depth();
}

static bool fits(const Writer *writer) {
  const Buffer *out = writer->json.out;
  return !out->failed && out->size <= MAX_JSON_SIZE &&
         BUFFER_COUNT(Span, &writer->spans) <= MAX_SPANS && !is_too_deep(writer);
}

bool marshal_take_json(MarshalReader *reader, Buffer *out) {
  Writer writer = {reader, .json = json_writer(out)};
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
            buffer_check(&writer.spans, error) && buffer_check(&writer.scratch, error) &&
            buffer_check(&writer.literal, error);
  BUFFERS_FREE(&writer.levels, &writer.spans, &writer.scratch, &writer.literal);
  return ok && is_whole && !reader->stopped;
}

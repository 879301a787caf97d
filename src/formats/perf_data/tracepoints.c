// A layout is a text with the line "ID: 361", and for each field one such as
// "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;".
#include "formats/perf_data/tracepoints.h"

#include <inttypes.h>

#include "base/id_array.h"
#include "formats/perf_data/fields.h"
#include "input/lines.h"

typedef enum { SHOW_UNSIGNED, SHOW_SIGNED, SHOW_POINTER, SHOW_STRING, SHOW_BYTES } Notation;

// A field of variable size holds where its value is: a size and an offset of 16 bits each.
typedef enum { IN_PLACE, FROM_RECORD, FROM_FIELD_END } Placement;

typedef struct {
  uint32_t name;
  uint16_t offset;
  uint16_t size;  // 0 for an array that takes the rest of the record
  Notation notation;
  Placement placement;
} TracepointField;

// Returns what follows `key` in the line, up to a semicolon.
static Text value_after(Text line, Text key) {
  const char *start = text_find(line, key);
  if (!start) return TEXT("");
  Text rest = text_after(line, (size_t)(start - line.data) + key.size);
  const char *end = memchr(rest.data, ';', rest.size);
  return end ? text_between(rest.data, end) : rest;
}

static int64_t number_after(Text line, Text key) {
  int64_t number;
  return text_to_int64(value_after(line, key), &number) ? number : 0;
}

static Text declared_name(Text declaration) {
  if (!declaration.size) return declaration;
  const char *end = declaration.data + declaration.size;
  const char *bracket = memrchr(declaration.data, '[', declaration.size);
  if (bracket && end[-1] == ']') end = bracket;
  const char *start = end;
  while (start > declaration.data && start[-1] != ' ' && start[-1] != '*') start--;
  return text_between(start, end);
}

static Notation notation_of(Text declaration, const TracepointField *field, bool is_signed) {
  bool is_pointer = text_find(declaration, TEXT("*"));
  if (text_find(declaration, TEXT("[")) || field->placement != IN_PLACE || !field->size) {
    bool is_text = text_find(declaration, TEXT("char")) && !is_pointer &&
                   !text_find(declaration, TEXT("unsigned"));
    return is_text ? SHOW_STRING : SHOW_BYTES;
  }
  if (field->size > WORD) return SHOW_BYTES;
  return is_pointer ? SHOW_POINTER : is_signed ? SHOW_SIGNED : SHOW_UNSIGNED;
}

static void add_field(Tracepoints *tracepoints, Text line, Error *error) {
  Text declaration = value_after(line, TEXT("field:"));
  Text name = declared_name(declaration);
  if (!name.size || text_starts_with(name, TEXT("common_"))) return;
  TracepointField field = {
      .name = interner_add(&tracepoints->names, name, error),
      .offset = (uint16_t)number_after(line, TEXT("\toffset:")),
      .size = (uint16_t)number_after(line, TEXT("\tsize:")),
      .placement = text_starts_with(declaration, TEXT("__data_loc"))  ? FROM_RECORD
                   : text_starts_with(declaration, TEXT("__rel_loc")) ? FROM_FIELD_END
                                                                      : IN_PLACE};
  field.notation = notation_of(declaration, &field, number_after(line, TEXT("\tsigned:")));
  BUFFER_PUSH(&tracepoints->fields, field);
}

static void add_layout(Tracepoints *tracepoints, Text layout, Error *error) {
  take_line(&layout);  // the name
  int64_t id = number_after(take_line(&layout), TEXT("ID: "));
  if (interner_find(&tracepoints->ids, KEY_OF(id))) return;
  while (layout.size) {
    Text line = take_line(&layout);
    if (text_starts_with(line, TEXT("\tfield:"))) add_field(tracepoints, line, error);
  }
  id_array_set(&tracepoints->ends, interner_add(&tracepoints->ids, KEY_OF(id), error),
               (uint32_t)BUFFER_COUNT(TracepointField, &tracepoints->fields));
}

static void take_layouts(Tracepoints *tracepoints, Fields *fields, Error *error) {
  for (uint32_t count = take_u32(fields); count && !fields->is_short; count--) {
    Text layout = take_bytes(fields, take_u64(fields));
    if (layout.size) add_layout(tracepoints, layout, error);
  }
}

bool tracepoints_read(Tracepoints *tracepoints, Text tracing_data, Error *error) {
  Fields fields = fields_of(tracing_data);
  take_c_string(&fields);  // the magic and the version
  take_bytes(&fields, 6);  // the byte order, and the sizes of a long and a page
  for (int i = 0; i < 2; i++) {
    take_c_string(&fields);  // "header_page", then "header_event"
    take_bytes(&fields, take_u64(&fields));
  }
  take_layouts(tracepoints, &fields, error);  // ftrace's own
  for (uint32_t systems = take_u32(&fields); systems && !fields.is_short; systems--) {
    take_c_string(&fields);
    take_layouts(tracepoints, &fields, error);
  }
  return buffer_check(&tracepoints->fields, error) && buffer_check(&tracepoints->ends, error) &&
         !error_occurred(error);
}

// Returns empty text for what lies outside the data.
static Text slice(Text raw, size_t offset, size_t size) {
  Fields fields = fields_of(raw);
  take_bytes(&fields, offset);
  return take_bytes(&fields, size);
}

static Text field_bytes(const TracepointField *field, Text raw) {
  Text bytes = slice(raw, field->offset, field->size ? field->size : raw.size - field->offset);
  if (field->placement == IN_PLACE || bytes.size != sizeof(uint32_t)) return bytes;
  size_t base = field->placement == FROM_FIELD_END ? field->offset + bytes.size : 0;
  return slice(raw, base + load_le16(bytes.data), load_le16(bytes.data + 2));
}

static void add_value(Notation notation, Text bytes, Buffer *out) {
  if (notation == SHOW_STRING || !bytes.size) {
    buffer_add(out, before_nul(bytes));
    return;
  }
  if (notation == SHOW_BYTES) {
    for (size_t i = 0; i < bytes.size; i++) buffer_printf(out, "%02x", (uint8_t)bytes.data[i]);
    return;
  }
  char word[WORD];
  bool is_negative = notation == SHOW_SIGNED && bytes.data[bytes.size - 1] & 0x80;
  memset(word, is_negative ? 0xFF : 0, WORD);
  memcpy(word, bytes.data, bytes.size);
  uint64_t value = load_le64(word);
  if (notation == SHOW_SIGNED || (notation == SHOW_UNSIGNED && value <= INT64_MAX)) {
    buffer_add_int(out, (int64_t)value);
  } else {
    buffer_printf(out, "0x%" PRIx64, value);
  }
}

void tracepoints_format(const Tracepoints *tracepoints, uint64_t config, Text raw, Buffer *out) {
  uint32_t id = interner_find(&tracepoints->ids, KEY_OF(config));
  if (!id) return;
  uint32_t first = id_array_get(&tracepoints->ends, id - 1);
  for (uint32_t i = first; i < id_array_get(&tracepoints->ends, id); i++) {
    const TracepointField *field = BUFFER_ITEMS(TracepointField, &tracepoints->fields) + i;
    if (i > first) buffer_add_char(out, ' ');
    buffer_add(out, interner_key(&tracepoints->names, field->name));
    buffer_add_char(out, '=');
    add_value(field->notation, field_bytes(field, raw), out);
  }
}

void tracepoints_free(Tracepoints *tracepoints) {
  interner_free(&tracepoints->ids);
  interner_free(&tracepoints->names);
  BUFFERS_FREE(&tracepoints->ends, &tracepoints->fields);
}

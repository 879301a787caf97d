// Metadata is a table of strings, and then a tree of elements with attributes, as in XML:
//
//     root > metadata > class > field > annotation
//                             > annotation
//
// A field or annotation may refer to a class that comes later, so the tree is read twice.
#include "formats/jfr/metadata.h"

#include "formats/jfr/cursor.h"

enum { CLASS_DEPTH = 2, MEMBER_DEPTH = 3, MAX_DEPTH = 16, MAX_CATEGORY_SIZE = 1024 };

typedef struct {
  JfrTypes *types;
  Error *error;
  Buffer string_ids;  // uint32_t in `types->strings`, by position in the table
  Buffer scratch;
  JfrType *type;    // the class being defined, or NULL
  JfrField *field;  // likewise
} Parser;

typedef struct {
  Text name;
  size_t depth;
  size_t attribute_count;
  JfrCursor attributes;
} Element;

static Text take_string(const Parser *parser, JfrCursor *cursor) {
  uint64_t position = jfr_varint(cursor);
  if (position < BUFFER_COUNT(uint32_t, &parser->string_ids))
    return interner_key(&parser->types->strings,
                        BUFFER_ITEMS(uint32_t, &parser->string_ids)[position]);
  jfr_fail(cursor);
  return NO_TEXT;
}

static Text attribute(const Parser *parser, const Element *element, Text key) {
  JfrCursor cursor = element->attributes;
  for (size_t i = 0; i < element->attribute_count; i++) {
    bool matches = text_equal(take_string(parser, &cursor), key);
    Text value = take_string(parser, &cursor);
    if (matches) return value;
  }
  return NO_TEXT;
}

const JfrType *jfr_find_type(const JfrTypes *types, uint64_t id) {
  uint32_t number = interner_find(&types->ids, KEY_OF(id));
  return number ? BUFFER_ITEMS(JfrType, &types->types) + (number - 1) : NULL;
}

static const JfrType *type_in(const Parser *parser, const Element *element, Text key) {
  int64_t id;
  return text_to_int64(attribute(parser, element, key), &id)
             ? jfr_find_type(parser->types, (uint64_t)id)
             : NULL;
}

// Returns the position of `text` in a table that may have gaps, or 0.
static int position_in(const char *const *names, size_t count, Text text) {
  for (size_t i = 0; i < count; i++) {
    if (names[i] && text_equal(text, text_of(names[i]))) return (int)i;
  }
  return 0;
}

static JfrKind kind_named(Text name) {
  static const char *const NAMES[] = {[JFR_BOOLEAN] = "boolean",
                                      [JFR_BYTE] = "byte",
                                      [JFR_CHAR] = "char",
                                      [JFR_SHORT] = "short",
                                      [JFR_INT] = "int",
                                      [JFR_LONG] = "long",
                                      [JFR_FLOAT] = "float",
                                      [JFR_DOUBLE] = "double",
                                      [JFR_STRING] = "java.lang.String",
                                      [JFR_THREAD] = "java.lang.Thread",
                                      [JFR_CLASS] = "java.lang.Class",
                                      [JFR_METHOD] = "jdk.types.Method",
                                      [JFR_STACK_TRACE] = "jdk.types.StackTrace"};
  return (JfrKind)position_in(NAMES, COUNT_OF(NAMES), name);
}

static JfrUnit span_named(Text name) {
  static const char *const NAMES[] = {[JFR_TICKS] = "TICKS",
                                      [JFR_NANOSECONDS] = "NANOSECONDS",
                                      [JFR_MICROSECONDS] = "MICROSECONDS",
                                      [JFR_MILLISECONDS] = "MILLISECONDS",
                                      [JFR_SECONDS] = "SECONDS"};
  return (JfrUnit)position_in(NAMES, COUNT_OF(NAMES), name);
}

static bool is_a(const Element *element, size_t depth, Text name) {
  return element->depth == depth && text_equal(element->name, name);
}

// The first pass: adds each class, and makes room for each field, so that pointers to both last.
static void declare(Parser *parser, const Element *element) {
  JfrTypes *types = parser->types;
  int64_t id;
  if (is_a(element, MEMBER_DEPTH, TEXT("field")))
    buffer_zero_extend(&types->fields, types->fields.size + sizeof(JfrField));
  if (!is_a(element, CLASS_DEPTH, TEXT("class")) ||
      !text_to_int64(attribute(parser, element, TEXT("id")), &id)) {
    return;
  }
  Text name = attribute(parser, element, TEXT("name"));
  Text base = attribute(parser, element, TEXT("superType"));
  JfrType type = {name, kind_named(name), .is_event = text_equal(base, TEXT("jdk.jfr.Event")),
                  .number = (uint32_t)jfr_type_count(types)};
  if (interner_add(&types->ids, KEY_OF(id), parser->error) > type.number &&
      !BUFFER_PUSH(&types->types, type)) {
    (void)FAIL_MEMORY(parser->error);
  }
}

static void define_field(Parser *parser, const Element *element) {
  Buffer *fields = &parser->types->fields;
  parser->field = BUFFER_ITEMS(JfrField, fields) + BUFFER_COUNT(JfrField, fields);
  fields->size += sizeof(JfrField);
  Text dimension = attribute(parser, element, TEXT("dimension"));
  *parser->field =
      (JfrField){attribute(parser, element, TEXT("name")), type_in(parser, element, TEXT("class")),
                 .is_constant = attribute(parser, element, TEXT("constantPool")).data,
                 .is_array = dimension.data && !text_equal(dimension, TEXT("0"))};
  JfrField *field = parser->field;
  JfrKind kind = field->type ? field->type->kind : JFR_STRUCT;
  field->is_varint = field->is_constant || (kind >= JFR_CHAR && kind <= JFR_LONG);
  parser->type->varint_count += field->is_varint && !field->is_array;
  if (!parser->type->field_count++) parser->type->fields = field;
}

static void annotate_field(JfrField *field, Text annotation, Text value) {
  if (text_equal(annotation, TEXT("jdk.jfr.Unsigned"))) field->is_unsigned = true;
  if (text_equal(annotation, TEXT("jdk.jfr.Timespan"))) field->unit = span_named(value);
  if (text_equal(annotation, TEXT("jdk.jfr.Timestamp")) && text_equal(value, TEXT("TICKS")))
    field->unit = JFR_TIME_IN_TICKS;
}

// The parts are the attributes "value-0", "value-1" and so on, which are written in that order.
static void define_category(Parser *parser, const Element *element) {
  Buffer *path = &parser->scratch;
  path->size = 0;
  JfrCursor cursor = element->attributes;
  for (size_t i = 0; i < element->attribute_count && path->size < MAX_CATEGORY_SIZE; i++) {
    bool is_part = text_starts_with(take_string(parser, &cursor), TEXT("value-"));
    Text part = take_string(parser, &cursor);
    if (is_part && path->size) buffer_add(path, TEXT(" / "));
    if (is_part) buffer_add(path, part);
  }
  parser->type->category =
      interner_add(&parser->types->categories, buffer_text(path), parser->error);
}

// The second pass.
static void define(Parser *parser, const Element *element) {
  if (element->depth <= MEMBER_DEPTH) parser->field = NULL;
  if (element->depth <= CLASS_DEPTH) {
    bool is_class = is_a(element, CLASS_DEPTH, TEXT("class"));
    parser->type = is_class ? (JfrType *)type_in(parser, element, TEXT("id")) : NULL;
    if (parser->type && parser->type->field_count) parser->type = NULL;  // its id repeats
  }
  if (!parser->type) return;
  if (is_a(element, MEMBER_DEPTH, TEXT("field"))) define_field(parser, element);
  if (!text_equal(element->name, TEXT("annotation"))) return;
  const JfrType *annotation = type_in(parser, element, TEXT("class"));
  if (!annotation) return;
  if (parser->field) {
    annotate_field(parser->field, annotation->name, attribute(parser, element, TEXT("value")));
  } else if (element->depth == MEMBER_DEPTH &&
             text_equal(annotation->name, TEXT("jdk.jfr.Category"))) {
    define_category(parser, element);
  }
}

static bool visit_elements(Parser *parser, JfrCursor cursor,
                           void (*visit)(Parser *, const Element *)) {
  size_t unread[MAX_DEPTH] = {1};  // how many elements are left at each depth
  for (size_t depth = 0; unread[depth];) {
    unread[depth]--;
    Element element = {take_string(parser, &cursor), .depth = depth};
    element.attribute_count = jfr_count(&cursor);
    element.attributes = cursor;
    for (size_t i = 0; i < 2 * element.attribute_count; i++) take_string(parser, &cursor);
    if (++depth == MAX_DEPTH) return false;
    unread[depth] = jfr_count(&cursor);
    if (cursor.failed || error_occurred(parser->error)) return false;
    visit(parser, &element);
    while (depth && !unread[depth]) depth--;
  }
  return !error_occurred(parser->error);
}

static bool read_strings(Parser *parser, JfrCursor *cursor) {
  for (size_t count = jfr_count(cursor); count--;) {
    JfrString string = jfr_string(cursor);
    parser->scratch.size = 0;
    jfr_decode_string(&string, &parser->scratch);
    uint32_t id =
        interner_add(&parser->types->strings, buffer_text(&parser->scratch), parser->error);
    if (!id || !BUFFER_PUSH(&parser->string_ids, id)) return FAIL_MEMORY(parser->error);
  }
  return !cursor->failed;
}

bool jfr_read_types(JfrTypes *types, Text record, Error *error) {
  enum { SKIPPED_NUMBERS = 3 };  // the record's time, duration and id
  JfrCursor cursor = jfr_cursor(record);
  jfr_skip_varints(&cursor, SKIPPED_NUMBERS);
  Parser parser = {types, .error = error};
  bool ok = read_strings(&parser, &cursor) && visit_elements(&parser, cursor, declare) &&
            buffer_check(&types->fields, error);
  types->fields.size = 0;
  ok = ok && visit_elements(&parser, cursor, define);
  ok = buffer_check(&parser.scratch, error) && ok;
  BUFFERS_FREE(&parser.string_ids, &parser.scratch);
  return ok;
}

void jfr_types_free(JfrTypes *types) {
  BUFFERS_FREE(&types->types, &types->fields);
  interner_free(&types->ids);
  interner_free(&types->strings);
  interner_free(&types->categories);
}

#include "chunks.h"

#include <stdlib.h>

#include "base/interner.h"

#define TIME "startTime:11"
#define CAUSE " eventThread:20* stackTrace:25*"

// Each has an id, a name and fields. A * marks a constant, [ an array, and @ a span's unit. Ids
// from 100 are events.
static const char *const TYPES[] = {
    "4 boolean",
    "5 float",
    "10 int",
    "11 long",
    "12 java.lang.String",
    "13 jdk.jfr.Timespan",
    "20 java.lang.Thread osName:12 osThreadId:11 javaName:12 javaThreadId:11",
    "21 Symbol string:12",
    "22 java.lang.Class name:21*",
    "23 jdk.types.Method type:22* name:21*",
    "24 Frame method:23* lineNumber:10",
    "25 jdk.types.StackTrace truncated:4 frames:24[",
    "26 Link next:26* size:10",
    "27 Loop self:27",
    "100 jdk.ExecutionSample " TIME " sampledThread:20* stackTrace:25*",
    "101 jdk.ObjectAllocationSample " TIME CAUSE " objectClass:22* weight:11",
    "102 jdk.ObjectAllocationInNewTLAB " TIME CAUSE
    " objectClass:22* allocationSize:11 tlabSize:11",
    "103 Wait " TIME " duration:11" CAUSE,
    "104 Text " TIME " text:12",
    "105 Values " TIME " ratio:5 ints:10[ ticks:11@TICKS ms:11@MILLISECONDS link:26*",
    "106 jdk.JVMInformation " TIME " javaArguments:12 pid:11",
    "107 profiler.Malloc " TIME CAUSE " address:11 size:11",
    "108 profiler.Free " TIME CAUSE " address:11",
    "109 jdk.GCHeapSummary " TIME " heapUsed:11",
    "110 Endless " TIME " loop:27",
};

static void put_varint(Buffer *out, uint64_t value) {
  for (int size = 1; size < 9 && value >= 0x80; size++, value >>= 7)
    buffer_add_char(out, (char)(value | 0x80));
  buffer_add_char(out, (char)value);
}

static void put_string(Buffer *out, Text text) {
  buffer_add_char(out, 3);
  put_varint(out, text.size);
  buffer_add(out, text);
}

// Removes the text up to the next of `separators`, and that too.
static Text take_until(const char **text, const char *separators) {
  Text part = {*text, strcspn(*text, separators)};
  *text += part.size + ((*text)[part.size] != 0);
  return part;
}

// `words` are the element's name, and then the keys and values of its attributes.
static void put_element(Buffer *out, Interner *strings, const char *words, size_t children) {
  size_t spaces = 0;
  for (const char *at = words; *at; at++) spaces += *at == ' ';
  for (size_t i = 0; i <= spaces; i++) {
    put_varint(out, interner_add(strings, take_until(&words, " "), &(Error){0}) - 1);
    if (!i) put_varint(out, spaces / 2);
  }
  put_varint(out, children);
}

static void put_type(Buffer *out, Interner *strings, const char *type) {
  long id = strtol(take_until(&type, " ").data, NULL, 10);
  Text name = take_until(&type, " ");
  size_t field_count = 0;
  for (const char *at = type; *at; at++) field_count += *at == ':';
  put_element(out, strings,
              format("class id %ld name %.*s%s", id, (int)name.size, name.data,
                     id >= 100 ? " superType jdk.jfr.Event" : ""),
              field_count);
  while (*type) {
    name = take_until(&type, ":");
    char *mark;
    id = strtol(take_until(&type, " ").data, &mark, 10);
    const char *more = *mark == '*' ? " constantPool true" : *mark == '[' ? " dimension 1" : "";
    put_element(out, strings,
                format("field name %.*s class %ld%s", (int)name.size, name.data, id, more),
                *mark == '@');
    if (*mark == '@')
      put_element(out, strings,
                  format("annotation class 13 value %.*s", (int)strcspn(mark + 1, " "), mark + 1),
                  0);
  }
}

static void put_metadata(Buffer *out) {
  Interner strings = {0};
  Buffer *tree = new_buffer();
  put_element(tree, &strings, "root", 2);
  put_element(tree, &strings, "metadata", COUNT_OF(TYPES));
  for (size_t i = 0; i < COUNT_OF(TYPES); i++) put_type(tree, &strings, TYPES[i]);
  put_element(tree, &strings, "region", 0);
  buffer_add(out, TEXT("\0\0\0\1"));  // its type, time, duration and id
  put_varint(out, interner_count(&strings));
  for (uint32_t id = 1; id <= interner_count(&strings); id++)
    put_string(out, interner_key(&strings, id));
  buffer_add(out, buffer_text(tree));
  interner_free(&strings);
}

// Stops at the end of the record.
static void put_fields(Buffer *out, const char **text) {
  while (**text && !strchr(";|", **text)) {
    char *end;
    char first = *(*text)++;
    if (first == 'M') {
      put_metadata(out);
    } else if (first == '\'') {
      put_string(out, take_until(text, "'"));
    } else if (first == 'x') {
      for (; hex_digit(**text) >= 0; *text += 2)
        buffer_add_char(out, (char)(16 * hex_digit(**text) + hex_digit((*text)[1])));
    } else if (first != ' ') {
      put_varint(out, (uint64_t)strtoll(*text - 1, &end, 10));
      *text = end;
    }
  }
}

static void put_chunk(Buffer *out, const char **text, int64_t start_ns) {
  enum { SIZE, CHECKPOINT, METADATA };
  uint64_t header[] = {0, 0, 0, (uint64_t)start_ns, 0, 1000, 2000000000};
  Buffer *records = new_buffer();
  Buffer *record = new_buffer();
  do {
    record->size = 0;
    put_fields(record, text);
    REQUIRE(record->size);
    if (*record->data == 0) header[METADATA] = CHUNK_HEADER_SIZE + records->size;
    if (*record->data == 1) header[CHECKPOINT] = CHUNK_HEADER_SIZE + records->size;
    // Like the JVM, this pads the size to four bytes.
    for (size_t i = 0; i < 4; i++)
      buffer_add_char(records, (char)(((record->size + 4) >> 7 * i & 0x7F) | (i < 3 ? 0x80 : 0)));
    buffer_add(records, buffer_text(record));
  } while (**text && *(*text)++ == ';');
  header[SIZE] = CHUNK_HEADER_SIZE + records->size;
  for (size_t i = 0; i < COUNT_OF(header); i++) header[i] = htobe64(header[i]);
  buffer_add(out, TEXT("FLR\0\0\2\0\1"));
  buffer_append(out, header, sizeof header);
  buffer_add(out, TEXT("\0\0\0\1"));
  buffer_add(out, buffer_text(records));
}

Buffer *jfr_chunks(const char *text) {
  Buffer *out = new_buffer();
  for (int64_t second = 1700000000; *text; second++) put_chunk(out, &text, second * 1000000000);
  return out;
}

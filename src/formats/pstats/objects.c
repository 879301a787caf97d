#include "formats/pstats/objects.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/numbers.h"

enum { IS_REMEMBERED = 0x80 };

static const PyObject NOTHING = {.kind = PY_NOTHING};

static void stop(PyReader *reader, WarningKind kind) {
  const Reading *reading = reader->reading;
  if (!reader->stopped) warnings_add(reading->warnings, kind, window_offset(reading->input));
  reader->stopped = true;
}

bool py_reject(PyReader *reader) {
  stop(reader, WARNING_BROKEN_REST);
  return false;
}

// Consumes `size` bytes and returns them, or NULL if the file ends first.
static inline const char *take(PyReader *reader, size_t size) {
  Window *input = reader->reading->input;
  if (reader->stopped) return NULL;
  if (!window_fill(input, size, reader->reading->error) || window_size(input) < size) {
    stop(reader, WARNING_TRUNCATED);
    return NULL;
  }
  input->at += size;
  return input->at - size;
}

// `size` is 1, 2, 4 or 8.
static inline uint64_t take_word(PyReader *reader, size_t size) {
  const char *bytes = take(reader, size);
  return bytes ? load_le64(bytes) & mask_of_bytes(size) : 0;
}

static PyObject integer(int64_t value) { return (PyObject){PY_INTEGER, .integer = value}; }

// An integer of any size has digits of 15 bits, the lowest first. None here can be negative.
static PyObject read_long(PyReader *reader) {
  enum { DIGIT_BITS = 15, MAX_DIGITS = 4 };
  uint64_t count = take_word(reader, 4);
  if (count > MAX_DIGITS) return NOTHING;
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++) value |= take_word(reader, 2) << i * DIGIT_BITS;
  return integer((int64_t)value);
}

static PyObject read_binary_float(PyReader *reader) {
  PyObject number = {.kind = PY_FLOAT};
  uint64_t bits = take_word(reader, sizeof bits);
  memcpy(&number.real, &bits, sizeof bits);
  return number;
}

static PyObject read_text_float(PyReader *reader) {
  char text[UINT8_MAX + 1] = {0};
  size_t size = take_word(reader, 1);
  const char *bytes = take(reader, size);
  if (bytes) memcpy(text, bytes, size);
  char *end;
  PyObject number = {PY_FLOAT, .real = strtod(text, &end)};
  return size && end == text + size ? number : NOTHING;
}

static PyObject read_string(PyReader *reader, size_t size) {
  const Reading *reading = reader->reading;
  const char *bytes = size <= max_string_size() ? take(reader, size) : NULL;
  if (!bytes) return NOTHING;
  Text text = repair_utf8((Text){bytes, size}, &reader->repaired, reading->warnings,
                          window_offset(reading->input) - (int64_t)size);
  buffer_check(&reader->repaired, reading->error);
  Buffer *strings = &reader->strings;
  PyObject string = {PY_STRING, .string = {(uint32_t)strings->size, (uint32_t)text.size}};
  bool ok =
      (buffer_add(strings, text) && strings->size <= UINT32_MAX) || FAIL_MEMORY(reading->error);
  return ok ? string : NOTHING;
}

static PyObject read_interned_string(PyReader *reader) {
  PyObject string = read_string(reader, take_word(reader, 4));
  reader->kept_size = reader->strings.size;
  bool ok = BUFFER_PUSH(&reader->interned, string) || FAIL_MEMORY(reader->reading->error);
  return ok ? string : NOTHING;
}

static inline PyObject read_reference(PyReader *reader, const Buffer *objects) {
  size_t index = take_word(reader, 4);
  return index < BUFFER_COUNT(PyObject, objects) ? BUFFER_ITEMS(PyObject, objects)[index] : NOTHING;
}

static inline PyObject read_of_type(PyReader *reader, unsigned type) {
  switch (type) {
    case 'i':
      return integer((int32_t)take_word(reader, 4));
    case 'I':
      return integer((int64_t)take_word(reader, 8));
    case 'l':
      return read_long(reader);
    case 'g':
      return read_binary_float(reader);
    case 'f':
      return read_text_float(reader);
    case 'z':
    case 'Z':
      return read_string(reader, take_word(reader, 1));
    case 'a':
    case 'A':
    case 's':
    case 'u':
      return read_string(reader, take_word(reader, 4));
    case 't':
      return read_interned_string(reader);
    case 'r':
      return read_reference(reader, &reader->remembered);
    case 'R':
      return read_reference(reader, &reader->interned);
    case ')':
      return (PyObject){PY_TUPLE, .integer = (int64_t)take_word(reader, 1)};
    case '(':
      return (PyObject){PY_TUPLE, .integer = (int64_t)take_word(reader, 4)};
    case '{':
      return (PyObject){.kind = PY_DICT};
    case '0':
      return (PyObject){.kind = PY_END};
    default:
      return NOTHING;
  }
}

PyObject py_read(PyReader *reader) {
  unsigned type = (unsigned)take_word(reader, 1);
  PyObject object = read_of_type(reader, type & ~(unsigned)IS_REMEMBERED);
  if (object.kind == PY_NOTHING) py_reject(reader);
  if (reader->stopped) return NOTHING;
  if (!(type & IS_REMEMBERED)) return object;
  if (object.kind == PY_STRING) reader->kept_size = reader->strings.size;
  // A reference cannot stand for items that have yet to be read.
  PyObject remembered = object.kind == PY_TUPLE || object.kind == PY_DICT ? NOTHING : object;
  if (!BUFFER_PUSH(&reader->remembered, remembered)) {
    reader->stopped = !FAIL_MEMORY(reader->reading->error);
    return NOTHING;
  }
  object.slot = (uint32_t)BUFFER_COUNT(PyObject, &reader->remembered);
  return object;
}

void py_prefetch(const PyReader *reader, size_t distance) {
  const Window *input = reader->reading->input;
  if (distance >= window_size(input) || input->at[distance] != 'r') return;
  size_t index = load_le32(input->at + distance + 1);
  if (index < BUFFER_COUNT(PyObject, &reader->remembered)) {
    __builtin_prefetch(BUFFER_ITEMS(PyObject, &reader->remembered) + index);
  }
}

void py_reader_free(PyReader *reader) {
  BUFFERS_FREE(&reader->strings, &reader->remembered, &reader->interned, &reader->repaired);
}

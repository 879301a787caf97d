// An item is a tag byte and what that calls for. Every length, count and index is a packed integer.
#include "input/marshal/marshal.h"

#include <math.h>
#include <stdlib.h>

#include "input/json/number.h"
#include "input/json/scan.h"

enum { MAX_TARGETS = 4 << 20, MAX_ITEM_DEPTH = 1 << 20 };

// A string or number that a later link may refer to.
typedef struct {
  int64_t object;
  Value number;
  uint32_t text;  // 0 for a number
} LinkTarget;

static const MarshalItem NIL = {MARSHAL_NIL, .object = -1};

void marshal_warn(const MarshalReader *reader, WarningKind kind) {
  warnings_add(reader->warnings, kind, window_offset(reader->input));
}

static void stop(MarshalReader *reader, WarningKind reason) {
  if (!reader->stopped) marshal_warn(reader, reason);
  reader->stopped = true;
}

// Names the size limit only if the file really has that many bytes. Otherwise the size is damaged.
static void stop_at_long_text(MarshalReader *reader, size_t size) {
  int64_t offset = window_offset(reader->input);
  stop(reader, WARNING_BROKEN_REST);
  if (window_skip(reader->input, size, reader->error)) {
    warnings_add(reader->warnings, WARNING_TOO_LARGE, offset);
  }
}

// Valid until the next read. NO_TEXT once stopped.
static inline Text read_bytes(MarshalReader *reader, size_t size) {
  Window *input = reader->input;
  if (size > max_string_size() && !reader->stopped) stop_at_long_text(reader, size);
  if (reader->stopped || error_occurred(reader->error) ||
      !window_fill(input, size, reader->error)) {
    reader->stopped = true;
  } else if (window_size(input) < size) {
    stop(reader, WARNING_TRUNCATED);
  }
  if (reader->stopped) return NO_TEXT;
  input->at += size;
  return (Text){input->at - size, size};
}

static inline unsigned char read_byte(MarshalReader *reader) {
  Text byte = read_bytes(reader, 1);
  return byte.data ? (unsigned char)*byte.data : 0;
}

// `bytes` lies in a Window, and has at most eight bytes.
static inline uint64_t little_endian(Text bytes) {
  return bytes.size ? load_le64(bytes.data) & ~0ULL >> (64 - 8 * bytes.size) : 0;
}

// A small number is one byte, with 5 added to its magnitude. Otherwise the first byte gives the
// sign and the number of bytes that follow.
static inline int64_t read_packed(MarshalReader *reader) {
  int first = (read_byte(reader) ^ 0x80) - 0x80;
  if (abs(first) > 4) return first > 0 ? first - 5 : first + 5;
  int64_t low = (int64_t)little_endian(read_bytes(reader, (size_t)abs(first)));
  return first >= 0 ? low : low - (1LL << 8 * -first);
}

static inline size_t read_count(MarshalReader *reader) {
  int64_t count = read_packed(reader);
  if (count < 0) stop(reader, WARNING_BROKEN_REST);
  return reader->stopped ? 0 : (size_t)count;
}

static uint32_t read_text(MarshalReader *reader) {
  Text text = read_bytes(reader, read_count(reader));
  return text.data ? interner_add(&reader->texts, text, reader->error) : 0;
}

static inline Value read_big_integer(MarshalReader *reader) {
  int sign = read_byte(reader) == '-' ? -1 : 1;
  Text bytes = read_bytes(reader, 2 * read_count(reader));
  if (bytes.size <= sizeof(int64_t) && little_endian(bytes) <= INT64_MAX) {
    return integer_value(sign * (int64_t)little_endian(bytes));
  }
  double real = 0;
  while (bytes.size--) real = real * 256 + (unsigned char)bytes.data[bytes.size];
  return isfinite(real) ? real_value(sign * real) : NULL_VALUE;
}

static Value read_float(MarshalReader *reader) {
  reader->digits.size = 0;
  buffer_add(&reader->digits, read_bytes(reader, read_count(reader)));
  return buffer_pad(&reader->digits) ? json_number(buffer_text(&reader->digits)) : NULL_VALUE;
}

static MarshalItem new_target(MarshalReader *reader, Value number, uint32_t text) {
  LinkTarget target = {reader->object_count++, number, text};
  if (BUFFER_COUNT(LinkTarget, &reader->targets) < MAX_TARGETS)
    BUFFER_PUSH(&reader->targets, target);
  return (MarshalItem){text ? MARSHAL_TEXT : MARSHAL_NUMBER, number, text, .object = target.object};
}

static int compare_with_target(const void *object, const void *target) {
  int64_t difference = *(const int64_t *)object - ((const LinkTarget *)target)->object;
  return (difference > 0) - (difference < 0);
}

static MarshalItem read_link(MarshalReader *reader) {
  int64_t object = (int64_t)read_count(reader);
  size_t count = BUFFER_COUNT(LinkTarget, &reader->targets);
  const LinkTarget *target =
      count ? bsearch(&object, reader->targets.data, count, sizeof *target, compare_with_target)
            : NULL;
  if (object >= reader->object_count) stop(reader, WARNING_BROKEN_REST);
  if (!target) return (MarshalItem){MARSHAL_LINK, .object = object};
  return (MarshalItem){target->text ? MARSHAL_TEXT : MARSHAL_NUMBER, target->number, target->text,
                       .object = object};
}

static uint32_t read_symbol(MarshalReader *reader, unsigned char tag) {
  if (tag == ':') {
    uint32_t text = read_text(reader);
    BUFFER_PUSH(&reader->symbols, text);
    return text;
  }
  size_t index = tag == ';' ? read_count(reader) : SIZE_MAX;
  if (index < BUFFER_COUNT(uint32_t, &reader->symbols)) {
    return BUFFER_ITEMS(uint32_t, &reader->symbols)[index];
  }
  stop(reader, WARNING_BROKEN_REST);
  return 0;
}

// An item that holds no others.
static MarshalItem read_plain(MarshalReader *reader, unsigned char tag) {
  switch (tag) {
    case '0':
      return NIL;
    case 'T':
    case 'F':
      return (MarshalItem){tag == 'T' ? MARSHAL_TRUE : MARSHAL_FALSE, .object = -1};
    case 'i':
      return (MarshalItem){MARSHAL_NUMBER, integer_value(read_packed(reader)), .object = -1};
    case 'l':
      return new_target(reader, read_big_integer(reader), 0);
    case 'f':
      return new_target(reader, read_float(reader), 0);
    case '"':
    case 'c':  // a class
    case 'm':  // a module
    case 'M':  // either
    case '/': {
      uint32_t text = read_text(reader);
      if (tag == '/') read_byte(reader);  // the regular expression's options
      return new_target(reader, NULL_VALUE, text);
    }
    case '@':
      return read_link(reader);
    default:
      return (MarshalItem){MARSHAL_TEXT, .text = read_symbol(reader, tag), .object = -1};
  }
}

// A symbol, which has an encoding after it unless it is ASCII.
static uint32_t read_class_name(MarshalReader *reader) {
  unsigned char tag = read_byte(reader);
  if (tag != 'I') return read_symbol(reader, tag);
  uint32_t name = read_symbol(reader, read_byte(reader));
  for (size_t left = 2 * read_count(reader); left && !reader->stopped; left--) {
    read_plain(reader, read_byte(reader));
  }
  return name;
}

static MarshalItem new_container(MarshalReader *reader, MarshalKind kind) {
  MarshalItem item = {kind, .object = reader->object_count++};
  if (kind == MARSHAL_OBJECT || kind == MARSHAL_WRAPPER) item.class_name = read_class_name(reader);
  item.rest.values = kind == MARSHAL_WRAPPER ? 1 : (int64_t)read_count(reader);
  if (marshal_has_pairs(&item)) item.rest.values *= 2;
  return item;
}

static MarshalItem read_start(MarshalReader *reader, unsigned char tag) {
  switch (tag) {
    case '[':
      return new_container(reader, MARSHAL_ARRAY);
    case '{':
    case '}':
      return new_container(reader, MARSHAL_HASH);
    case 'o':
    case 'S':
      return new_container(reader, MARSHAL_OBJECT);
    case 'U':
    case 'd':
      return new_container(reader, MARSHAL_WRAPPER);
    case 'u': {
      uint32_t class_name = read_class_name(reader);
      return (MarshalItem){MARSHAL_BYTES, .text = read_text(reader), .class_name = class_name,
                           .object = -1, .rest.is_numbered_last = true};
    }
    default:
      return read_plain(reader, tag);
  }
}

MarshalItem marshal_begin(MarshalReader *reader) {
  unsigned char tag = read_byte(reader);
  bool has_variables = tag == 'I';
  if (has_variables) tag = read_byte(reader);
  // The modules that extend it, and which subclass of a built-in type it is.
  for (; tag == 'e' || tag == 'C'; tag = read_byte(reader)) read_class_name(reader);
  MarshalItem item = read_start(reader, tag);
  item.rest.has_default = tag == '}';
  item.rest.has_variables = has_variables;
  return reader->stopped ? NIL : item;
}

void marshal_end(MarshalReader *reader, MarshalItem *item) {
  Buffer *unfinished = &reader->unfinished;
  MarshalRest rest = item->rest;
  item->rest = (MarshalRest){0};
  while (!reader->stopped) {
    if (BUFFER_COUNT(MarshalRest, unfinished) > MAX_ITEM_DEPTH) {
      stop(reader, WARNING_BROKEN_REST);
    } else if (rest.values || rest.has_default) {
      rest.values += rest.has_default - 1;
      rest.has_default = false;
      if (!BUFFER_PUSH(unfinished, rest)) reader->stopped = true;
      rest = marshal_begin(reader).rest;
    } else if (rest.has_variables) {
      rest.has_variables = false;
      rest.values = 2 * (int64_t)read_count(reader);
    } else if (unfinished->size) {
      reader->object_count += rest.is_numbered_last;
      rest = *BUFFER_LAST(MarshalRest, unfinished);
      unfinished->size -= sizeof rest;
    } else {
      if (rest.is_numbered_last) item->object = reader->object_count++;
      return;
    }
  }
}

MarshalItem marshal_take(MarshalReader *reader) {
  MarshalItem item = marshal_begin(reader);
  marshal_end(reader, &item);
  return item;
}

bool marshal_take_integer(MarshalReader *reader, int64_t *integer) {
  Window *input = reader->input;
  Value value;
  if (!window_fill(input, 1, reader->error) || (*input->at != 'i' && *input->at != 'l')) {
    value = marshal_take(reader).value;
  } else if (read_byte(reader) == 'i') {
    value = integer_value(read_packed(reader));
  } else {
    reader->object_count++;
    value = read_big_integer(reader);
  }
  if (value.type != VALUE_INTEGER || reader->stopped) return false;
  *integer = value.integer;
  return true;
}

bool marshal_finish(MarshalReader *reader) {
  Window *input = reader->input;
  // Ruby's `puts` adds a line break.
  while (!reader->stopped && window_fill(input, 1, reader->error) && window_size(input)) {
    if (*input->at && !json_is_space(*input->at)) stop(reader, WARNING_TRAILING_DATA);
    input->at++;
  }
  Error *error = reader->error;
  return buffer_check(&reader->symbols, error) && buffer_check(&reader->targets, error) &&
         buffer_check(&reader->unfinished, error) && buffer_check(&reader->digits, error) &&
         !error_occurred(error);
}

void marshal_reader_free(MarshalReader *reader) {
  interner_free(&reader->texts);
  BUFFERS_FREE(&reader->symbols, &reader->targets, &reader->unfinished, &reader->digits);
}

#include "mutators.h"

#include "input/json/scan.h"
#include "input/protobuf.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static uint64_t random_state;

static size_t random_below(size_t bound) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (size_t)(random_state >> 33) % bound;
}

// A small number, or a neighbour of a power of two, perhaps in a unit that a reader scales up.
static int64_t edge_integer(void) {
  static const unsigned BITS[] = {8, 16, 20, 23, 31, 32, 53, 62, 63, 63, 63};
  static const uint64_t UNITS[] = {1, 1, 1, 8, 1000, 1000, 1000000, 1000000000};
  if (!random_below(3)) return (int64_t)random_below(8) - 1;
  uint64_t edge =
      (1ULL << BITS[random_below(COUNT_OF(BITS))]) / UNITS[random_below(COUNT_OF(UNITS))];
  edge += random_below(4) - 2;
  return (int64_t)(random_below(4) ? edge : 0 - edge);
}

static void add_before(Text input, Text part, Buffer *out) {
  buffer_add(out, text_between(input.data, part.data));
}

static void add_after(Text input, Text part, Buffer *out) {
  buffer_add(out, text_between(part.data + part.size, input.data + input.size));
}

bool mutate_number(Text input, Buffer *out) {
  static const char *const OTHERS[] = {"0.5",
                                       "-0.0",
                                       "1e-320",
                                       "1e18",
                                       "1e308",
                                       "-1e308",
                                       "9223372036854775808",
                                       "18446744073709551615"};
  const char *start = input.data + random_below(input.size + 1);
  start += strcspn(start, "0123456789");
  if (!*start) return false;
  while (start > input.data && (is_digit(start[-1]) || start[-1] == '-')) start--;
  Text number = {start, strspn(start, "-0123456789")};
  add_before(input, number, out);
  if (random_below(6)) {
    buffer_add_int(out, edge_integer());
  } else {
    buffer_add(out, text_of(OTHERS[random_below(COUNT_OF(OTHERS))]));
  }
  add_after(input, number, out);
  return true;
}

// An element, or a member with its key.
typedef struct {
  Text whole;
  Text value;
} JsonItem;

static bool find_json_item(Text input, JsonItem *item) {
  for (const char *at = input.data + random_below(input.size + 1); *(at += strcspn(at, ",[{"));
       at++) {
    const char *start = json_skip_space(at + 1);
    const char *value = start;
    const char *end = json_skip_value(start);
    if (end && *end == ':') end = json_skip_value(value = json_skip_space(end + 1));
    if (!end) continue;
    *item = (JsonItem){text_between(start, end), text_between(value, end)};
    return true;
  }
  return false;
}

bool mutate_json(Text input, Buffer *out) {
  static const char *const VALUES[] = {"null", "true", "0", "\"\"", "\"1\"", "[]", "{}", "[[]]"};
  enum { REMOVE, REPEAT, INSERT_OTHER, TAKE_OTHER_VALUE, CHANGE_TYPE, CHANGE_COUNT };
  JsonItem item;
  JsonItem other;
  if (!random_below(3) || !find_json_item(input, &item) || !find_json_item(input, &other)) {
    return mutate_number(input, out);
  }
  size_t change = random_below(CHANGE_COUNT);
  add_before(input, item.whole, out);
  if (change == REMOVE) {
    item.whole.size += item.whole.data[item.whole.size] == ',';
  } else if (change == REPEAT || change == INSERT_OTHER) {
    buffer_add(out, change == REPEAT ? item.whole : other.whole);
    buffer_add_char(out, ',');
    buffer_add(out, item.whole);
  } else {
    add_before(item.whole, item.value, out);
    buffer_add(out, change == TAKE_OTHER_VALUE ? other.value
                                               : text_of(VALUES[random_below(COUNT_OF(VALUES))]));
  }
  add_after(input, item.whole, out);
  return true;
}

static void add_varint(uint64_t value, Buffer *out) {
  for (; value >= 0x80; value >>= 7) buffer_add_char(out, (char)(value | 0x80));
  buffer_add_char(out, (char)value);
}

// Picks a field uniformly at random. `whole` is the field including its tag.
static bool find_field(Text message, ProtobufField *field, Text *whole) {
  size_t count = 0;
  ProtobufField next;
  for (const char *start = message.data; protobuf_next_field(&message, &next);
       start = message.data) {
    if (random_below(++count)) continue;
    *field = next;
    *whole = text_between(start, message.data);
  }
  return count;
}

// NOLINTNEXTLINE(misc-no-recursion): each level is less likely than the one before
bool mutate_protobuf(Text input, Buffer *out) {
  enum { FIELD_NUMBERS = 16 };
  ProtobufField field;
  Text whole;
  if (!find_field(input, &field, &whole)) return false;
  add_before(input, whole, out);
  if (!random_below(4)) {
    for (size_t copies = random_below(2) * 2; copies; copies--) buffer_add(out, whole);
  } else if (field.type == WIRE_BYTES && random_below(8)) {
    Buffer inner = {0};
    if (!mutate_protobuf(field.bytes, &inner)) add_varint((uint64_t)edge_integer(), &inner);
    add_varint((uint64_t)field.number << 3 | WIRE_BYTES, out);
    add_varint(inner.size, out);
    buffer_add(out, buffer_text(&inner));
    buffer_free(&inner);
  } else {
    bool is_new = !random_below(4);
    if (is_new) buffer_add(out, whole);
    add_varint((is_new ? random_below(FIELD_NUMBERS) : field.number) << 3 | WIRE_VARINT, out);
    add_varint((uint64_t)edge_integer(), out);
  }
  add_after(input, whole, out);
  return true;
}

size_t mutate_input(Mutator mutate, uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  random_state = seed;
  if (random_below(2)) return LLVMFuzzerMutate(data, size, capacity);
  Buffer input = {0};
  Buffer changed = {0};
  buffer_append(&input, data, size);
  if (buffer_pad(&input) && mutate(buffer_text(&input), &changed) && changed.size &&
      changed.size <= capacity) {
    memcpy(data, changed.data, size = changed.size);
  } else {
    size = LLVMFuzzerMutate(data, size, capacity);
  }
  BUFFERS_FREE(&input, &changed);
  return size;
}

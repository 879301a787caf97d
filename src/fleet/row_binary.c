#include "fleet/row_binary.h"

void put_real(Buffer *out, double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  put_u64(out, bits);
}

void put_length(Buffer *out, size_t length) {
  for (; length >= 0x80; length >>= 7) put_u8(out, (uint8_t)(length | 0x80));
  put_u8(out, (uint8_t)length);
}

void put_text(Buffer *out, Text text) {
  put_length(out, text.size);
  buffer_add(out, text);
}

void put_nullable_text(Buffer *out, Text text) {
  put_u8(out, !text.data);
  if (text.data) put_text(out, text);
}

void put_nullable_integer(Buffer *out, Value value) {
  put_u8(out, value.type != VALUE_INTEGER);
  if (value.type == VALUE_INTEGER) put_i64(out, value.integer);
}

static void cut(RowReader *in) { *in = (RowReader){text_after(in->rest, in->rest.size), true}; }

Text get_bytes(RowReader *in, size_t size) {
  if (size > in->rest.size) {
    cut(in);
    return TEXT("");
  }
  Text bytes = {in->rest.data, size};
  in->rest = text_after(in->rest, size);
  return bytes;
}

uint64_t get_number(RowReader *in, size_t size) {
  char word[sizeof(uint64_t)] = {0};
  Text bytes = get_bytes(in, size);
  memcpy(word, bytes.data, bytes.size);
  return load_le64(word);
}

double get_real(RowReader *in) {
  uint64_t bits = get_u64(in);
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

size_t get_length(RowReader *in) {
  uint64_t length = 0;
  for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 64; shift += 7) {
    byte = get_u8(in);
    length |= (uint64_t)(byte & 0x7F) << shift;
  }
  if (length <= in->rest.size) return (size_t)length;
  cut(in);
  return 0;
}

Text get_text(RowReader *in) { return get_bytes(in, get_length(in)); }

Text get_nullable_text(RowReader *in) { return get_u8(in) ? NO_TEXT : get_text(in); }

Value get_nullable_integer(RowReader *in) {
  return get_u8(in) ? NULL_VALUE : integer_value(get_i64(in));
}

bool row_reader_check(const RowReader *in, Error *error) {
  return !in->is_cut ||
         FAIL(error, ERROR_UNAVAILABLE, "the reply of ClickHouse does not have the expected rows");
}

#include "export/parquet/thrift.h"

void put_uleb128(Buffer *out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) buffer_add_char(out, (char)(number | 0x80));
  buffer_add_char(out, (char)number);
}

void put_zigzag(Buffer *out, int64_t number) {
  put_uleb128(out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

void put_sized(Buffer *out, Text bytes) {
  put_uleb128(out, bytes.size);
  buffer_add(out, bytes);
}

static void put_field(Thrift *thrift, int field, ThriftType type) {
  int step = field - thrift->last_field;
  assert(step > 0 && step <= 15);
  buffer_add_char(thrift->out, (char)(step << 4 | (int)type));
  thrift->last_field = field;
}

void thrift_true(Thrift *thrift, int field) { put_field(thrift, field, THRIFT_TRUE); }

void thrift_i32(Thrift *thrift, int field, int32_t value) {
  put_field(thrift, field, THRIFT_I32);
  put_zigzag(thrift->out, value);
}

void thrift_i64(Thrift *thrift, int field, int64_t value) {
  put_field(thrift, field, THRIFT_I64);
  put_zigzag(thrift->out, value);
}

void thrift_binary(Thrift *thrift, int field, Text bytes) {
  put_field(thrift, field, THRIFT_BINARY);
  put_sized(thrift->out, bytes);
}

Thrift thrift_struct(Thrift *thrift, int field) {
  put_field(thrift, field, THRIFT_STRUCT);
  return (Thrift){.out = thrift->out};
}

void thrift_end(Thrift *thrift) { buffer_add_char(thrift->out, 0); }

void thrift_empty_member(Thrift *union_, int member) {
  Thrift empty = thrift_struct(union_, member);
  thrift_end(&empty);
  thrift_end(union_);
}

void thrift_list(Thrift *thrift, int field, ThriftType type, size_t count) {
  enum { LONG_LIST = 15 };
  put_field(thrift, field, THRIFT_LIST);
  buffer_add_char(thrift->out, (char)((count < LONG_LIST ? count : LONG_LIST) << 4 | type));
  if (count >= LONG_LIST) put_uleb128(thrift->out, count);
}

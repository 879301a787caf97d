// Writes the part of Thrift's compact protocol that Parquet's headers and footer need. It appends
// to a buffer that the caller owns and checks. A struct's fields come in ascending order:
//
//     Thrift header = {out};
//     thrift_i32(&header, 1, page_type);
//     Thrift inner = thrift_struct(&header, 5);
//     thrift_end(&inner);
//     thrift_end(&header);
#ifndef TRACED_EXPORT_PARQUET_THRIFT_H
#define TRACED_EXPORT_PARQUET_THRIFT_H

#include "base/buffer.h"

// A struct that is being written.
typedef struct {
  Buffer *out;
  int last_field;
} Thrift;

typedef enum {
  THRIFT_TRUE = 1,
  THRIFT_I32 = 5,
  THRIFT_I64 = 6,
  THRIFT_BINARY = 8,
  THRIFT_LIST = 9,
  THRIFT_STRUCT = 12,
} ThriftType;

void thrift_true(Thrift *thrift, int field);
void thrift_i32(Thrift *thrift, int field, int32_t value);
void thrift_i64(Thrift *thrift, int field, int64_t value);
void thrift_binary(Thrift *thrift, int field, Text bytes);
Thrift thrift_struct(Thrift *thrift, int field);
void thrift_end(Thrift *thrift);

// A union whose chosen member is a struct without fields.
void thrift_empty_member(Thrift *union_, int member);

// The items follow: numbers with put_zigzag, texts with put_sized, and structs as a new Thrift.
void thrift_list(Thrift *thrift, int field, ThriftType type, size_t count);

// Parquet's encodings of values use these too.
void put_uleb128(Buffer *out, uint64_t number);
void put_zigzag(Buffer *out, int64_t number);
void put_sized(Buffer *out, Text bytes);

#endif

// ClickHouse's format RowBinary: values back to back, with numbers in little-endian order. A string
// or array starts with its length as a varint, and a Nullable with a byte that is 1 for NULL.
//
// Writers append to a Buffer, which the caller checks. A RowReader borrows its bytes. Past their
// end it gives zeros and empty texts, so the caller checks once, with row_reader_check.
#ifndef TRACED_FLEET_ROW_BINARY_H
#define TRACED_FLEET_ROW_BINARY_H

#include "base/buffer.h"
#include "base/value.h"

// Writes the lowest `size` bytes.
static inline void put_number(Buffer *out, uint64_t number, size_t size) {
  if (!buffer_reserve(out, sizeof number)) return;
  store_le64(out->data + out->size, number);
  out->size += size;
}

static inline void put_u8(Buffer *out, uint8_t number) { put_number(out, number, 1); }
static inline void put_u64(Buffer *out, uint64_t number) { put_number(out, number, 8); }
static inline void put_i64(Buffer *out, int64_t number) { put_u64(out, (uint64_t)number); }

void put_real(Buffer *out, double real);
void put_length(Buffer *out, size_t length);
void put_text(Buffer *out, Text text);
void put_nullable_text(Buffer *out, Text text);
// Anything but an integer is NULL.
void put_nullable_integer(Buffer *out, Value value);

typedef struct {
  Text rest;
  bool is_cut;
} RowReader;

static inline RowReader row_reader(Text bytes) { return (RowReader){.rest = bytes}; }

static inline bool has_more_rows(const RowReader *in) { return in->rest.size > 0; }

Text get_bytes(RowReader *in, size_t size);
uint64_t get_number(RowReader *in, size_t size);

static inline uint8_t get_u8(RowReader *in) { return (uint8_t)get_number(in, 1); }
static inline uint64_t get_u64(RowReader *in) { return get_number(in, 8); }
static inline int64_t get_i64(RowReader *in) { return (int64_t)get_u64(in); }

double get_real(RowReader *in);
// At most the number of bytes that are left, so it is safe to loop over.
size_t get_length(RowReader *in);
Text get_text(RowReader *in);
Text get_nullable_text(RowReader *in);
Value get_nullable_integer(RowReader *in);

bool row_reader_check(const RowReader *in, Error *error);

#endif

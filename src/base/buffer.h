// The one way to grow memory: a run of bytes, also used as an array of any type.
// A zeroed Buffer is empty, and its owner calls buffer_free. Growing may move the data.
//
// A failed allocation sets `failed`, which stays set. Code that appends many pieces therefore
// checks once, with buffer_check. The capacity is charged to the thread's budget, which may refuse.
#ifndef TRACED_BASE_BUFFER_H
#define TRACED_BASE_BUFFER_H

#include <assert.h>

#include "base/budget.h"
#include "base/error.h"
#include "base/text.h"

typedef struct {
  char *data;
  size_t size;
  size_t capacity;
  bool failed;
  Payer payer;
} Buffer;

// The zero bytes that buffer_pad puts after the data, so that scanners may read past its end.
enum { BUFFER_PADDING = 64 };

#define BUFFER_ITEMS(type, buffer) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(type, buffer) ((buffer)->size / sizeof(type))
// The last item, or NULL.
#define BUFFER_LAST(type, buffer) \
  ((buffer)->size ? (type *)(void *)((buffer)->data + (buffer)->size) - 1 : NULL)
#define BUFFER_PUSH(buffer, item) buffer_append(buffer, &(item), sizeof(item))

bool buffer_grow(Buffer *buffer, size_t extra);

// Makes room for `extra` more bytes.
static inline bool buffer_reserve(Buffer *buffer, size_t extra) {
  return (buffer->data && buffer->capacity - buffer->size >= extra) || buffer_grow(buffer, extra);
}

static inline bool buffer_append(Buffer *buffer, const void *data, size_t size) {
  if (!buffer_reserve(buffer, size)) return false;
  assert(data || !size);
  if (size) memcpy(buffer->data + buffer->size, data, size);
  buffer->size += size;
  return true;
}

static inline bool buffer_add(Buffer *buffer, Text text) {
  return buffer_append(buffer, text.data, text.size);
}

static inline bool buffer_add_char(Buffer *buffer, char c) { return buffer_append(buffer, &c, 1); }

void buffer_add_int(Buffer *buffer, int64_t value);
void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Grows to at least `size` bytes, the new ones zero.
static inline bool buffer_zero_extend(Buffer *buffer, size_t size) {
  if (size <= buffer->size) return true;
  if (!buffer_reserve(buffer, size - buffer->size)) return false;
  memset(buffer->data + buffer->size, 0, size - buffer->size);
  buffer->size = size;
  return true;
}

// Puts BUFFER_PADDING zero bytes after the data, not counted in `size`. False after any failure.
bool buffer_pad(Buffer *buffer);

static inline Text buffer_text(const Buffer *buffer) {
  return (Text){buffer->data ? buffer->data : "", buffer->size};
}

static inline bool buffer_check(const Buffer *buffer, Error *error) {
  return !buffer->failed || FAIL_MEMORY(error);
}

// Leaves the buffer empty and usable.
void buffer_free(Buffer *buffer);

#define BUFFERS_FREE(...) buffers_free((Buffer *[]){__VA_ARGS__, NULL})
void buffers_free(Buffer *const *buffers);

// Zeroed memory of a fixed size, for the caller to free. No budget counts it.
void *allocate(size_t size, Error *error) __attribute__((malloc));

#endif

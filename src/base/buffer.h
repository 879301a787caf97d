// A growable array of bytes, which also serves as an array of any type. All memory that grows does
// so through a Buffer. A zeroed Buffer is empty, and its owner calls buffer_free.
//
//     Buffer ids = {0};
//     for (int64_t id = 1; id <= 3; id++) BUFFER_PUSH(&ids, id);
//     bool ok = buffer_check(&ids, error);
//     if (ok) use_ids(BUFFER_ITEMS(int64_t, &ids), BUFFER_COUNT(int64_t, &ids));
//     buffer_free(&ids);
//
// Growing may move the data. A failed allocation sets `failed`, which stays set, so code that
// appends many pieces checks only once, with buffer_check. The capacity is charged to the thread's
// budget, and exceeding the budget counts as a failed allocation.
//
// A large buffer spills when its budget is short of memory: it moves to a mapped scratch file, and
// is charged as disk space from then on. So `data` is not always from malloc.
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
  bool is_spilled;
  BudgetId budget_id;
} Buffer;

// How many zero bytes buffer_pad puts after the data, so that scanners may read past its end.
enum { BUFFER_PADDING = 64 };

#define BUFFER_ITEMS(type, buffer) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(type, buffer) ((buffer)->size / sizeof(type))
// A pointer to the last item, or NULL if the buffer is empty.
#define BUFFER_LAST(type, buffer) \
  ((buffer)->size ? (type *)(void *)((buffer)->data + (buffer)->size) - 1 : NULL)
#define BUFFER_PUSH(buffer, item) buffer_append(buffer, &(item), sizeof(item))

// The slow path of buffer_reserve.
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

// Grows the buffer to at least `size` bytes, and zeroes the new ones.
static inline bool buffer_zero_extend(Buffer *buffer, size_t size) {
  if (size <= buffer->size) return true;
  if (!buffer_reserve(buffer, size - buffer->size)) return false;
  memset(buffer->data + buffer->size, 0, size - buffer->size);
  buffer->size = size;
  return true;
}

// Puts BUFFER_PADDING zero bytes after the data, without counting them in `size`. This also makes
// the data a C string. Returns false if this or any earlier allocation failed.
bool buffer_pad(Buffer *buffer);

static inline Text buffer_text(const Buffer *buffer) {
  return (Text){buffer->data ? buffer->data : "", buffer->size};
}

// Fails with ERROR_NO_MEMORY if any allocation for the buffer has failed.
static inline bool buffer_check(const Buffer *buffer, Error *error) {
  return !buffer->failed || FAIL_MEMORY(error);
}

// Leaves the buffer empty and usable.
void buffer_free(Buffer *buffer);

#define BUFFERS_FREE(...) buffers_free((Buffer *[]){__VA_ARGS__, NULL})
void buffers_free(Buffer *const *buffers);

// Allocates zeroed memory of a fixed size, which the caller frees. It is not charged to a budget.
void *allocate(size_t size, Error *error) __attribute__((malloc));

#endif

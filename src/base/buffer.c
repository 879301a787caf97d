#include "base/buffer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/mapped_file.h"

enum { MIN_CAPACITY = 64, MIN_HUGE_PAGE_CAPACITY = 8 << 20, LARGE_CAPACITY = 32 << 20 };

// A large buffer grows by a smaller factor, because spare capacity is charged to the budget too.
// Growing more often is cheap at that size, since realloc remaps the pages instead of copying.
static size_t next_capacity(size_t capacity) {
  if (!capacity) return MIN_CAPACITY;
  return capacity + (capacity < LARGE_CAPACITY ? capacity : capacity / 4);
}

// Large tables are read at random, so huge pages save a TLB miss on most lookups, besides page
// faults. The advice covers every page that malloc mapped, since mremap needs them to be alike.
static void prefer_huge_pages(char *data, size_t size) {
  size_t offset = (uintptr_t)data % (uintptr_t)getpagesize();
  madvise(data - offset, offset + size, MADV_HUGEPAGE);
}

static char *reallocate(Buffer *buffer, size_t capacity) {
  if (!budget_resize(&buffer->budget_id, buffer->capacity, capacity)) return NULL;
  char *data = realloc(buffer->data, capacity);
  if (!data) budget_resize(&buffer->budget_id, capacity, buffer->capacity);
  if (data && capacity >= MIN_HUGE_PAGE_CAPACITY) prefer_huge_pages(data, capacity);
  return data;
}

static char *move_to_file(Buffer *buffer, size_t capacity) {
  char *data = mapped_file_create(limits.spill_directory, capacity);
  if (!data) return NULL;
  if (buffer->data) memcpy(data, buffer->data, buffer->capacity);
  budget_resize(&buffer->budget_id, buffer->capacity, 0);
  free(buffer->data);
  buffer->is_spilled = true;
  return data;
}

static char *spill(Buffer *buffer, size_t capacity) {
  size_t old_size = buffer->is_spilled ? buffer->capacity : 0;
  BudgetId payer = buffer->budget_id;
  if (!budget_resize_file(&payer, old_size, capacity)) return NULL;
  char *data = buffer->is_spilled ? mapped_file_grow(buffer->data, capacity)
                                  : move_to_file(buffer, capacity);
  if (data) {
    buffer->budget_id = payer;
  } else {
    budget_fail_spill(errno);
    budget_resize_file(&payer, capacity, payer == buffer->budget_id ? old_size : 0);
  }
  return data;
}

bool buffer_grow(Buffer *buffer, size_t extra) {
  char *data = NULL;
  size_t capacity = next_capacity(buffer->capacity);
  if (extra <= SIZE_MAX / 4 - buffer->size) {
    if (capacity < buffer->size + extra) capacity = buffer->size + extra;
    bool spills =
        buffer->is_spilled || budget_should_spill(buffer->budget_id, buffer->capacity, capacity);
    data = spills ? spill(buffer, capacity) : reallocate(buffer, capacity);
  }
  if (!data) {
    buffer->failed = true;
    return false;
  }
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

static size_t count_digits(uint64_t number) {
  // clang-format off
  static const uint64_t POWERS_OF_TEN[] = {
      1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
      100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
      10000000000000000, 100000000000000000, 1000000000000000000, 10000000000000000000U};
  // clang-format on
  number |= 1;
  size_t at_least = (size_t)(64 - __builtin_clzll(number)) * 1233 / 4096;  // times log10(2)
  return at_least + (number >= POWERS_OF_TEN[at_least]);
}

void buffer_add_int(Buffer *buffer, int64_t value) {
  uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  size_t length = count_digits(rest) + (value < 0);
  if (!buffer_reserve(buffer, length)) return;
  char *start = buffer->data + buffer->size;
  char *at = start + length;
  buffer->size += length;
  // Two digits at a time halve the divisions, which take much of an export's time.
  static const char DIGIT_PAIRS[] = "00010203040506070809101112131415161718192021222324"
                                    "25262728293031323334353637383940414243444546474849"
                                    "50515253545556575859606162636465666768697071727374"
                                    "75767778798081828384858687888990919293949596979899";
  for (; rest >= 100; rest /= 100) memcpy(at -= 2, DIGIT_PAIRS + 2 * (rest % 100), 2);
  // Of a single digit, the second store overwrites the first. That spares a branch.
  at[-1 - (rest >= 10)] = DIGIT_PAIRS[2 * rest];
  at[-1] = DIGIT_PAIRS[2 * rest + 1];
  if (value < 0) *start = '-';
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (!buffer_reserve(buffer, size + 1)) return;
  va_start(arguments, format);
  vsnprintf(buffer->data + buffer->size, size + 1, format, arguments);
  va_end(arguments);
  buffer->size += size;
}

bool buffer_pad(Buffer *buffer) {
  if (!buffer_reserve(buffer, BUFFER_PADDING)) return false;
  memset(buffer->data + buffer->size, 0, BUFFER_PADDING);
  return !buffer->failed;
}

void buffer_free(Buffer *buffer) {
  if (buffer->is_spilled) {
    budget_resize_file(&buffer->budget_id, buffer->capacity, 0);
    mapped_file_free(buffer->data);
  } else {
    if (buffer->budget_id) budget_resize(&buffer->budget_id, buffer->capacity, 0);
    free(buffer->data);
  }
  *buffer = (Buffer){0};
}

void buffers_free(Buffer *const *buffers) {
  for (; *buffers; buffers++) buffer_free(*buffers);
}

void *allocate(size_t size, Error *error) {
  void *memory = calloc(1, size ? size : 1);
  if (!memory) (void)FAIL_MEMORY(error);
  return memory;
}

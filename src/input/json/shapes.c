// An object's shape is its text with every digit replaced by 9, except a leading zero. If the shape
// is strict JSON then so is the object, whose numbers are spelled the same way and are no larger.
// That does not hold for digits in escapes, so a shape with a backslash is never kept.
#include "input/json/shapes.h"

#include "base/vectors.h"
#include "input/json/scan.h"

enum { MIN_OBJECT_SIZE = 32, MAX_OBJECT_SIZE = 2 << 10, MAX_KEPT_BYTES = 1 << 20, STEP = 32 };

// Works in whole steps and without branches, so that the compiler vectorises it.
VECTORISED static void take_shape(const char *restrict text, size_t size, char *restrict shape) {
  shape[0] = text[0];
  for (size_t done = 1; done < size; done += STEP) {
    for (size_t i = done; i < done + STEP; i++) {
      bool is_leading_zero = (text[i] == '0') & !is_digit(text[i - 1]);
      shape[i] = (char)((is_digit(text[i]) & !is_leading_zero) ? '9' : text[i]);
    }
  }
}

static bool learn(JsonShapes *shapes, char *shape, size_t size) {
  memset(shape + size, 0, BUFFER_PADDING);
  if (memchr(shape, '\\', size) || json_skip_value(shape) != shape + size) return false;
  if (shapes->strict.keys.size > MAX_KEPT_BYTES) interner_free(&shapes->strict);
  interner_add(&shapes->strict, (Text){shape, size}, &(Error){0});  // a failure only costs time
  return true;
}

const char *json_skip_by_shape(JsonShapes *shapes, const char *at) {
  if (*at != '{' || !backoff_allows(&shapes->backoff)) return json_skip_value(at);
  // If the object holds another, this brace is not its end, and the shape will not be valid JSON.
  const char *brace = strchrnul(at, '}');
  size_t size = (size_t)(brace + 1 - at);
  if (size < MIN_OBJECT_SIZE) return json_skip_value(at);

  char shape[MAX_OBJECT_SIZE + BUFFER_PADDING];
  bool has_shape = *brace && size <= MAX_OBJECT_SIZE;
  if (has_shape) {
    take_shape(at, size, shape);
    if (interner_find(&shapes->strict, (Text){shape, size})) {
      backoff_hit(&shapes->backoff);
      return at + size;
    }
  }
  backoff_miss(&shapes->backoff);
  return has_shape && learn(shapes, shape, size) ? at + size : json_skip_value(at);
}

void json_shapes_free(JsonShapes *shapes) { interner_free(&shapes->strict); }

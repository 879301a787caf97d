#include "input/stream.h"

// Small enough to stay in the processor's cache.
enum { READ_SIZE = 256 << 10 };

static const char NOTHING[BUFFER_PADDING] = {0};

Window window_open(Stream *source) {
  return (Window){.at = NOTHING, .end = NOTHING, .source = source};
}

// Moves the unread bytes to the start of the storage, before their source reuses its memory.
static bool keep_unread(Window *window, Error *error) {
  Text unread = window_text(window);
  Buffer *storage = &window->storage;
  storage->size = 0;
  if (!buffer_reserve(storage, unread.size)) return FAIL_MEMORY(error);
  memmove(storage->data, unread.data, unread.size);
  storage->size = unread.size;
  return true;
}

static bool show_storage(Window *window, Error *error) {
  Buffer *storage = &window->storage;
  if (!buffer_pad(storage)) {
    window->at = window->end = NOTHING;  // the storage may have moved
    return FAIL_MEMORY(error);
  }
  window->at = storage->data;
  window->end = storage->data + storage->size;
  return true;
}

static bool borrow_more(Window *window, Error *error) {
  if (!keep_unread(window, error)) return false;
  Text lent = NO_TEXT;
  bool ok = window->source->lend(window->source, &lent, error);
  if (!lent.size) {
    window->ended = true;
    return show_storage(window, error) && ok;
  }
  Text kept = buffer_text(&window->storage);
  window->at = memcpy((char *)lent.data - kept.size, kept.data, kept.size);
  window->end = lent.data + lent.size;
  window->end_offset += (int64_t)lent.size;
  return true;
}

static bool copy_more(Window *window, size_t wanted, Error *error) {
  if (!keep_unread(window, error)) return false;
  Buffer *storage = &window->storage;
  bool ok = true;
  while (ok && !window->ended && storage->size < wanted) {
    size_t before = storage->size;
    ok = buffer_reserve(storage, READ_SIZE + BUFFER_PADDING) || FAIL_MEMORY(error);
    Buffer step = {.data = storage->data, .size = before, .capacity = before + READ_SIZE};
    ok = ok && window->source->read(window->source, &step, error);
    storage->size = step.size;
    window->end_offset += (int64_t)(step.size - before);
    window->ended = step.size == before;
  }
  return show_storage(window, error) && ok;
}

bool window_refill(Window *window, size_t wanted, Error *error) {
  if (!window->source->lend || wanted > STREAM_HEADROOM) return copy_more(window, wanted, error);
  while (!window->ended && window_size(window) < wanted) {
    if (!borrow_more(window, error)) return false;
  }
  return true;
}

bool window_skip_to(Window *window, Text pattern, Error *error) {
  while (window_fill(window, pattern.size, error)) {
    const char *found = text_find(window_text(window), pattern);
    if (found || window->ended) {
      window->at = found ? found : window->end;
      return true;
    }
    window->at = window->end - (pattern.size - 1);
  }
  return false;
}

bool window_skip(Window *window, uint64_t size, Error *error) {
  while (size > window_size(window)) {
    size -= window_size(window);
    window->at = window->end;
    if (!window_fill(window, 1, error) || !window_size(window)) return false;
  }
  window->at += size;
  return true;
}

bool window_skip_zeros(Window *window, Error *error) {
  while (window_fill(window, 1, error)) {
    while (window->at < window->end && !*window->at) window->at++;
    if (window->at < window->end || window->ended) return true;
  }
  return false;
}

void window_close(Window *window) {
  if (window->source) window->source->close(window->source);
  buffer_free(&window->storage);
  *window = window_open(NULL);
}

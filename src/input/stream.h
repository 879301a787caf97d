// A Stream is a source of bytes. A Window is the part of a stream that is in memory for a scanner:
//
//     Window window = window_open(stream);
//     while (window_fill(&window, 4, error) && window_size(&window) >= 4) {
//       sum += load_le32(window.at);
//       window.at += 4;
//     }
//     window_close(&window);
//
// Whatever is opened on a stream or window owns it from then on, even after a failure.
#ifndef TRACED_INPUT_STREAM_H
#define TRACED_INPUT_STREAM_H

#include <stdatomic.h>

#include "base/buffer.h"

// The first member of each implementation's own struct.
typedef struct Stream Stream;
struct Stream {
  // Appends at least one byte to `out`, unless the stream has ended. It never grows `out`, which
  // has at least STREAM_MIN_ROOM bytes free.
  bool (*read)(Stream *stream, Buffer *out, Error *error);
  void (*close)(Stream *stream);
  // Optional: like `read`, but points `bytes` into the stream's own memory instead of copying.
  // `bytes` is empty at the end, and valid until the next read. BUFFER_PADDING zeros follow it, and
  // the caller may overwrite the STREAM_HEADROOM bytes before it.
  bool (*lend)(Stream *stream, Text *bytes, Error *error);
  atomic_bool abandoned;  // set by another thread: a read that waits for bytes should give up
};

enum { STREAM_MIN_ROOM = 4096, STREAM_HEADROOM = 80 << 10 };

typedef struct {
  const char *at;   // the next unread byte; scanners advance it
  const char *end;  // followed by BUFFER_PADDING zero bytes
  bool ended;       // the source has nothing after `end`
  int64_t end_offset;
  Stream *source;
  Buffer storage;
} Window;

Window window_open(Stream *source);

// The slow path of window_fill.
bool window_refill(Window *window, size_t wanted, Error *error);

static inline Text window_text(const Window *window) {
  return text_between(window->at, window->end);
}

static inline size_t window_size(const Window *window) { return window_text(window).size; }

// Makes `wanted` bytes visible, or all that are left. It invalidates pointers into the window.
static inline bool window_fill(Window *window, size_t wanted, Error *error) {
  return window_size(window) >= wanted || window->ended || window_refill(window, wanted, error);
}

// The offset of `at` in the stream.
static inline int64_t window_offset(const Window *window) {
  return window->end_offset - (int64_t)window_size(window);
}

// Advances to the next occurrence of `pattern`, or to the end.
bool window_skip_to(Window *window, Text pattern, Error *error);

// False on failure, and if the stream ends first.
bool window_skip(Window *window, uint64_t size, Error *error);

bool window_skip_zeros(Window *window, Error *error);

// Harmless on a closed window.
void window_close(Window *window);

#endif

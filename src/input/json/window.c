#include "input/json/window.h"

#include "input/json/repair.h"
#include "input/json/scan.h"

// Repairs can make a value six times as long, and the store reads back at most 512 MiB at once.
enum { MAX_REPAIRED_SIZE = 384 << 20 };

static JsonPeek peek_visible(Text text, bool is_element, Buffer *scratch, bool *saw_end) {
  const char *end = json_skip_value(text.data);
  if (end) {
    // A closing bracket proves that a container is whole. A scalar needs a delimiter after it.
    const char *next = json_skip_space(end);
    if (json_is_object(text) || json_is_array(text) || *next == ',' || *next == '}' ||
        *next == ']') {
      *saw_end = false;
      return (JsonPeek){JSON_FOUND, text_between(text.data, end), (size_t)(end - text.data), 0};
    }
  }
  JsonRepair repair = (is_element ? json_repair_element : json_repair)(text, scratch);
  *saw_end = repair.saw_end;
  if (repair.is_too_deep) return (JsonPeek){.outcome = JSON_TOO_DEEP};
  if (!repair.repaired) return (JsonPeek){.outcome = repair.saw_end ? JSON_CUT : JSON_BROKEN};
  return (JsonPeek){JSON_FOUND, buffer_text(scratch), repair.size, repair.repairs};
}

static bool peek_value(Window *window, bool is_element, size_t size_limit, Buffer *scratch,
                       JsonPeek *peek, Error *error) {
  for (;;) {
    bool saw_end;
    *peek = peek_visible(window_text(window), is_element, scratch, &saw_end);
    if (!buffer_check(scratch, error)) return false;
    bool undecided = saw_end && !window->ended;
    if (peek->size > size_limit || peek->value.size > MAX_REPAIRED_SIZE ||
        (undecided && window_size(window) > size_limit)) {
      *peek = (JsonPeek){.outcome = JSON_TOO_LARGE};
      return true;
    }
    if (!undecided) return true;
    if (!window_fill(window, min_size(2 * window_size(window), size_limit) + 1, error))
      return false;
  }
}

bool json_peek(Window *window, size_t size_limit, Buffer *scratch, JsonPeek *peek, Error *error) {
  return peek_value(window, false, size_limit, scratch, peek, error);
}

bool json_peek_element(Window *window, size_t size_limit, Buffer *scratch, JsonPeek *peek,
                       Error *error) {
  return peek_value(window, true, size_limit, scratch, peek, error);
}

bool json_window_skip_space(Window *window, Error *error) {
  while ((window->at = json_skip_space(window->at)) == window->end && !window->ended) {
    if (!window_fill(window, 1, error)) return false;
  }
  return true;
}

bool json_window_skip_value(Window *window, Error *error) {
  size_t depth = 0;
  bool in_string = false;
  bool escaped = false;
  do {
    if (in_string && !escaped) window->at = json_find_special(window->at);
    if (!window_fill(window, 1, error)) return false;
    if (!window_size(window)) return true;
    char c = *window->at++;
    if (escaped) {
      escaped = false;
    } else if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      escaped = c == '\\';
    } else if (c == '[' || c == '{') {
      depth++;
    } else if ((c == ']' || c == '}') && depth) {
      depth--;
    }
  } while (depth || in_string);
  return true;
}

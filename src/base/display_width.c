#include "base/display_width.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "base/numbers.h"

// The program's own locale stays "C", so that numbers are read and written alike everywhere.
static locale_t utf8_locale;

static void load_locale(void) {
  utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  if (!utf8_locale) utf8_locale = newlocale(LC_CTYPE_MASK, "", NULL);
}

static size_t character_width(Text character) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (character.size == 1) return 1;
  pthread_once(&once, load_locale);
  locale_t before = uselocale(utf8_locale);
  wchar_t wide;
  bool is_known = mbrtowc(&wide, character.data, character.size, &(mbstate_t){0}) == character.size;
  int width = is_known ? wcwidth(wide) : -1;
  uselocale(before);
  return width < 0 ? 1 : (size_t)width;
}

static Text first_character(Text text) { return (Text){text.data, max_size(utf8_length(text), 1)}; }

size_t display_width(Text text) {
  size_t width = 0;
  while (text.size) {
    Text character = first_character(text);
    width += character_width(character);
    text = text_after(text, character.size);
  }
  return width;
}

Text display_start(Text text, size_t width) {
  size_t size = 0;
  while (size < text.size) {
    Text character = first_character(text_after(text, size));
    size_t needed = character_width(character);
    if (needed > width) break;
    width -= needed;
    size += character.size;
  }
  return (Text){text.data, size};
}

Text display_end(Text text, size_t width) {
  // A combining character is dropped with the one that it modifies.
  for (size_t rest = display_width(text); text.size;) {
    Text character = first_character(text);
    size_t dropped = character_width(character);
    if (rest <= width && dropped) break;
    rest -= dropped;
    text = text_after(text, character.size);
  }
  return text;
}

void display_wrap(Buffer *out, Text text, size_t indent, size_t width) {
  size_t column = indent;
  for (bool is_first = true; text.size; is_first = false) {
    const char *space = memchr(text.data, ' ', text.size);
    Text word = space ? text_between(text.data, space) : text;
    size_t word_width = display_width(word);
    if (!is_first && column + 1 + word_width > width) {
      buffer_printf(out, "\n%*s", (int)indent, "");
      column = indent;
    } else if (!is_first) {
      buffer_add_char(out, ' ');
      column++;
    }
    buffer_add(out, word);
    column += word_width;
    text = text_after(text, word.size + (space != NULL));
  }
  buffer_add_char(out, '\n');
}

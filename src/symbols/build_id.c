#include "symbols/build_id.h"

#include <elf.h>

static const char DIGITS[] = "0123456789abcdef";

enum { PERF_BUILD_ID_DIGITS = 40 };

BuildId build_id_of_bytes(const void *bytes, size_t size) {
  BuildId id = {0};
  const uint8_t *values = bytes;
  for (size_t i = 0; size <= MAX_BUILD_ID_SIZE && i < size; i++) {
    id.text[2 * i] = DIGITS[values[i] >> 4];
    id.text[2 * i + 1] = DIGITS[values[i] & 15];
  }
  return id;
}

BuildId build_id_of_text(Text text) {
  BuildId id = {0};
  for (size_t i = 0; text.size < sizeof id.text && i < text.size; i++) {
    int digit = hex_digit(text.data[i]);
    if (digit < 0) return (BuildId){0};
    id.text[i] = DIGITS[digit];
  }
  return id;
}

bool build_id_matches(const BuildId *recorded, const BuildId *actual) {
  if (!actual->text[0]) return false;
  if (strlen(recorded->text) != PERF_BUILD_ID_DIGITS) return !strcmp(recorded->text, actual->text);
  size_t shared = strnlen(actual->text, PERF_BUILD_ID_DIGITS);
  return !memcmp(recorded->text, actual->text, shared) &&
         shared + strspn(recorded->text + shared, "0") == PERF_BUILD_ID_DIGITS;
}

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

BuildId build_id_in_notes(Text notes) {
  Elf64_Nhdr note;
  while (notes.size >= sizeof note) {
    memcpy(&note, notes.data, sizeof note);
    notes = text_after(notes, sizeof note);
    size_t size = padded(note.n_namesz) + padded(note.n_descsz);
    if (size > notes.size) break;
    if (note.n_type == NT_GNU_BUILD_ID &&
        text_equal((Text){notes.data, note.n_namesz}, TEXT("GNU\0")))
      return build_id_of_bytes(notes.data + padded(note.n_namesz), note.n_descsz);
    notes = text_after(notes, size);
  }
  return (BuildId){0};
}

#include "formats/callgrind/names.h"

#include "base/id_array.h"
#include "formats/callgrind/cost_line.h"
#include "symbols/demangle.h"

enum { MAX_SMALL_NUMBER = 1 << 20 };

static Text without_recursion_level(Text name) {
  size_t size = name.size;
  while (size && is_digit(name.data[size - 1])) size--;
  bool has_level = size > 1 && size < name.size && name.data[size - 1] == '\'';
  return has_level ? (Text){name.data, size - 1} : name;
}

static CallgrindName intern_name(CallgrindNames *names, CallgrindNameKind kind, Text text) {
  const Reading *reading = names->reading;
  bool is_function = kind == NAME_OF_FUNCTION;
  if (!is_function && (!text.size || text_equal(text, TEXT("???")))) return (CallgrindName){0};
  Text plain = is_function ? without_recursion_level(text) : text;
  bool is_nested = plain.size < text.size;
  if (is_function) plain = demangle(plain, &names->demangled);
  buffer_check(&names->demangled, reading->error);
  return (CallgrindName){
      dictionary_string(builder_dictionary(reading->builder), plain, reading->error), is_nested};
}

static bool take_number(Text *text, uint32_t *number) {
  if (!text_starts_with(*text, TEXT("("))) return false;
  uint64_t value;
  const char *end = parse_callgrind_number(text->data + 1, &value);
  if (!end || *end != ')' || value > UINT32_MAX) return false;
  *text = trim_blanks(text_between(end + 1, text->data + text->size));
  *number = (uint32_t)value;
  return true;
}

CallgrindName callgrind_name(CallgrindNames *names, CallgrindNameKind kind, Text text,
                             int64_t offset) {
  const Reading *reading = names->reading;
  Pair key = {.second = kind};
  text = trim_blanks(text);
  if (!take_number(&text, &key.first)) return intern_name(names, kind, text);
  if (!text.size) {
    uint32_t id = id_array_get(&names->small_numbers[kind], key.first);
    if (!id) id = pair_table_find(&names->numbers, key);
    if (id && !names->names.failed) return BUFFER_ITEMS(CallgrindName, &names->names)[id - 1];
    warnings_add(reading->warnings, WARNING_MISSING_STRING, offset);
    return intern_name(names, kind, kind == NAME_OF_FUNCTION ? TEXT("(unknown)") : text);
  }
  // A later definition wins, since files may have been concatenated.
  CallgrindName name = intern_name(names, kind, text);
  uint32_t id = pair_table_add(&names->numbers, key, reading->error);
  if (id && (buffer_zero_extend(&names->names, id * sizeof name) || FAIL_MEMORY(reading->error))) {
    BUFFER_ITEMS(CallgrindName, &names->names)[id - 1] = name;
    if (key.first <= MAX_SMALL_NUMBER) id_array_set(&names->small_numbers[kind], key.first, id);
    buffer_check(&names->small_numbers[kind], reading->error);
  }
  return name;
}

void callgrind_names_free(CallgrindNames *names) {
  pair_table_free(&names->numbers);
  for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++) buffer_free(&names->small_numbers[kind]);
  BUFFERS_FREE(&names->names, &names->demangled);
}

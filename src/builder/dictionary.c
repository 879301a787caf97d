#include "builder/dictionary.h"

StringId dictionary_string(Dictionary *dictionary, Text text, Error *error) {
  return text.data ? interner_add(&dictionary->strings, text, error) : 0;
}

// Removes the address from a name such as "<built-in method get of dict object at 0x7f02f39f2b80>",
// because it differs from run to run. Returns `name` itself or the text of `out`.
static Text strip_python_addresses(Text name, Buffer *out) {
  const Text marker = TEXT(" at 0x");
  const char *found = text_find(name, marker);
  if (!found) return name;
  out->size = 0;
  for (; found; found = text_find(name, marker)) {
    assert(name.data);
    size_t start = (size_t)(found - name.data);
    size_t end = start + marker.size;
    while (end < name.size && hex_digit(name.data[end]) >= 0) end++;
    bool is_address = end > start + marker.size && end < name.size &&
                      (name.data[end] == '>' || name.data[end] == ',');
    buffer_append(out, name.data, is_address ? start : end);
    name = text_after(name, end);
  }
  buffer_add(out, name);
  return buffer_text(out);
}

static StringId function_name_for(Dictionary *dictionary, StringId frame_name, Error *error) {
  if (!frame_name) return dictionary_string(dictionary, TEXT(""), error);
  Text name = interner_key(&dictionary->strings, frame_name);
  Text stripped = strip_python_addresses(name, &dictionary->scratch);
  if (!buffer_check(&dictionary->scratch, error)) return 0;
  return stripped.size == name.size ? frame_name : dictionary_string(dictionary, stripped, error);
}

static uint32_t line_or_column(int64_t number) {
  return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static inline uint32_t add_definition(Dictionary *dictionary, const Definition *definition,
                                      Error *error) {
  bool is_zero = !definition->file && !definition->module && !definition->start_line &&
                 !definition->start_column;
  return is_zero ? 0 : interner_add(&dictionary->definitions, KEY_OF(*definition), error);
}

static inline FrameId add_variant(Dictionary *dictionary, FunctionId function,
                                  const FrameVariant *variant, Error *error) {
  bool is_zero = !variant->category && !variant->file && !variant->line && !variant->has_own_name &&
                 !variant->mapping;
  Text key = KEY_OF(*variant);
  if (!variant->mapping) key.size = offsetof(FrameVariant, mapping);
  Pair frame = {function, is_zero ? 0 : interner_add(&dictionary->variants, key, error)};
  return error_occurred(error) ? 0 : pair_table_add(&dictionary->frames, frame, error);
}

// Interns the function and the frame. It fills in the variant's name itself.
static FrameId add_frame(Dictionary *dictionary, StringId name, const Definition *definition,
                         FrameVariant *variant, Error *error) {
  Pair function = {function_name_for(dictionary, name, error),
                   add_definition(dictionary, definition, error)};
  if (error_occurred(error)) return 0;
  if (function.first != name) {
    variant->has_own_name = true;
    variant->own_name = name;
  }
  return add_variant(dictionary, pair_table_add(&dictionary->functions, function, error), variant,
                     error);
}

static StringId add_build_id(Dictionary *dictionary, Text build_id, Error *error) {
  Buffer *lowercase = &dictionary->scratch;
  lowercase->size = 0;
  for (size_t i = 0; i < build_id.size; i++) {
    int digit = hex_digit(build_id.data[i]);
    if (digit < 0) return dictionary_string(dictionary, build_id, error);
    buffer_add_char(lowercase, "0123456789abcdef"[digit]);
  }
  return buffer_check(lowercase, error)
             ? dictionary_string(dictionary, buffer_text(lowercase), error)
             : 0;
}

MappingId dictionary_mapping(Dictionary *dictionary, const Mapping *mapping, Error *error) {
  if (!mapping->file.size) return 0;
  MappingKey key = {dictionary_string(dictionary, mapping->file, error), .kind = mapping->kind};
  if (mapping->build_id.size) key.build_id = add_build_id(dictionary, mapping->build_id, error);
  return error_occurred(error) ? 0 : interner_add(&dictionary->mappings, KEY_OF(key), error);
}

static StringId name_after_address(Dictionary *dictionary, const Frame *frame, Error *error) {
  Text name = address_name(frame->mapping.file, frame->address, &dictionary->scratch);
  return buffer_check(&dictionary->scratch, error) ? dictionary_string(dictionary, name, error) : 0;
}

FrameId dictionary_frame(Dictionary *dictionary, const Frame *frame, Error *error) {
  Definition definition = {.start_line = line_or_column(frame->start_line),
                           .start_column = line_or_column(frame->start_column)};
  FrameVariant variant = {.line = line_or_column(frame->line),
                          .mapping = dictionary_mapping(dictionary, &frame->mapping, error),
                          .address = frame->address};
  bool lacks_symbol = variant.mapping && !frame->name.size;
  StringId name = lacks_symbol ? name_after_address(dictionary, frame, error)
                               : dictionary_string(dictionary, frame->name, error);
  Text module = lacks_symbol && !frame->module.size ? frame->mapping.file : frame->module;
  variant.category = dictionary_string(dictionary, frame->category, error);
  if (frame->line_file.size) variant.file = dictionary_string(dictionary, frame->line_file, error);
  if (frame->file.size) definition.file = dictionary_string(dictionary, frame->file, error);
  if (module.size) definition.module = dictionary_string(dictionary, module, error);
  return add_frame(dictionary, name, &definition, &variant, error);
}

typedef struct {
  FrameId frame;
  StringId category;
} LastFrame;

// Returns the cache entry for the last frame with this name, or NULL on failure.
static inline LastFrame *last_frame_of(Dictionary *dictionary, StringId name, Error *error) {
  buffer_zero_extend(&dictionary->frame_of_name, (name + (size_t)1) * sizeof(LastFrame));
  return buffer_check(&dictionary->frame_of_name, error) && !error_occurred(error)
             ? BUFFER_ITEMS(LastFrame, &dictionary->frame_of_name) + name
             : NULL;
}

FrameId dictionary_slice_frame(Dictionary *dictionary, StringId name, StringId category,
                               Error *error) {
  LastFrame *last = last_frame_of(dictionary, name, error);
  if (!last) return 0;
  if (!last->frame || last->category != category) {
    FrameVariant variant = {.category = category};
    *last = (LastFrame){add_frame(dictionary, name, &(Definition){0}, &variant, error), category};
  }
  return last->frame;
}

FrameId dictionary_named_frame(Dictionary *dictionary, Text name, Text category, Error *error) {
  StringId name_id = dictionary_string(dictionary, name, error);
  const LastFrame *last = last_frame_of(dictionary, name_id, error);
  if (last && last->frame && !last->category == !category.data &&
      text_equal(interner_key(&dictionary->strings, last->category), category)) {
    return last->frame;
  }
  StringId category_id = dictionary_string(dictionary, category, error);
  return dictionary_slice_frame(dictionary, name_id, category_id, error);
}

FrameId dictionary_frame_at_line(Dictionary *dictionary, FrameId frame, int64_t line,
                                 Error *error) {
  if (!frame) return 0;
  Pair old = pair_table_get(&dictionary->frames, frame);
  FrameVariant variant = dictionary_variant(dictionary, old.second);
  variant.line = line_or_column(line);
  return add_variant(dictionary, old.first, &variant, error);
}

FrameId dictionary_frame_in_file(Dictionary *dictionary, FrameId frame, StringId file, int64_t line,
                                 Error *error) {
  if (!frame) return 0;
  Pair old = pair_table_get(&dictionary->frames, frame);
  FrameVariant variant = dictionary_variant(dictionary, old.second);
  variant.file = interner_key(&dictionary->strings, file).size ? file : 0;
  variant.line = line_or_column(line);
  return add_variant(dictionary, old.first, &variant, error);
}

FrameId dictionary_frame_at_address(Dictionary *dictionary, FrameId frame, MappingId mapping,
                                    uint64_t address, Error *error) {
  if (!frame) return 0;
  Pair old = pair_table_get(&dictionary->frames, frame);
  FrameVariant variant = dictionary_variant(dictionary, old.second);
  variant.mapping = mapping;
  variant.address = address;
  return add_variant(dictionary, old.first, &variant, error);
}

FunctionId dictionary_function_of(const Dictionary *dictionary, FrameId frame) {
  return frame ? pair_table_get(&dictionary->frames, frame).first : 0;
}

void dictionary_seal(Dictionary *dictionary) {
  interner_seal(&dictionary->strings);
  interner_seal(&dictionary->definitions);
  interner_seal(&dictionary->variants);
  interner_seal(&dictionary->mappings);
  pair_table_seal(&dictionary->functions);
  pair_table_seal(&dictionary->frames);
  pair_table_seal(&dictionary->stacks);
  buffer_free(&dictionary->frame_of_name);
}

void dictionary_free(Dictionary *dictionary) {
  interner_free(&dictionary->strings);
  interner_free(&dictionary->definitions);
  interner_free(&dictionary->variants);
  interner_free(&dictionary->mappings);
  pair_table_free(&dictionary->functions);
  pair_table_free(&dictionary->frames);
  pair_table_free(&dictionary->stacks);
  BUFFERS_FREE(&dictionary->frame_of_name, &dictionary->scratch);
}

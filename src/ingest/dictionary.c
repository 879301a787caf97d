#include "ingest/dictionary.h"

typedef struct {
  StringId name;
  StringId category;
} FrameKey;

typedef struct {
  StackId parent;
  FrameId frame;
} StackKey;

static FrameKey frame_key(const Dictionary *dictionary, FrameId id) {
  FrameKey key;
  ASSUME(id);
  memcpy(&key, interner_key(&dictionary->frames, id).data, sizeof key);
  return key;
}

StringId dictionary_string(Dictionary *dictionary, Text text, Error *error) {
  return text.data ? interner_add(&dictionary->strings, text, error) : 0;
}

FrameId dictionary_frame(Dictionary *dictionary, StringId name, StringId category, Error *error) {
  FrameKey key = {name, category};
  return error_occurred(error) ? 0 : interner_add(&dictionary->frames, KEY_OF(key), error);
}

FrameId dictionary_named_frame(Dictionary *dictionary, Text name, Text category, Error *error) {
  StringId name_id = dictionary_string(dictionary, name, error);
  if (!buffer_zero_extend(&dictionary->frame_of_name, (name_id + 1) * sizeof(FrameId))) {
    return FAIL_MEMORY(error);
  }
  FrameId *last = BUFFER_ITEMS(FrameId, &dictionary->frame_of_name) + name_id;
  if (*last && !error_occurred(error)) {
    Text known = interner_key(&dictionary->strings, frame_key(dictionary, *last).category);
    if (!known.data == !category.data && text_equal(known, category)) return *last;
  }
  StringId category_id = dictionary_string(dictionary, category, error);
  return *last = dictionary_frame(dictionary, name_id, category_id, error);
}

StackId dictionary_stack(Dictionary *dictionary, StackId parent, FrameId frame, Error *error) {
  StackKey key = {parent, frame};
  return interner_add(&dictionary->stacks, KEY_OF(key), error);
}

// "<built-in method get of dict object at 0x7f02f39f2b80>" loses the address, which differs from
// run to run.
static void strip_python_addresses(Text name, Buffer *out) {
  const Text marker = TEXT(" at 0x");
  out->size = 0;
  for (const char *found; name.data && (found = text_find(name, marker));) {
    size_t start = (size_t)(found - name.data);
    size_t end = start + marker.size;
    while (end < name.size && hex_digit(name.data[end]) >= 0) end++;
    bool is_address = end > start + marker.size && end < name.size &&
                      (name.data[end] == '>' || name.data[end] == ',');
    buffer_append(out, name.data, is_address ? start : end);
    name = text_after(name, end);
  }
  buffer_add(out, name);
}

static bool write_frames(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  Interner functions = {0};
  Buffer stripped = {0};
  for (FrameId id = 1; id <= interner_count(&dictionary->frames) && !error_occurred(error); id++) {
    FrameKey frame = frame_key(dictionary, id);
    strip_python_addresses(interner_key(&dictionary->strings, frame.name), &stripped);
    uint32_t known = interner_count(&functions);
    uint32_t function = interner_add(&functions, buffer_text(&stripped), error);
    if (buffer_check(&stripped, error) && function > known) {
      trace_writer_insert(writer, "functions",
                          VALUES(id_value(function), text_value(buffer_text(&stripped)), NULL_VALUE,
                                 NULL_VALUE, NULL_VALUE, NULL_VALUE),
                          error);
    }
    trace_writer_insert(
        writer, "frames",
        VALUES(id_value(id), id_value(function), dictionary_value(dictionary, frame.name),
               NULL_VALUE, NULL_VALUE, NULL_VALUE, dictionary_value(dictionary, frame.category)),
        error);
  }
  interner_free(&functions);
  buffer_free(&stripped);
  return !error_occurred(error);
}

static bool write_stacks(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  uint32_t count = interner_count(&dictionary->stacks);
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, (count + 1) * sizeof(uint32_t))) return FAIL_MEMORY(error);
  uint32_t *depths = BUFFER_ITEMS(uint32_t, &memory);
  for (StackId id = 1; id <= count && !error_occurred(error); id++) {
    StackKey key;
    memcpy(&key, interner_key(&dictionary->stacks, id).data, sizeof key);
    depths[id] = key.parent ? depths[key.parent] + 1 : 0;
    trace_writer_insert(
        writer, "stacks",
        VALUES(id_value(id), id_value(key.parent), id_value(key.frame), integer_value(depths[id])),
        error);
  }
  buffer_free(&memory);
  return !error_occurred(error);
}

bool dictionary_write(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  return write_frames(dictionary, writer, error) && write_stacks(dictionary, writer, error);
}

void dictionary_free(Dictionary *dictionary) {
  interner_free(&dictionary->strings);
  interner_free(&dictionary->frames);
  interner_free(&dictionary->stacks);
  buffer_free(&dictionary->frame_of_name);
}

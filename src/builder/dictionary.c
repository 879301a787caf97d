#include "builder/dictionary.h"

#include "builder/name_location.h"

typedef struct {
  StringId name;
  StringId file;
  StringId module;
  uint32_t start_line;
  uint32_t start_column;
} FunctionKey;

typedef struct {
  FunctionId function;
  StringId name;
  StringId category;
  StringId file;  // of the line, or 0 for the function's
  uint32_t line;
} FrameKey;

static FrameKey frame_key(const Dictionary *dictionary, FrameId id) {
  FrameKey key;
  INTERNER_GET(&dictionary->frames, id, key);
  return key;
}

StringId dictionary_string(Dictionary *dictionary, Text text, Error *error) {
  return text.data ? interner_add(&dictionary->strings, text, error) : 0;
}

// Removes the address from a name such as "<built-in method get of dict object at 0x7f02f39f2b80>",
// because it differs from run to run.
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

static uint32_t line_or_column(int64_t number) {
  return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

// Interns the function and the frame. It computes `function.name` and `frame.function` itself.
static FrameId add_frame(Dictionary *dictionary, FunctionKey function, FrameKey frame,
                         Error *error) {
  Text name = interner_key(&dictionary->strings, frame.name);
  strip_python_addresses(name, &dictionary->scratch);
  function.name = frame.name && dictionary->scratch.size == name.size
                      ? frame.name
                      : dictionary_string(dictionary, buffer_text(&dictionary->scratch), error);
  frame.function = interner_add(&dictionary->functions, KEY_OF(function), error);
  return buffer_check(&dictionary->scratch, error) && !error_occurred(error)
             ? interner_add(&dictionary->frames, KEY_OF(frame), error)
             : 0;
}

FrameId dictionary_frame(Dictionary *dictionary, const Frame *frame, Error *error) {
  FunctionKey function = {.start_line = line_or_column(frame->start_line),
                          .start_column = line_or_column(frame->start_column)};
  FrameKey key = {.line = line_or_column(frame->line)};
  key.name = dictionary_string(dictionary, frame->name, error);
  key.category = dictionary_string(dictionary, frame->category, error);
  if (frame->line_file.size) key.file = dictionary_string(dictionary, frame->line_file, error);
  if (frame->file.size) function.file = dictionary_string(dictionary, frame->file, error);
  if (frame->module.size) function.module = dictionary_string(dictionary, frame->module, error);
  return add_frame(dictionary, function, key, error);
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
    FrameKey key = {.name = name, .category = category};
    *last = (LastFrame){add_frame(dictionary, (FunctionKey){0}, key, error), category};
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
  FrameKey key = frame_key(dictionary, frame);
  key.line = line_or_column(line);
  return interner_add(&dictionary->frames, KEY_OF(key), error);
}

FrameId dictionary_frame_in_file(Dictionary *dictionary, FrameId frame, StringId file, int64_t line,
                                 Error *error) {
  if (!frame) return 0;
  FrameKey key = frame_key(dictionary, frame);
  key.file = interner_key(&dictionary->strings, file).size ? file : 0;
  key.line = line_or_column(line);
  return interner_add(&dictionary->frames, KEY_OF(key), error);
}

FunctionId dictionary_function_of(const Dictionary *dictionary, FrameId frame) {
  return frame ? frame_key(dictionary, frame).function : 0;
}

// What a function's frames say about it.
typedef struct {
  StringId file;      // the one that they name, or 0 if they name none or several
  StringId category;  // that of one of them
} FunctionHints;

// Returns an array by FunctionId.
static FunctionHints *find_hints(const Dictionary *dictionary, Buffer *memory, Error *error) {
  const StringId several = UINT32_MAX;
  uint32_t count = interner_count(&dictionary->functions);
  buffer_zero_extend(memory, (count + 1) * sizeof(FunctionHints));
  if (!buffer_check(memory, error)) return NULL;
  FunctionHints *hints = BUFFER_ITEMS(FunctionHints, memory);
  for (FrameId id = 1; id <= interner_count(&dictionary->frames); id++) {
    FrameKey frame = frame_key(dictionary, id);
    StringId *file = &hints[frame.function].file;
    if (frame.file && frame.file != *file) *file = *file ? several : frame.file;
    if (frame.category) hints[frame.function].category = frame.category;
  }
  for (FunctionId id = 1; id <= count; id++) {
    if (hints[id].file == several) hints[id].file = 0;
  }
  return hints;
}

// Names are searched for locations only here, which keeps that work off the path of each event.
static Frame describe_function(const Dictionary *dictionary, FunctionId id,
                               const FunctionHints *hints) {
  const Interner *strings = &dictionary->strings;
  FunctionKey key;
  INTERNER_GET(&dictionary->functions, id, key);
  Frame function = {.name = interner_key(strings, key.name),
                    .file = interner_key(strings, key.file ? key.file : hints[id].file),
                    .module = interner_key(strings, key.module),
                    .category = interner_key(strings, hints[id].category),
                    .start_line = key.start_line,
                    .start_column = key.start_column};
  frame_locate(&function);
  return function;
}

static bool write_function(const Dictionary *dictionary, FunctionId id, const FunctionHints *hints,
                           TraceWriter *writer, Error *error) {
  Frame function = describe_function(dictionary, id, hints);
  StoredRow row = STORED_ROW(
      functions, .id = id_value(id), .name = text_value(function.name),
      .file = text_value(function.file), .module = text_value(function.module),
      .start_line = id_value(function.start_line), .start_column = id_value(function.start_column));
  return trace_writer_insert(writer, row, error);
}

static bool write_frame(const Dictionary *dictionary, FrameId id, const FunctionHints *hints,
                        TraceWriter *writer, Error *error) {
  FrameKey frame = frame_key(dictionary, id);
  Frame function = describe_function(dictionary, frame.function, hints);
  StoredRow row = STORED_ROW(
      frames, .id = id_value(id), .function_id = id_value(frame.function),
      .name = dictionary_value(dictionary, frame.name),
      .file = frame.file ? dictionary_value(dictionary, frame.file) : text_value(function.file),
      .line = id_value(frame.line ? frame.line : function.line),
      .module = text_value(function.module),
      .category = dictionary_value(dictionary, frame.category));
  return trace_writer_insert(writer, row, error);
}

static bool write_stacks(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  uint32_t count = pair_table_count(&dictionary->stacks);
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, (count + 1) * sizeof(uint32_t))) return FAIL_MEMORY(error);
  uint32_t *depths = BUFFER_ITEMS(uint32_t, &memory);
  for (StackId id = 1; id <= count && !error_occurred(error); id++) {
    Pair stack = pair_table_get(&dictionary->stacks, id);
    depths[id] = stack.first ? depths[stack.first] + 1 : 0;
    StoredRow row =
        STORED_ROW(stacks, .id = id_value(id), .parent_id = id_value(stack.first),
                   .frame_id = id_value(stack.second), .depth = integer_value(depths[id]));
    trace_writer_insert(writer, row, error);
  }
  buffer_free(&memory);
  return !error_occurred(error);
}

bool dictionary_write(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  Buffer memory = {0};
  const FunctionHints *hints = find_hints(dictionary, &memory, error);
  bool ok = hints;
  for (FunctionId id = 1; ok && id <= interner_count(&dictionary->functions); id++) {
    ok = write_function(dictionary, id, hints, writer, error);
  }
  for (FrameId id = 1; ok && id <= interner_count(&dictionary->frames); id++) {
    ok = write_frame(dictionary, id, hints, writer, error);
  }
  buffer_free(&memory);
  return ok && write_stacks(dictionary, writer, error);
}

void dictionary_seal(Dictionary *dictionary) {
  interner_seal(&dictionary->strings);
  interner_seal(&dictionary->functions);
  interner_seal(&dictionary->frames);
  buffer_free(&dictionary->frame_of_name);
}

void dictionary_free(Dictionary *dictionary) {
  interner_free(&dictionary->strings);
  interner_free(&dictionary->functions);
  interner_free(&dictionary->frames);
  pair_table_free(&dictionary->stacks);
  BUFFERS_FREE(&dictionary->frame_of_name, &dictionary->scratch);
}

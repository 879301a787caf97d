#include "builder/dictionary_tables.h"

#include "base/numbers.h"
#include "builder/name_location.h"

// What a function's frames say about it.
typedef struct {
  StringId file;      // the one that they name, or 0 if they name none or several
  StringId category;  // that of one of them
} FunctionHints;

// Returns an array by FunctionId.
static FunctionHints *find_hints(const Dictionary *dictionary, Buffer *memory, Error *error) {
  const StringId several = UINT32_MAX;
  uint32_t count = pair_table_count(&dictionary->functions);
  buffer_zero_extend(memory, (count + 1) * sizeof(FunctionHints));
  if (!buffer_check(memory, error)) return NULL;
  FunctionHints *hints = BUFFER_ITEMS(FunctionHints, memory);
  for (FrameId id = 1; id <= pair_table_count(&dictionary->frames); id++) {
    Pair frame = pair_table_get(&dictionary->frames, id);
    FrameVariant variant = dictionary_variant(dictionary, frame.second);
    StringId *file = &hints[frame.first].file;
    if (variant.file && variant.file != *file) *file = *file ? several : variant.file;
    if (variant.category) hints[frame.first].category = variant.category;
  }
  for (FunctionId id = 1; id <= count; id++) {
    if (hints[id].file == several) hints[id].file = 0;
  }
  return hints;
}

// Names are searched for locations only here, which keeps that work off the path of each event.
static void describe_function(const Dictionary *dictionary, FunctionId id, FunctionHints hints,
                              Frame *function) {
  const Interner *strings = &dictionary->strings;
  Pair key = pair_table_get(&dictionary->functions, id);
  Definition definition = dictionary_definition(dictionary, key.second);
  *function = (Frame){.name = interner_key(strings, key.first),
                      .file = interner_key(strings, definition.file ? definition.file : hints.file),
                      .module = interner_key(strings, definition.module),
                      .category = interner_key(strings, hints.category),
                      .start_line = definition.start_line,
                      .start_column = definition.start_column};
  frame_locate(function);
}

static bool write_function(FunctionId id, const Frame *function, TraceWriter *writer,
                           Error *error) {
  StoredRow row =
      STORED_ROW(functions, .id = id_value(id), .name = text_value(function->name),
                 .file = text_value(function->file), .module = text_value(function->module),
                 .start_line = id_value(function->start_line),
                 .start_column = id_value(function->start_column));
  return trace_writer_insert(writer, row, error);
}

static bool write_frame(const Dictionary *dictionary, FrameId id, const Frame *function,
                        TraceWriter *writer, Error *error) {
  const Interner *strings = &dictionary->strings;
  Pair frame = pair_table_get(&dictionary->frames, id);
  FrameVariant variant = dictionary_variant(dictionary, frame.second);
  Text name = variant.has_own_name ? interner_key(strings, variant.own_name) : function->name;
  Text file = variant.file ? interner_key(strings, variant.file) : function->file;
  StoredRow row = STORED_ROW(
      frames, .id = id_value(id), .function_id = id_value(frame.first), .name = text_value(name),
      .file = text_value(file), .line = id_value(variant.line ? variant.line : function->line),
      .module = text_value(function->module),
      .category = dictionary_value(dictionary, variant.category),
      .address = variant.mapping ? integer_value((int64_t)variant.address) : NULL_VALUE,
      .mapping_id = id_value(variant.mapping));
  return trace_writer_insert(writer, row, error);
}

// A function was added together with its first frame, so both tables are written in one pass.
static bool write_frames(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  Buffer memory = {0};
  const FunctionHints *hints = find_hints(dictionary, &memory, error);
  FunctionId written = 0;
  bool ok = hints;
  for (FrameId id = 1; ok && id <= pair_table_count(&dictionary->frames); id++) {
    FunctionId function_id = pair_table_get(&dictionary->frames, id).first;
    Frame function;
    describe_function(dictionary, function_id, hints[function_id], &function);
    if (function_id > written) ok = write_function(written = function_id, &function, writer, error);
    ok = ok && write_frame(dictionary, id, &function, writer, error);
  }
  buffer_free(&memory);
  return ok;
}

static bool write_mappings(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  bool ok = true;
  for (MappingId id = 1; ok && id <= interner_count(&dictionary->mappings); id++) {
    MappingKey key;
    INTERNER_GET(&dictionary->mappings, id, key);
    StoredRow row =
        STORED_ROW(mappings, .id = id_value(id), .file = dictionary_value(dictionary, key.file),
                   .build_id = dictionary_value(dictionary, key.build_id),
                   .address_kind = string_value(address_kind_name(key.kind)));
    ok = trace_writer_insert(writer, row, error);
  }
  return ok;
}

static bool write_stacks(const PairTable *stacks, TraceWriter *writer, Error *error) {
  enum { AT_ONCE = 512 };
  size_t count = pair_table_count(stacks);
  Buffer memory = {0};
  if (!buffer_reserve(&memory, (count + 1) * sizeof(uint32_t))) return FAIL_MEMORY(error);
  uint32_t *lengths = BUFFER_ITEMS(uint32_t, &memory);  // by StackId: the number of frames
  lengths[0] = 0;
  bool ok = true;
  for (size_t done = 0; ok && done < count; done += AT_ONCE) {
    int64_t parents[AT_ONCE];
    int64_t frames[AT_ONCE];
    int64_t depths[AT_ONCE];
    size_t rows = min_size(count - done, AT_ONCE);
    for (size_t row = 0; row < rows; row++) {
      StackId id = (StackId)(done + row + 1);
      Pair stack = pair_table_get(stacks, id);
      parents[row] = stack.first;
      frames[row] = stack.second;
      depths[row] = lengths[stack.first];
      lengths[id] = lengths[stack.first] + 1;
    }
    const int64_t *columns[] = {NULL, parents, frames, depths};
    ok = trace_writer_insert_integers(writer, TABLE_stacks, columns, rows, error);
  }
  buffer_free(&memory);
  return ok;
}

bool dictionary_write(const Dictionary *dictionary, TraceWriter *writer, Error *error) {
  return write_frames(dictionary, writer, error) && write_mappings(dictionary, writer, error) &&
         write_stacks(&dictionary->stacks, writer, error);
}

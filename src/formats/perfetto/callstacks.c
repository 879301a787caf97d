#include "formats/perfetto/callstacks.h"

#include <inttypes.h>

#include "symbols/demangle.h"

enum { CALLSTACK_FRAME_IIDS = 2, INLINE_CALLSTACK_FRAME = 1 };
enum { FRAME_NAME = 2, FRAME_MAPPING, FRAME_PC, FRAME_FILE, FRAME_LINE, FRAME_FIELD_COUNT };
enum { MAPPING_BUILD_ID = 2, MAPPING_LOAD_BIAS = 6, MAPPING_PATH_IIDS = 7 };
enum { MODULE_PATH = 1, MODULE_BUILD_ID = 2, MODULE_ADDRESS = 3 };
enum { ADDRESS_PC = 1, ADDRESS_LINE = 2 };
enum { LINE_FUNCTION = 1, LINE_FILE = 2, LINE_NUMBER = 3 };  // also of an inline frame

typedef uint32_t TextId;

// Android's profiler gives addresses of the ELF file, and the bias that makes them offsets. Chrome
// has no bias, and counts from where the module was loaded.
typedef struct {
  TextId path;
  TextId build_id;
  uint64_t has_bias;
  uint64_t bias;
} FileMapping;

typedef struct {
  TextId name;
  TextId file;
  uint32_t line;
  uint32_t mapping;
  uint64_t pc;  // 0 if it has none
} FileFrame;

typedef struct {
  TextId path;
  TextId build_id;
  uint64_t pc;
} SymbolKey;

// A return address is looked up differently, so a callstack can become two stacks.
typedef struct {
  StackId as_leaf;
  StackId as_caller;
} MadeStacks;

static Error *error_of(const PerfettoCallstacks *callstacks) {
  return callstacks->file->reading.error;
}

static TextId add_bytes(PerfettoCallstacks *callstacks, Text bytes) {
  return bytes.size ? interner_add(&callstacks->texts, bytes, error_of(callstacks)) : 0;
}

static TextId add_text(PerfettoCallstacks *callstacks, Text text) {
  Buffer scratch = {0};
  TextId id = add_bytes(callstacks, perfetto_valid_text(callstacks->file, text, &scratch));
  buffer_free(&scratch);
  return id;
}

static TextId add_scratch_text(PerfettoCallstacks *callstacks) {
  return buffer_check(&callstacks->text, error_of(callstacks))
             ? add_text(callstacks, buffer_text(&callstacks->text))
             : 0;
}

static Text text_at(const PerfettoCallstacks *callstacks, TextId id) {
  return interner_key(&callstacks->texts, id);
}

static Text interned_text(const PerfettoCallstacks *callstacks, const Sequence *sequence,
                          InternedKind kind, uint64_t iid) {
  if (!iid && !perfetto_interned(sequence, kind, iid)) return NO_TEXT;
  return perfetto_interned_text(callstacks->file, sequence, kind, iid);
}

// A build id is raw bytes, except that Chrome writes it in hexadecimal.
static TextId add_build_id(PerfettoCallstacks *callstacks, Text id) {
  enum { MIN_HEX_SIZE = 32 };
  bool is_hex = id.size >= MIN_HEX_SIZE;
  for (size_t i = 0; is_hex && i < id.size; i++) is_hex = hex_digit(id.data[i]) >= 0;
  callstacks->text.size = 0;
  for (size_t i = 0; i < id.size; i++) {
    buffer_printf(&callstacks->text, is_hex ? "%x" : "%02x",
                  is_hex ? (unsigned)hex_digit(id.data[i]) : (unsigned char)id.data[i]);
  }
  return add_scratch_text(callstacks);
}

// Android splits a path at its slashes. Chrome has one part: the file's name, or its whole path.
static TextId add_path(PerfettoCallstacks *callstacks, const Sequence *sequence, Text mapping) {
  Buffer *path = &callstacks->text;
  path->size = 0;
  size_t count = 0;
  Text part = NO_TEXT;
  ProtobufVarints parts = {mapping, .number = MAPPING_PATH_IIDS};
  for (uint64_t iid; protobuf_next_element(&parts, &iid); count++) {
    part = interned_text(callstacks, sequence, INTERNED_MAPPING_PATH, iid);
    if (!text_starts_with(part, TEXT("/"))) buffer_add_char(path, '/');
    buffer_add(path, part);
  }
  return count == 1 ? add_text(callstacks, part) : add_scratch_text(callstacks);
}

static uint32_t find_mapping(PerfettoCallstacks *callstacks, const Sequence *sequence,
                             uint64_t iid) {
  Interned *entry = perfetto_interned(sequence, INTERNED_MAPPING, iid);
  if (!entry && iid) perfetto_warn(callstacks->file, WARNING_MISSING_STRING);
  if (!entry || entry->made) return entry ? entry->made : 0;
  Text message = perfetto_interned_bytes(sequence, entry);
  const Interned *build_id =
      perfetto_interned(sequence, INTERNED_BUILD_ID, protobuf_integer(message, MAPPING_BUILD_ID));
  FileMapping mapping = {.path = add_path(callstacks, sequence, message)};
  if (build_id)
    mapping.build_id = add_build_id(callstacks, perfetto_interned_bytes(sequence, build_id));
  ProtobufField bias;
  mapping.has_bias = protobuf_find(message, MAPPING_LOAD_BIAS, WIRE_VARINT, &bias);
  if (mapping.has_bias) mapping.bias = bias.integer;
  return entry->made = interner_add(&callstacks->mappings, KEY_OF(mapping), error_of(callstacks));
}

static uint32_t add_frame(PerfettoCallstacks *callstacks, FileFrame frame) {
  return interner_add(&callstacks->frames, KEY_OF(frame), error_of(callstacks));
}

static uint32_t missing_frame(PerfettoCallstacks *callstacks) {
  perfetto_warn(callstacks->file, WARNING_MISSING_FRAME);
  return add_frame(callstacks, (FileFrame){0});
}

static uint32_t find_frame(PerfettoCallstacks *callstacks, const Sequence *sequence, uint64_t iid) {
  Interned *entry = perfetto_interned(sequence, INTERNED_FRAME, iid);
  if (entry && entry->made) return entry->made;
  uint64_t fields[FRAME_FIELD_COUNT];
  if (!entry ||
      !protobuf_integers(perfetto_interned_bytes(sequence, entry), fields, COUNT_OF(fields)))
    return missing_frame(callstacks);
  FileFrame frame = {.line = (uint32_t)fields[FRAME_LINE], .pc = fields[FRAME_PC]};
  frame.name = add_text(
      callstacks, interned_text(callstacks, sequence, INTERNED_FUNCTION_NAME, fields[FRAME_NAME]));
  frame.file = add_text(
      callstacks, interned_text(callstacks, sequence, INTERNED_SOURCE_PATH, fields[FRAME_FILE]));
  frame.mapping = find_mapping(callstacks, sequence, fields[FRAME_MAPPING]);
  return entry->made = add_frame(callstacks, frame);
}

static CallstackId add_callee(PerfettoCallstacks *callstacks, CallstackId caller, uint32_t frame) {
  return frame
             ? pair_table_add(&callstacks->callstacks, (Pair){caller, frame}, error_of(callstacks))
             : 0;
}

static CallstackId read_inline(PerfettoCallstacks *callstacks, Text message) {
  CallstackId id = 0;
  for (Text line; protobuf_next_bytes(&message, INLINE_CALLSTACK_FRAME, &line);) {
    FileFrame frame = {.line = (uint32_t)protobuf_integer(line, LINE_NUMBER)};
    frame.name = add_text(callstacks, protobuf_bytes(line, LINE_FUNCTION));
    frame.file = add_text(callstacks, protobuf_bytes(line, LINE_FILE));
    id = add_callee(callstacks, id, add_frame(callstacks, frame));
  }
  return id;
}

CallstackId perfetto_callstack_in(PerfettoCallstacks *callstacks, const Sequence *sequence,
                                  const ProtobufField *field) {
  if (field->type == WIRE_BYTES) return read_inline(callstacks, field->bytes);
  Interned *entry = perfetto_interned(sequence, INTERNED_CALLSTACK, field->integer);
  if (!entry) return add_callee(callstacks, 0, missing_frame(callstacks));
  if (entry->made) return entry->made;
  ProtobufVarints frames = {perfetto_interned_bytes(sequence, entry),
                            .number = CALLSTACK_FRAME_IIDS};
  for (uint64_t iid; protobuf_next_element(&frames, &iid);) {
    entry->made = add_callee(callstacks, entry->made, find_frame(callstacks, sequence, iid));
  }
  return entry->made;
}

static FileFrame leaf_of(const PerfettoCallstacks *callstacks, CallstackId id,
                         FileMapping *mapping) {
  FileFrame frame;
  INTERNER_GET(&callstacks->frames, pair_table_get(&callstacks->callstacks, id).second, frame);
  *mapping = (FileMapping){0};
  if (frame.mapping) INTERNER_GET(&callstacks->mappings, frame.mapping, *mapping);
  return frame;
}

static CallstackId caller_of(const PerfettoCallstacks *callstacks, CallstackId id) {
  return pair_table_get(&callstacks->callstacks, id).first;
}

void perfetto_write_callstack(PerfettoCallstacks *callstacks, CallstackId id, JsonWriter *json,
                              const char *key) {
  Buffer *path = &callstacks->path;
  Buffer *text = &callstacks->text;
  for (path->size = 0; id; id = caller_of(callstacks, id)) BUFFER_PUSH(path, id);
  json_begin_array(json, key);
  for (size_t i = BUFFER_COUNT(CallstackId, path); i--;) {
    FileMapping mapping;
    FileFrame frame = leaf_of(callstacks, BUFFER_ITEMS(CallstackId, path)[i], &mapping);
    if (frame.name) {
      json_put_text(json, NULL, demangle(text_at(callstacks, frame.name), text));
      continue;
    }
    text->size = 0;
    buffer_add(text, text_at(callstacks, mapping.path));
    buffer_printf(text, "+0x%" PRIx64, frame.pc - mapping.bias);
    json_put_text(json, NULL, buffer_text(text));
  }
  json_end_array(json);
  if (buffer_check(path, error_of(callstacks))) buffer_check(text, error_of(callstacks));
}

// Paths differ in whether they start with a slash, so a build id is the better key.
static SymbolKey symbol_key(TextId path, TextId build_id, uint64_t pc) {
  return (SymbolKey){build_id ? 0 : path, build_id, pc};
}

void perfetto_read_module_symbols(PerfettoCallstacks *callstacks, Text message) {
  TextId path = add_text(callstacks, protobuf_bytes(message, MODULE_PATH));
  TextId build_id = add_build_id(callstacks, protobuf_bytes(message, MODULE_BUILD_ID));
  for (Text address; protobuf_next_bytes(&message, MODULE_ADDRESS, &address);) {
    SymbolKey key = symbol_key(path, build_id, protobuf_integer(address, ADDRESS_PC));
    uint32_t id = perfetto_find_item(callstacks->file, &callstacks->symbol_keys, KEY_OF(key),
                                     &callstacks->symbols, sizeof(TextId));
    if (!id) return;
    BUFFER_ITEMS(TextId, &callstacks->symbols)[id - 1] = add_bytes(callstacks, address);
  }
}

// The frames that the file's own symbols give an address, leaf first.
static FrameList appended_frames(PerfettoCallstacks *callstacks, const FileMapping *mapping,
                                 uint64_t pc) {
  SymbolKey key = symbol_key(mapping->path, mapping->build_id, pc);
  uint32_t id = interner_find(&callstacks->symbol_keys, KEY_OF(key));
  Text message =
      id ? text_at(callstacks, BUFFER_ITEMS(TextId, &callstacks->symbols)[id - 1]) : NO_TEXT;
  Buffer *lines = &callstacks->lines;
  lines->size = 0;
  for (Text line; protobuf_next_bytes(&message, ADDRESS_LINE, &line);) {
    Frame frame = {.name = protobuf_bytes(line, LINE_FUNCTION),
                   .file = protobuf_bytes(line, LINE_FILE),
                   .line = (uint32_t)protobuf_integer(line, LINE_NUMBER)};
    if (frame.name.size) BUFFER_PUSH(lines, frame);
  }
  buffer_check(lines, error_of(callstacks));
  return (FrameList){BUFFER_ITEMS(Frame, lines), BUFFER_COUNT(Frame, lines)};
}

static FrameList frames_in_binary(const Reading *reading, const Frame *frame, bool is_caller) {
  Module *module = symbols_module(reading->symbols, frame->mapping.file, frame->mapping.build_id,
                                  reading->error);
  uint64_t address = frame->address - is_caller;
  if (!module) return (FrameList){0};
  if (frame->mapping.kind == ADDRESS_RELATIVE) {
    address += module_base_address(module);
  } else if (!module_address_of_offset(module, address, &address)) {
    return (FrameList){0};
  }
  return module_frames(module, address, reading->error);
}

// Adds the callstack's leaf, with any frames that are inlined there, to `stack`.
static StackId add_leaf(PerfettoCallstacks *callstacks, StackId stack, CallstackId id,
                        bool is_caller) {
  const Reading *reading = &callstacks->file->reading;
  FileMapping mapping;
  FileFrame recorded = leaf_of(callstacks, id, &mapping);
  Frame own = {.name = text_at(callstacks, recorded.name),
               .file = text_at(callstacks, recorded.file),
               .module = text_at(callstacks, mapping.path),
               .line = recorded.line};
  FrameList found = {0};
  if (mapping.path && recorded.pc) {
    own.mapping = (Mapping){own.module, text_at(callstacks, mapping.build_id),
                            mapping.has_bias ? ADDRESS_OFFSET : ADDRESS_RELATIVE};
    own.address = recorded.pc - mapping.bias;
    found = appended_frames(callstacks, &mapping, recorded.pc);
    if (!found.count && !recorded.name) found = frames_in_binary(reading, &own, is_caller);
  } else if (!recorded.name) {
    own.name = TEXT("(unknown)");
  }
  if (!found.count) found = (FrameList){&own, 1};
  while (found.count--) {
    Frame frame = found.frames[found.count];
    Buffer name = {0}, file = {0};
    frame.name = perfetto_valid_text(callstacks->file, frame.name, &name);
    frame.file = perfetto_valid_text(callstacks->file, frame.file, &file);
    frame.module = own.module;
    frame.mapping = own.mapping;
    frame.address = own.address;
    stack = reading_stack(reading, stack, reading_frame(reading, &frame));
    BUFFERS_FREE(&name, &file);
  }
  return stack;
}

StackId perfetto_stack(PerfettoCallstacks *callstacks, CallstackId id) {
  if (!id) return 0;
  size_t count = pair_table_count(&callstacks->callstacks) + (size_t)1;
  if (!buffer_zero_extend(&callstacks->stacks, count * sizeof(MadeStacks)))
    return FAIL_MEMORY(error_of(callstacks));
  MadeStacks *made = BUFFER_ITEMS(MadeStacks, &callstacks->stacks);
  if (made[id].as_leaf) return made[id].as_leaf;

  Buffer *path = &callstacks->path;
  path->size = 0;
  CallstackId caller = caller_of(callstacks, id);
  for (; caller && !made[caller].as_caller; caller = caller_of(callstacks, caller)) {
    if (!BUFFER_PUSH(path, caller)) return FAIL_MEMORY(error_of(callstacks));
  }
  StackId stack = made[caller].as_caller;
  for (size_t i = BUFFER_COUNT(CallstackId, path); i--;) {
    caller = BUFFER_ITEMS(CallstackId, path)[i];
    stack = made[caller].as_caller = add_leaf(callstacks, stack, caller, true);
  }
  return made[id].as_leaf = add_leaf(callstacks, stack, id, false);
}

void perfetto_callstacks_free(PerfettoCallstacks *callstacks) {
  interner_free(&callstacks->texts);
  interner_free(&callstacks->mappings);
  interner_free(&callstacks->frames);
  interner_free(&callstacks->symbol_keys);
  pair_table_free(&callstacks->callstacks);
  BUFFERS_FREE(&callstacks->symbols, &callstacks->stacks, &callstacks->path, &callstacks->lines,
               &callstacks->text);
}

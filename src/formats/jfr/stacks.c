#include "formats/jfr/stacks.h"

// async-profiler stores native and kernel functions as methods with descriptors that no Java method
// has. It has demangled their names, and their class is their library.
static bool is_native_function(JfrStacks *stacks, const JfrValue *method) {
  Text descriptor = jfr_member_text(stacks->decoder, method, TEXT("descriptor"), &stacks->name);
  return text_equal(descriptor, TEXT("()L;")) || text_equal(descriptor, TEXT("(Lk;)L;"));
}

// JFR records no source files. This is the one that Java's convention gives the outermost class.
static Text source_file(JfrStacks *stacks, const JfrValue *class) {
  Text name = jfr_member_text(stacks->decoder, class, TEXT("name"), &stacks->file);
  if (!name.size) return NO_TEXT;
  // A class's own name may start with a $, and that of a hidden class has a slash further on.
  size_t size = 1;
  while (size < name.size && (name.data[size] != '$' || name.data[size - 1] == '/')) size++;
  stacks->file.size = size;
  buffer_add(&stacks->file, TEXT(".java"));
  return buffer_text(&stacks->file);
}

static FrameId add_frame(JfrStacks *stacks, const JfrValue *value) {
  JfrDecoder *decoder = stacks->decoder;
  JfrValue method = jfr_member(decoder, value, TEXT("method"));
  JfrValue class = jfr_member(decoder, &method, TEXT("type"));
  JfrValue line = jfr_member(decoder, value, TEXT("lineNumber"));
  Frame frame = {.line = max_int64(jfr_integer(&line), 0)};
  if (is_native_function(stacks, &method)) {
    frame.name = jfr_member_text(decoder, &method, TEXT("name"), &stacks->name);
    frame.module = jfr_member_text(decoder, &class, TEXT("name"), &stacks->module);
  } else {
    frame.name = jfr_name(decoder, &method);
    frame.file = source_file(stacks, &class);
  }
  if (!frame.name.data) return reading_missing_frame(decoder->reading, decoder->offset);
  frame.category = jfr_member_text(decoder, value, TEXT("type"), &stacks->category);
  Error *error = decoder->reading->error;
  bool ok = buffer_check(&stacks->name, error) && buffer_check(&stacks->file, error) &&
            buffer_check(&stacks->module, error) && buffer_check(&stacks->category, error);
  return ok ? reading_frame(decoder->reading, &frame) : 0;
}

static StackId add_stack(JfrStacks *stacks, const JfrValue *trace) {
  JfrDecoder *decoder = stacks->decoder;
  Error *error = decoder->reading->error;
  JfrValue is_truncated = jfr_member(decoder, trace, TEXT("truncated"));
  if (jfr_integer(&is_truncated)) jfr_warn(decoder, WARNING_CUT_STACK);
  JfrValue frames = jfr_member(decoder, trace, TEXT("frames"));
  if (!frames.is_array) return 0;
  JfrCursor cursor = jfr_cursor(frames.bytes);
  stacks->frames.size = 0;
  for (size_t count = jfr_count(&cursor); count--;) {
    JfrValue frame = jfr_take_element(decoder, frames.field, &cursor);
    FrameId *id = id_cache_slot(&stacks->known_frames, frame.bytes, error);
    if (!id) return 0;
    if (!*id) *id = add_frame(stacks, &frame);
    if (!BUFFER_PUSH(&stacks->frames, *id)) return FAIL_MEMORY(error);
  }
  return reading_stack_from_leaf(decoder->reading, BUFFER_ITEMS(FrameId, &stacks->frames),
                                 BUFFER_COUNT(FrameId, &stacks->frames));
}

StackId jfr_stack(JfrStacks *stacks, const JfrValue *trace) {
  JfrDecoder *decoder = stacks->decoder;
  if (!trace->type && trace->key)
    return reading_stack(decoder->reading, 0,
                         reading_missing_frame(decoder->reading, decoder->offset));
  if (!jfr_is(trace, JFR_STACK_TRACE)) return 0;
  if (!trace->constant) return add_stack(stacks, trace);
  StackId *id = jfr_cached_id(decoder, trace);
  return *id ? *id : (*id = add_stack(stacks, trace));
}

void jfr_stacks_free(JfrStacks *stacks) {
  id_cache_free(&stacks->known_frames);
  BUFFERS_FREE(&stacks->frames, &stacks->name, &stacks->file, &stacks->module, &stacks->category);
}

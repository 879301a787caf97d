#include "merge/symbolizer.h"

#include "builder/frame_reader.h"
#include "store/tracefile/column_codec.h"
#include "symbols/stored_addresses.h"

typedef struct {
  FrameId id;     // in the merge, unless it is bare
  uint32_t bare;  // 1 + its index in `bare_frames`, or 0
  bool is_in_kernel;
} OldFrame;

// A range of Symbolizer.found. It is empty until the address has been looked up.
typedef struct {
  size_t first;
  size_t count;
} Found;

// A frame that lacks a symbol, in a module that was found.
typedef struct {
  uint64_t address;
  uint32_t mapping;  // an id in `mappings`
  uint32_t module;   // this and `category` are ids in `texts`
  uint32_t category;
  Found as_leaf;
  Found as_caller;
} BareFrame;

typedef struct {
  StackId callers;  // these two are ids in the merge
  StackId as_leaf;  // 0 until it is needed
  uint32_t frame;   // an index into `frames`
} OldStack;

static uint32_t keep_text(Symbolizer *symbolizer, Text text) {
  return text.data ? interner_add(&symbolizer->texts, text, symbolizer->error) : 0;
}

// Returns the mapping's id in `mappings` if its module is found, and else 0.
static uint32_t find_module(Symbolizer *symbolizer, const Mapping *mapping) {
  Error *error = symbolizer->error;
  MappingKey key = {keep_text(symbolizer, mapping->file), keep_text(symbolizer, mapping->build_id),
                    mapping->kind};
  uint32_t id = interner_add(&symbolizer->mappings, KEY_OF(key), error);
  if (id > BUFFER_COUNT(MappedModule, &symbolizer->modules)) {
    MappedModule mapped = mapped_module_find(symbolizer->symbols, mapping, error);
    if (!BUFFER_PUSH(&symbolizer->modules, mapped)) return FAIL_MEMORY(error);
  }
  return id && BUFFER_ITEMS(MappedModule, &symbolizer->modules)[id - 1].module ? id : 0;
}

static FrameList frames_at(const Symbolizer *symbolizer, uint32_t mapping, uint64_t address,
                           bool is_caller) {
  return mapped_module_frames(BUFFER_ITEMS(MappedModule, &symbolizer->modules) + (mapping - 1),
                              address, is_caller, symbolizer->error);
}

bool symbolizer_would_help(Symbols *symbols, const Trace *trace, Error *error) {
  Symbolizer symbolizer = {symbols, .error = error};
  bool helps = false;
  FrameReader reader;
  frame_reader_open(&reader, trace, error);
  while (!error_occurred(error) && frame_reader_next_page(&reader, error)) {
    for (size_t row = 0; row < reader.page.count && !error_occurred(error); row++) {
      StoredFrame stored;
      frame_reader_get(&reader, row, &stored);
      const Frame *frame = &stored.frame;
      uint32_t mapping = frame_lacks_symbol(frame) ? find_module(&symbolizer, &frame->mapping) : 0;
      helps = helps || (mapping && frames_at(&symbolizer, mapping, frame->address, false).count);
    }
  }
  frame_reader_free(&reader);
  symbolizer_free(&symbolizer);
  return helps && !error_occurred(error);
}

static bool is_in_kernel(const Frame *frame) {
  return is_kernel_file(frame->mapping.file) || frame->address > INT64_MAX;
}

FrameId symbolizer_add_frame(Symbolizer *symbolizer, const Frame *frame, bool is_needed) {
  Error *error = symbolizer->error;
  OldFrame old = {.is_in_kernel = is_in_kernel(frame)};
  uint32_t mapping = frame_lacks_symbol(frame) ? find_module(symbolizer, &frame->mapping) : 0;
  if (mapping) {
    BareFrame bare = {frame->address, mapping, keep_text(symbolizer, frame->module),
                      .category = keep_text(symbolizer, frame->category)};
    if (!BUFFER_PUSH(&symbolizer->bare_frames, bare)) return FAIL_MEMORY(error);
    old.bare = (uint32_t)BUFFER_COUNT(BareFrame, &symbolizer->bare_frames);
  }
  if (!mapping || is_needed) old.id = dictionary_frame(symbolizer->dictionary, frame, error);
  return BUFFER_PUSH(&symbolizer->frames, old) ? old.id : FAIL_MEMORY(error);
}

// An address that has no symbol after all gives the frame that it had.
static Found look_up(Symbolizer *symbolizer, const BareFrame *bare, bool is_caller) {
  const Interner *texts = &symbolizer->texts;
  MappingKey key;
  INTERNER_GET(&symbolizer->mappings, bare->mapping, key);
  FrameList list = frames_at(symbolizer, bare->mapping, bare->address, is_caller);
  const Frame nameless = {0};
  if (!list.count) list = (FrameList){&nameless, 1};
  Found found = {BUFFER_COUNT(FrameId, &symbolizer->found), list.count};
  for (size_t i = 0; i < list.count; i++) {
    Frame frame = list.frames[i];
    frame.module = interner_key(texts, bare->module);
    if (!frame.category.data) frame.category = interner_key(texts, bare->category);
    frame.mapping =
        (Mapping){interner_key(texts, key.file), interner_key(texts, key.build_id), key.kind};
    frame.address = bare->address;
    FrameId id = dictionary_frame(symbolizer->dictionary, &frame, symbolizer->error);
    BUFFER_PUSH(&symbolizer->found, id);
  }
  return buffer_check(&symbolizer->found, symbolizer->error) ? found : (Found){0};
}

// Returns the merge's stack for one of the trace's.
static StackId rebuild(Symbolizer *symbolizer, OldStack old, bool is_caller) {
  Dictionary *dictionary = symbolizer->dictionary;
  OldFrame frame = BUFFER_ITEMS(OldFrame, &symbolizer->frames)[old.frame];
  if (!frame.bare) return dictionary_stack(dictionary, old.callers, frame.id, symbolizer->error);
  BareFrame *bare = BUFFER_ITEMS(BareFrame, &symbolizer->bare_frames) + (frame.bare - 1);
  Found *found = is_caller ? &bare->as_caller : &bare->as_leaf;
  if (!found->count) *found = look_up(symbolizer, bare, is_caller);
  StackId stack = old.callers;
  for (size_t i = found->count; i-- > 0;) {
    FrameId id = BUFFER_ITEMS(FrameId, &symbolizer->found)[found->first + i];
    stack = dictionary_stack(dictionary, stack, id, symbolizer->error);
  }
  return stack;
}

static bool fail_missing(const Symbolizer *symbolizer) {
  return FAIL_DAMAGED(symbolizer->error, "a row names a stack or frame that is missing");
}

void symbolizer_add_stack(Symbolizer *symbolizer, int64_t parent, int64_t frame) {
  if ((uint64_t)parent > BUFFER_COUNT(OldStack, &symbolizer->stacks) ||
      (uint64_t)frame - 1 >= BUFFER_COUNT(OldFrame, &symbolizer->frames)) {
    fail_missing(symbolizer);
    return;
  }
  OldStack stack = {.frame = (uint32_t)(frame - 1)};
  if (parent) {
    const OldFrame *frames = BUFFER_ITEMS(OldFrame, &symbolizer->frames);
    OldStack caller = BUFFER_ITEMS(OldStack, &symbolizer->stacks)[parent - 1];
    bool was_interrupted = frames[stack.frame].is_in_kernel && !frames[caller.frame].is_in_kernel;
    stack.callers = rebuild(symbolizer, caller, !was_interrupted);
  }
  BUFFER_PUSH(&symbolizer->stacks, stack);
  buffer_check(&symbolizer->stacks, symbolizer->error);
}

StackId symbolizer_stack(Symbolizer *symbolizer, int64_t stack) {
  if (!stack) return 0;
  if ((uint64_t)stack > BUFFER_COUNT(OldStack, &symbolizer->stacks))
    return fail_missing(symbolizer);
  OldStack *old = BUFFER_ITEMS(OldStack, &symbolizer->stacks) + (stack - 1);
  if (!old->as_leaf) old->as_leaf = rebuild(symbolizer, *old, false);
  return old->as_leaf;
}

void symbolizer_free(Symbolizer *symbolizer) {
  interner_free(&symbolizer->texts);
  interner_free(&symbolizer->mappings);
  BUFFERS_FREE(&symbolizer->modules, &symbolizer->frames, &symbolizer->bare_frames,
               &symbolizer->found, &symbolizer->stacks);
}

#include "formats/heaptrack/stacks.h"

#include "symbols/demangle.h"

enum { AT_ADDRESS, AT_MODULE, AT_FRAMES };
enum { AT_FUNCTION, AT_FILE, AT_LINE, NUMBERS_IN_FRAME };

typedef struct {
  size_t first_frame;
  size_t frame_count;
} Location;

void heaptrack_add_string(HeaptrackStacks *stacks, Text text) {
  const Reading *reading = stacks->reading;
  StringId id = dictionary_string(builder_dictionary(reading->builder), text, reading->error);
  BUFFER_PUSH(&stacks->strings, id);
  buffer_check(&stacks->strings, reading->error);
}

// Appends a string to `texts`, since adding a frame may move the dictionary's. Returns its size.
static size_t copy_string(HeaptrackStacks *stacks, uint64_t number) {
  if (!number) return 0;
  bool is_defined = number <= BUFFER_COUNT(StringId, &stacks->strings);
  StringId id = is_defined ? BUFFER_ITEMS(StringId, &stacks->strings)[number - 1] : 0;
  if (!id) lines_warn(stacks->lines, WARNING_MISSING_STRING);
  Text text = interner_key(&builder_dictionary(stacks->reading->builder)->strings, id);
  return buffer_add(&stacks->texts, text) ? text.size : 0;
}

// heaptrack's own reports charge these to their callers, like malloc itself.
static bool is_operator_new(Text name) {
  static const char *const NAMES[] = {"operator new(unsigned long)", "operator new(unsigned int)",
                                      "operator new[](unsigned long)",
                                      "operator new[](unsigned int)"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    if (text_equal(name, text_of(NAMES[i]))) return true;
  }
  return false;
}

// Adds the frame that starts at `numbers[at]`. Returns false if its location is to have no frames.
static bool add_frame(HeaptrackStacks *stacks, const uint64_t *numbers, size_t count, size_t at) {
  uint64_t parts[NUMBERS_IN_FRAME] = {0};
  memcpy(parts, numbers + at, min_size(count - at, NUMBERS_IN_FRAME) * sizeof *parts);
  stacks->texts.size = 0;
  size_t module_size = copy_string(stacks, numbers[AT_MODULE]);
  size_t name_size = copy_string(stacks, parts[AT_FUNCTION]);
  size_t file_size = copy_string(stacks, parts[AT_FILE]);
  const char *texts = buffer_text(&stacks->texts).data;
  Frame frame = {.module = {texts, module_size},
                 .name = demangle((Text){texts + module_size, name_size}, &stacks->name),
                 .line_file = {texts + module_size + name_size, file_size},
                 .line = (int64_t)parts[AT_LINE],
                 .category = at + NUMBERS_IN_FRAME < count ? TEXT("inline") : NO_TEXT,
                 .address = numbers[AT_ADDRESS]};
  if (at == AT_FRAMES && is_operator_new(frame.name)) return false;
  // The file does not say where modules were loaded.
  frame.mapping =
      (Mapping){module_size ? frame.module : TEXT("[unknown]"), .kind = ADDRESS_ABSOLUTE};
  FrameId id = reading_frame(stacks->reading, &frame);
  return BUFFER_PUSH(&stacks->frames, id);
}

void heaptrack_add_location(HeaptrackStacks *stacks, const uint64_t *numbers, size_t count) {
  Location location = {.first_frame = BUFFER_COUNT(FrameId, &stacks->frames)};
  if (count < AT_FRAMES) {
    FrameId unknown = reading_missing_frame(stacks->reading, stacks->lines->offset);
    BUFFER_PUSH(&stacks->frames, unknown);
  } else {
    size_t at = AT_FRAMES;
    while (add_frame(stacks, numbers, count, at) && (at += NUMBERS_IN_FRAME) < count) continue;
  }
  location.frame_count = BUFFER_COUNT(FrameId, &stacks->frames) - location.first_frame;
  BUFFER_PUSH(&stacks->locations, location);
  Error *error = stacks->reading->error;
  (void)(buffer_check(&stacks->locations, error) && buffer_check(&stacks->frames, error) &&
         buffer_check(&stacks->texts, error) && buffer_check(&stacks->name, error));
}

static StackId unknown_stack(const HeaptrackStacks *stacks, StackId parent) {
  const Reading *reading = stacks->reading;
  return reading_stack(reading, parent, reading_missing_frame(reading, stacks->lines->offset));
}

StackId heaptrack_stack(const HeaptrackStacks *stacks, uint64_t trace) {
  if (trace > BUFFER_COUNT(StackId, &stacks->traces)) return unknown_stack(stacks, 0);
  return trace ? BUFFER_ITEMS(StackId, &stacks->traces)[trace - 1] : 0;
}

void heaptrack_add_trace(HeaptrackStacks *stacks, uint64_t location, uint64_t parent) {
  StackId stack = heaptrack_stack(stacks, parent);
  if (location > BUFFER_COUNT(Location, &stacks->locations)) {
    stack = unknown_stack(stacks, stack);
  } else if (location) {  // 0 stands for a null instruction pointer
    Location found = BUFFER_ITEMS(Location, &stacks->locations)[location - 1];
    while (found.frame_count--) {
      FrameId frame = BUFFER_ITEMS(FrameId, &stacks->frames)[found.first_frame + found.frame_count];
      stack = reading_stack(stacks->reading, stack, frame);
    }
  }
  BUFFER_PUSH(&stacks->traces, stack);
  buffer_check(&stacks->traces, stacks->reading->error);
}

void heaptrack_stacks_free(HeaptrackStacks *stacks) {
  BUFFERS_FREE(&stacks->strings, &stacks->locations, &stacks->frames, &stacks->traces,
               &stacks->texts, &stacks->name);
}

#include "formats/r/stacks.h"

#include <assert.h>

enum { MAX_FILES = 1 << 20, MAX_NAME_LENGTH = 64 << 10 };

// A file's number and a line in it. A zeroed Place is none.
typedef struct {
  int64_t file;
  int64_t line;
} Place;

typedef struct {
  FrameId frame;
  StackId stack;
} Level;

bool rprof_next_line(RprofStacks *stacks) {
  bool found = stacks->is_line_unread;
  stacks->is_line_unread = false;
  while (!found && lines_next(&stacks->lines, stacks->reading->error)) {
    found = trim_blanks(stacks->lines.line).size;
  }
  return found;
}

void rprof_drop_line(const RprofStacks *stacks) {
  lines_warn(&stacks->lines, stacks->lines.is_unterminated ? WARNING_TRUNCATED : WARNING_BAD_LINE);
}

bool rprof_take_number(Text *text, Text end, int64_t *number) {
  enum { DIGITS_THAT_FIT = 18 };
  size_t size = 0;
  int64_t sum = 0;
  for (; size < min_size(text->size, DIGITS_THAT_FIT) && is_digit(text->data[size]); size++) {
    sum = sum * 10 + (text->data[size] - '0');
  }
  if (!size || !text_starts_with(text_after(*text, size), end)) return false;
  *text = text_after(*text, size + end.size);
  *number = sum;
  return true;
}

static bool take_place(Text *text, Place *place) {
  return rprof_take_number(text, TEXT("#"), &place->file) &&
         rprof_take_number(text, TEXT(""), &place->line) && (!text->size || is_blank(*text->data));
}

bool rprof_starts_stack(Text text) {
  Place place;
  return text.size && (*text.data == '"' || take_place(&text, &place));
}

void rprof_read_file(RprofStacks *stacks, Text text) {
  const Reading *reading = stacks->reading;
  int64_t number;
  if (!rprof_take_number(&text, TEXT(":"), &number) || number > MAX_FILES) {
    rprof_drop_line(stacks);
    return;
  }
  buffer_zero_extend(&stacks->files, (size_t)(number + 1) * sizeof(StringId));
  if (!buffer_check(&stacks->files, reading->error)) return;
  StringId *files = BUFFER_ITEMS(StringId, &stacks->files);
  files[number] =
      dictionary_string(builder_dictionary(reading->builder), trim_blanks(text), reading->error);
}

// R does not escape the quotes in a name such as x[["f"]], but they usually come in pairs.
// `in_string` says whether one of them is open, and carries over to the name's next line.
static const char *find_closing_quote(Text text, bool *in_string) {
  for (const char *quote; (quote = memchr(text.data, '"', text.size)); *in_string = !*in_string) {
    text = text_after(text, (size_t)(quote + 1 - text.data));
    if (text.size && !is_blank(*text.data)) continue;
    if (!*in_string || text.size == 1) return quote;
    if (text.size && rprof_starts_stack(text_after(text, 1))) return quote;
  }
  return NULL;
}

// Gathers a name that is still open at the end of `*text`, which becomes its last line.
static const char *join_lines(RprofStacks *stacks, Text *text, bool in_string) {
  LineReader *lines = &stacks->lines;
  const char *quote = NULL;
  stacks->name.size = 0;
  while (!quote && stacks->name.size < MAX_NAME_LENGTH && !lines->is_unterminated) {
    buffer_add(&stacks->name, *text);
    buffer_add_char(&stacks->name, '\n');
    if (!lines_next(lines, stacks->reading->error)) break;
    *text = lines->line;
    stacks->is_line_unread = !text_starts_with(*text, TEXT("\" ")) && stacks->starts_record(*text);
    if (stacks->is_line_unread) break;
    quote = find_closing_quote(*text, &in_string);
  }
  if (quote) buffer_add(&stacks->name, text_between(text->data, quote));
  return buffer_check(&stacks->name, stacks->reading->error) ? quote : NULL;
}

// `*text` starts with the opening quote. NO_TEXT if the name never ends.
static Text take_name(RprofStacks *stacks, Text *text) {
  *text = text_after(*text, 1);
  bool in_string = false;
  const char *quote = find_closing_quote(*text, &in_string);
  bool spans_lines = !quote;
  if (spans_lines && !(quote = join_lines(stacks, text, in_string))) return NO_TEXT;
  Text last_part = text_between(text->data, quote);
  *text = text_after(*text, last_part.size + 1);
  return spans_lines ? buffer_text(&stacks->name) : last_part;
}

// A name alone makes the function, as in summaryRprof: R places only code that kept its source,
// and places a lazy argument where it was written, whichever function evaluates it.
static void push_frame(RprofStacks *stacks, Text name, Place place) {
  Dictionary *dictionary = builder_dictionary(stacks->reading->builder);
  Error *error = stacks->reading->error;
  FrameId frame = dictionary_named_frame(dictionary, name, NO_TEXT, error);
  if (place.file) {
    bool is_listed = (size_t)place.file < BUFFER_COUNT(StringId, &stacks->files);
    StringId file = is_listed ? BUFFER_ITEMS(StringId, &stacks->files)[place.file] : 0;
    if (!file) lines_warn(&stacks->lines, WARNING_MISSING_FRAME);
    frame = dictionary_frame_in_file(dictionary, frame, file, place.line, error);
  }
  BUFFER_PUSH(&stacks->frames, frame);
}

static bool read_frames(RprofStacks *stacks, Text text) {
  Place place = {0};
  stacks->frames.size = 0;
  while (text.size) {
    assert(text.data);
    if (is_blank(*text.data)) {
      text = text_after(text, 1);
    } else if (*text.data == '"') {
      Text name = take_name(stacks, &text);
      if (!name.data) return false;
      push_frame(stacks, name, place);
      place = (Place){0};
    } else if (place.file || !take_place(&text, &place)) {
      return false;
    }
  }
  if (place.file) push_frame(stacks, TEXT("<top level>"), place);
  return true;
}

// A stack mostly shares its outer frames with the one before.
static StackId stack_of_frames(RprofStacks *stacks) {
  const FrameId *frames = BUFFER_ITEMS(FrameId, &stacks->frames);
  size_t count = BUFFER_COUNT(FrameId, &stacks->frames);
  StackId stack = 0;
  for (size_t depth = 0; depth < count; depth++) {
    Level level = {.frame = frames[count - 1 - depth]};
    const Level *previous = BUFFER_ITEMS(Level, &stacks->previous);
    if (depth < BUFFER_COUNT(Level, &stacks->previous) && previous[depth].frame == level.frame) {
      stack = previous[depth].stack;
      continue;
    }
    stack = level.stack = reading_stack(stacks->reading, stack, level.frame);
    stacks->previous.size = depth * sizeof level;
    if (!BUFFER_PUSH(&stacks->previous, level)) return FAIL_MEMORY(stacks->reading->error);
  }
  return stack;
}

bool rprof_read_stack(RprofStacks *stacks, Text text, StackId *stack) {
  int64_t offset = stacks->lines.offset;
  if (!read_frames(stacks, text)) {
    bool is_cut = stacks->lines.is_unterminated && !stacks->is_line_unread;
    warnings_add(stacks->reading->warnings, is_cut ? WARNING_TRUNCATED : WARNING_BAD_LINE, offset);
    return false;
  }
  *stack = stack_of_frames(stacks);
  return buffer_check(&stacks->frames, stacks->reading->error);
}

void rprof_stacks_free(RprofStacks *stacks) {
  lines_free(&stacks->lines);
  BUFFERS_FREE(&stacks->files, &stacks->name, &stacks->frames, &stacks->previous);
}

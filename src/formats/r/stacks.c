#include "formats/r/stacks.h"

#include <assert.h>

enum { MAX_FILES = 1 << 20, MAX_NAME_LENGTH = 64 << 10 };

// A file number and a line in that file. A zeroed SourceLocation means none.
typedef struct {
  int64_t file;
  int64_t line;
} SourceLocation;

// A frame of the previous stack, and the stack that ends in it.
typedef struct {
  FrameId frame;
  StackId stack;
} Level;

bool rprof_next_line(RprofStacks *stacks) {
  bool found = stacks->is_line_pushed_back;
  stacks->is_line_pushed_back = false;
  while (!found && lines_next(&stacks->lines, stacks->reading->error)) {
    found = trim_blanks(stacks->lines.line).size;
  }
  return found;
}

void rprof_drop_line(const RprofStacks *stacks) {
  lines_warn(&stacks->lines, stacks->lines.is_unterminated ? WARNING_TRUNCATED : WARNING_BAD_LINE);
}

bool rprof_take_number(Text *text, Text end, int64_t *number) {
  enum { MAX_DIGITS = 18 };
  size_t size = 0;
  int64_t sum = 0;
  for (; size < min_size(text->size, MAX_DIGITS) && is_digit(text->data[size]); size++) {
    sum = sum * 10 + (text->data[size] - '0');
  }
  if (!size || !text_starts_with(text_after(*text, size), end)) return false;
  *text = text_after(*text, size + end.size);
  *number = sum;
  return true;
}

static bool take_location(Text *text, SourceLocation *location) {
  return rprof_take_number(text, TEXT("#"), &location->file) &&
         rprof_take_number(text, TEXT(""), &location->line) &&
         (!text->size || is_blank(*text->data));
}

bool rprof_starts_stack(Text text) {
  SourceLocation location;
  return text.size && (*text.data == '"' || take_location(&text, &location));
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

// Finds the quote that ends a name. R does not escape the quotes inside a name such as x[["f"]],
// but those usually come in pairs. `in_string` tracks whether such a pair is open, and carries over
// to the name's next line.
static const char *find_closing_quote(Text text, bool *in_string) {
  for (const char *quote; (quote = memchr(text.data, '"', text.size)); *in_string = !*in_string) {
    text = text_after(text, (size_t)(quote + 1 - text.data));
    if (text.size && !is_blank(*text.data)) continue;
    if (!*in_string || text.size == 1) return quote;
    if (text.size && rprof_starts_stack(text_after(text, 1))) return quote;
  }
  return NULL;
}

// Collects a name that continues past the end of `*text` into `stacks->name`. Sets `*text` to the
// name's last line, and returns the closing quote in it, or NULL.
static const char *join_lines(RprofStacks *stacks, Text *text, bool in_string) {
  LineReader *lines = &stacks->lines;
  const char *quote = NULL;
  stacks->name.size = 0;
  while (!quote && stacks->name.size < MAX_NAME_LENGTH && !lines->is_unterminated) {
    buffer_add(&stacks->name, *text);
    buffer_add_char(&stacks->name, '\n');
    if (!lines_next(lines, stacks->reading->error)) break;
    *text = lines->line;
    stacks->is_line_pushed_back =
        !text_starts_with(*text, TEXT("\" ")) && stacks->starts_record(*text);
    if (stacks->is_line_pushed_back) break;
    quote = find_closing_quote(*text, &in_string);
  }
  if (quote) buffer_add(&stacks->name, text_between(text->data, quote));
  return buffer_check(&stacks->name, stacks->reading->error) ? quote : NULL;
}

// Consumes a name. `*text` starts with its opening quote. Returns NO_TEXT if the name never ends.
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

// Functions are identified by name alone, as in summaryRprof. The location cannot be part of their
// identity: R records one only for code that kept its source, and for a lazy argument it records
// where that was written, whichever function evaluates it.
static void push_frame(RprofStacks *stacks, Text name, SourceLocation location) {
  Dictionary *dictionary = builder_dictionary(stacks->reading->builder);
  Error *error = stacks->reading->error;
  FrameId frame = dictionary_named_frame(dictionary, name, NO_TEXT, error);
  if (location.file) {
    bool is_listed = (size_t)location.file < BUFFER_COUNT(StringId, &stacks->files);
    StringId file = is_listed ? BUFFER_ITEMS(StringId, &stacks->files)[location.file] : 0;
    if (!file) lines_warn(&stacks->lines, WARNING_MISSING_FRAME);
    frame = dictionary_frame_in_file(dictionary, frame, file, location.line, error);
  }
  BUFFER_PUSH(&stacks->frames, frame);
}

static bool read_frames(RprofStacks *stacks, Text text) {
  SourceLocation location = {0};
  stacks->frames.size = 0;
  while (text.size) {
    assert(text.data);
    if (is_blank(*text.data)) {
      text = text_after(text, 1);
    } else if (*text.data == '"') {
      Text name = take_name(stacks, &text);
      if (!name.data) return false;
      push_frame(stacks, name, location);
      location = (SourceLocation){0};
    } else if (location.file || !take_location(&text, &location)) {
      return false;
    }
  }
  if (location.file) push_frame(stacks, TEXT("<top level>"), location);
  return true;
}

// Consecutive stacks usually share their outer frames, whose lookups are skipped.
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
    bool is_cut = stacks->lines.is_unterminated && !stacks->is_line_pushed_back;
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

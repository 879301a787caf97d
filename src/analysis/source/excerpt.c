#include "analysis/source/excerpt.h"

// Lines without a cost are shown before and after each that has one, and also wherever no more than
// MAX_GAP of them lie between two such lines or after the function's start.
enum { CONTEXT = 2, MAX_GAP = 20, MAX_BODY = 80 };

// Returns SIZE_MAX for a blank line.
static size_t indentation(Text line) {
  size_t size = 0;
  while (size < line.size && (line.data[size] == ' ' || line.data[size] == '\t')) size++;
  return size == line.size ? SIZE_MAX : size;
}

// No profiler records where a function ends, so this goes by indentation. A decorator, and a line
// that starts with a bracket or "end", belong to the function although they are not indented.
static int64_t end_of_body(const SourceText *text, int64_t start) {
  size_t outer = indentation(source_text_line(text, start));
  int64_t end = start;
  bool is_decorated = false;
  for (int64_t at = start; at <= min_int64(start + MAX_BODY, source_text_line_count(text)); at++) {
    Text line = source_text_line(text, at);
    size_t depth = indentation(line);
    if (depth == SIZE_MAX) continue;
    line = text_after(line, depth);
    bool is_bracket = (*line.data && strchr("(){}", *line.data)) || text_equal(line, TEXT("end"));
    if (depth <= outer && at > start && !is_bracket && !is_decorated) break;
    if (depth <= outer) is_decorated = *line.data == '@';
    end = at;
  }
  return max_int64(end, start + CONTEXT);
}

// The first line to show before `next`, which has a cost. `shown` is the last one so far, or 0.
static int64_t first_before(const Excerpt *excerpt, const AnnotatedLine *next, int64_t shown) {
  int64_t start = next->file == excerpt->function->file ? excerpt->function->frame.start_line : 0;
  if (shown && next->line - shown <= MAX_GAP) return shown + 1;
  if (start > shown && start <= next->line && next->line - start <= MAX_GAP) return start;
  return max_int64(next->line - CONTEXT, 1);
}

static bool show(Excerpt *excerpt, AnnotatedLine line) {
  excerpt->line = line;
  excerpt->text =
      source_text_line(source_texts_at(&excerpt->annotation->texts, line.file), line.line);
  return true;
}

bool excerpt_next(Excerpt *excerpt) {
  const AnnotatedFunction *function = excerpt->function;
  const SourceTexts *texts = &excerpt->annotation->texts;
  AnnotatedLine last = excerpt->line;
  const AnnotatedLine *next =
      excerpt->next < function->line_count ? &function->lines[excerpt->next] : NULL;
  bool is_same_file = next && next->file == last.file;
  if (last.line < excerpt->end && !(is_same_file && next->line == last.line + 1))
    return show(excerpt, (AnnotatedLine){last.function, last.file, .line = last.line + 1});
  if (!next) return false;

  const SourceText *text = source_texts_at(texts, next->file);
  int64_t line_count = source_text_line_count(text);
  int64_t first = first_before(excerpt, next, is_same_file ? last.line : 0);
  excerpt->end = 0;
  if (first < next->line && next->line <= line_count)
    return show(excerpt, (AnnotatedLine){next->function, next->file, .line = first});
  excerpt->next++;
  bool is_whole = function->accuracy == LINES_UNKNOWN;
  excerpt->end =
      min_int64(is_whole ? end_of_body(text, next->line) : next->line + CONTEXT, line_count);
  return show(excerpt, *next);
}

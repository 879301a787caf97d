#include "export/annotation_listing.h"

#include "analysis/source/excerpt.h"
#include "base/display_width.h"
#include "base/escape.h"
#include "base/quantity.h"

enum { TAB_WIDTH = 4, MIN_TEXT_WIDTH = 40 };

typedef struct {
  const Annotation *annotation;
  size_t terminal_width;
  Buffer *out;
  Buffer scratch;
  int figure_width;
  int line_width;
} Listing;

void annotation_file_note(const Annotation *annotation, uint32_t file, Buffer *out) {
  const SourceText *text = source_texts_at(&annotation->texts, file);
  int64_t last = 0;
  for (size_t i = 0; i < BUFFER_COUNT(AnnotatedLine, &annotation->lines); i++) {
    const AnnotatedLine *line = BUFFER_ITEMS(AnnotatedLine, &annotation->lines) + i;
    if (line->file == file) last = max_int64(last, line->line);
  }
  if (!file) {
    buffer_add(out, TEXT("The trace does not say which file these lines are in."));
  } else if (text->rival.size) {
    buffer_add(out, TEXT("No text is shown, because different files match equally well: "));
    buffer_add(out, buffer_text(&text->path));
    buffer_add(out, TEXT(" and "));
    buffer_add(out, buffer_text(&text->rival));
    buffer_add_char(out, '.');
  } else if (text->origin == FROM_NOWHERE) {
    buffer_add(out, TEXT("The text of this file was not found. Give its directory with "
                         "--code-path, or put it in one archive with the recording."));
  } else if (last > source_text_line_count(text)) {
    buffer_printf(out, "This text may be another version: it ends before line %lld.",
                  (long long)last);
  }
}

void annotation_function_note(const AnnotatedFunction *function, Buffer *out) {
  if (function->accuracy == LINES_ESTIMATED) {
    buffer_add(out, TEXT("The figures by line are estimated from the profiler's counts of samples "
                         "for each line in the whole recording."));
  } else if (function->accuracy == LINES_UNKNOWN) {
    buffer_add(out, hottest_line(function)
                        ? TEXT("There are no figures by line, so those of the whole function stand "
                               "at its first line.")
                        : TEXT("The trace has no line information for this function."));
  }
}

// The result is valid until the scratch buffer's next use.
static Text figure(Listing *listing, Amount amount) {
  const Profile *profile = &listing->annotation->top.profile;
  listing->scratch.size = 0;
  if (listing->terminal_width) {
    buffer_add(&listing->scratch,
               text_of(format_amount(amount, profile_metric(profile)->unit).text));
  } else {
    profile_format_amount(profile, amount, &listing->scratch);
  }
  return buffer_text(&listing->scratch);
}

static void add_figure(Listing *listing, Amount amount) {
  Text text = amount == 0 ? TEXT(".") : figure(listing, amount);
  buffer_printf(listing->out, "%*s", listing->figure_width + 1 - (int)display_width(text), "");
  buffer_add(listing->out, text);
  buffer_add_char(listing->out, ' ');
}

static void measure(Listing *listing, const AnnotatedFunction *function) {
  size_t width = strlen("total");
  int64_t last = 0;
  for (size_t i = 0; i < function->line_count; i++) {
    width = max_size(width, display_width(figure(listing, function->lines[i].self)));
    width = max_size(width, display_width(figure(listing, function->lines[i].total)));
    last = max_int64(last, function->lines[i].line);
  }
  listing->figure_width = (int)width;
  listing->line_width = (int)strlen("line");
  for (; last >= 9000; last /= 10) listing->line_width++;
}

static void add_text(Listing *listing, Text text) {
  assert(text.data);
  Buffer *line = &listing->scratch;
  line->size = 0;
  for (const char *tab; (tab = memchr(text.data, '\t', text.size));) {
    size_t start = line->size;
    escape_terminal(line, text_between(text.data, tab));
    size_t column = display_width(text_after(buffer_text(line), start));
    buffer_printf(line, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
    text = text_between(tab + 1, text.data + text.size);
  }
  escape_terminal(line, text);
  size_t margin = 2 * (size_t)listing->figure_width + (size_t)listing->line_width + 8;
  size_t room = max_size(listing->terminal_width, margin + MIN_TEXT_WIDTH) - margin;
  bool is_cut = listing->terminal_width && display_width(buffer_text(line)) > room;
  buffer_add(listing->out, TEXT("  "));
  buffer_add(listing->out, is_cut ? display_start(buffer_text(line), room - 1) : buffer_text(line));
  if (is_cut) buffer_add(listing->out, TEXT("…"));
}

// Writes the note in the scratch buffer, if there is one.
static void add_note(Listing *listing) {
  if (!listing->scratch.size) return;
  Buffer escaped = {0};
  escape_terminal(&escaped, buffer_text(&listing->scratch));
  display_wrap(listing->out, buffer_text(&escaped), 0,
               listing->terminal_width ? listing->terminal_width : SIZE_MAX / 2);
  listing->out->failed |= escaped.failed;
  buffer_free(&escaped);
}

static void add_file_heading(Listing *listing, uint32_t file) {
  const SourceTexts *texts = &listing->annotation->texts;
  const SourceText *text = source_texts_at(texts, file);
  Text recorded = interner_key(&texts->files, file);
  Buffer *out = listing->out;
  escape_terminal(out, file ? recorded : TEXT("(no file)"));
  if (text->origin != FROM_NOWHERE && !text_equal(recorded, buffer_text(&text->path))) {
    buffer_add(out, TEXT(" (text from "));
    escape_terminal(out, buffer_text(&text->path));
    buffer_add_char(out, ')');
  }
  buffer_add_char(out, '\n');
  listing->scratch.size = 0;
  annotation_file_note(listing->annotation, file, &listing->scratch);
  add_note(listing);
  buffer_printf(out, " %*s  %*s  %*s\n", listing->figure_width, "self", listing->figure_width,
                "total", listing->line_width + 1, "line");
}

static void add_function_heading(Listing *listing, const AnnotatedFunction *function) {
  Amount whole = profile_tally(&listing->annotation->top.profile, NEW, 0).total;
  Buffer *out = listing->out;
  escape_terminal(out, function->frame.name);
  buffer_add(out, TEXT(": self "));
  buffer_add(out, figure(listing, function->self));
  buffer_add(out, TEXT(", total "));
  buffer_add(out, figure(listing, function->total));
  if (whole > 0) buffer_printf(out, " (%.1f%%)", (double)(100 * function->total / whole));
  buffer_add_char(out, '\n');
  listing->scratch.size = 0;
  annotation_function_note(function, &listing->scratch);
  add_note(listing);
}

static void add_function(Listing *listing, const AnnotatedFunction *function) {
  const AnnotatedLine *hottest = hottest_line(function);
  Buffer *out = listing->out;
  add_function_heading(listing, function);
  if (!hottest) return;
  measure(listing, function);
  AnnotatedLine last = {0};
  for (Excerpt excerpt = excerpt_of(listing->annotation, function); excerpt_next(&excerpt);) {
    AnnotatedLine line = excerpt.line;
    if (line.line && (!last.line || line.file != last.file)) {
      add_file_heading(listing, line.file);
    } else if (excerpt.text.data && line.line > last.line + 1) {
      buffer_printf(out, "%*s\n", 2 * listing->figure_width + listing->line_width + 6, "...");
    }
    add_figure(listing, line.self);
    add_figure(listing, line.total);
    if (line.line) {
      bool is_hottest = line.line == hottest->line && line.file == hottest->file;
      buffer_printf(out, "%c %*lld", is_hottest ? '>' : ' ', listing->line_width,
                    (long long)line.line);
    } else {
      buffer_printf(out, "  %*s  (no line recorded)", listing->line_width, "");
    }
    if (excerpt.text.size) add_text(listing, excerpt.text);
    buffer_add_char(out, '\n');
    last = line;
  }
}

void annotation_listing(const Annotation *annotation, size_t terminal_width, Buffer *out) {
  Listing listing = {annotation, terminal_width, .out = out};
  for (size_t i = 0; i < annotation_count(annotation); i++) {
    if (i) buffer_add_char(out, '\n');
    add_function(&listing, annotation_at(annotation, i));
  }
  out->failed |= listing.scratch.failed;
  buffer_free(&listing.scratch);
}

#include "analysis/source/source_text.h"

#include <stdlib.h>

#include "analysis/source/code_path.h"
#include "analysis/source/embedded.h"
#include "analysis/source/source_path.h"

// The best file that one place has for a recorded path.
typedef struct {
  size_t length;     // of the matching end, in components; 0 if there is no file
  bool is_complete;  // one path is an end of the other, so no directory contradicts the match
  SourceText found;
} Choice;

typedef struct {
  uint32_t path;  // normalized, in Search.paths
  Choice choices[FROM_NOWHERE];
} Wanted;

typedef struct {
  Buffer wanted;   // Wanted, by file
  Interner names;  // their base names
  Interner paths;  // every path in the trace that has one of those names
  Buffer scratch;
} Search;

// A file at hand.
typedef struct {
  TextOrigin origin;
  Text path;
  size_t root_size;  // how many bytes of `path` are the directory of --code-path
} Candidate;

static void source_text_free(SourceText *text) {
  BUFFERS_FREE(&text->path, &text->rival, &text->text, &text->line_starts);
}

static void replace_text(Buffer *buffer, Text text) {
  buffer->size = 0;
  buffer_add(buffer, text);
}

// The app's own pkg/__init__.py must not stand in for json/__init__.py.
static bool fits_another_path_better(const Search *search, Text path, size_t length) {
  for (uint32_t id = 1; id <= interner_count(&search->paths); id++) {
    if (source_path_match(interner_key(&search->paths, id), path).length > length) return true;
  }
  return false;
}

// Returns how the candidate compares with the choice so far, as strcmp does, and its own rank.
static int rank_candidate(const Search *search, const Wanted *wanted, Candidate candidate,
                          Choice *rank) {
  PathMatch match = source_path_match(interner_key(&search->paths, wanted->path), candidate.path);
  const Choice *best = &wanted->choices[candidate.origin];
  rank->length = match.length;
  rank->is_complete = !match.rest_a || match.rest_b <= candidate.root_size;
  if (!match.length || match.length < best->length ||
      (!rank->is_complete && fits_another_path_better(search, candidate.path, match.length))) {
    return -1;
  }
  return match.length > best->length ? 1 : rank->is_complete - best->is_complete;
}

static bool is_of_use(const Search *search, Candidate candidate) {
  for (size_t i = 0; i < BUFFER_COUNT(Wanted, &search->wanted); i++) {
    const Wanted *wanted = BUFFER_ITEMS(Wanted, &search->wanted) + i;
    if (rank_candidate(search, wanted, candidate, &(Choice){0}) >= 0) return true;
  }
  return false;
}

static bool offer(Search *search, Candidate candidate, Text text, Error *error) {
  Text shown = text_after(candidate.path, candidate.root_size ? candidate.root_size + 1 : 0);
  for (size_t i = 0; i < BUFFER_COUNT(Wanted, &search->wanted); i++) {
    Wanted *wanted = BUFFER_ITEMS(Wanted, &search->wanted) + i;
    Choice *best = &wanted->choices[candidate.origin];
    SourceText *found = &best->found;
    Choice rank;
    int order = rank_candidate(search, wanted, candidate, &rank);
    if (order > 0) {
      best->length = rank.length;
      best->is_complete = rank.is_complete;
      found->rival.size = 0;
      replace_text(&found->path, shown);
      replace_text(&found->text, text);
    } else if (!order && !text_equal(text, buffer_text(&found->text))) {
      replace_text(&found->rival, shown);
    }
    if (found->path.failed || found->rival.failed || found->text.failed) return FAIL_MEMORY(error);
  }
  return true;
}

static bool offer_embedded(void *search, Text path, Text text, Error *error) {
  return offer(search, (Candidate){FROM_TRACE, path, 0}, text, error);
}

static bool offer_code_file(void *context, Text path, size_t root_size, const char *target,
                            Error *error) {
  Search *search = context;
  // source_path_match does not count the leading slash.
  Candidate candidate = {FROM_CODE_PATH, text_after(path, 1), root_size - 1};
  if (is_of_use(search, candidate) && code_file_read(target, &search->scratch, error))
    offer(search, candidate, buffer_text(&search->scratch), error);
  return !error_occurred(error);
}

static bool read_recorded(Choice *choice, const char *directory, Text path, Error *error) {
  Path full = path_format("%s%s%.*s", directory, *directory ? "/" : "",
                          (int)min_size(path.size, PATH_MAX), path.data);
  Path target;
  if (!realpath(full.text, target.text) || !code_file_read(target.text, &choice->found.text, error))
    return false;
  choice->length = 1;
  choice->is_complete = true;
  buffer_add(&choice->found.path, text_of(full.text));
  return buffer_check(&choice->found.path, error);
}

// A URL of a web server names no file on this machine.
static bool is_local(Text file) {
  return !text_find(file, TEXT("://")) || text_starts_with(file, TEXT("file://"));
}

static void find_recorded(Wanted *wanted, Text path, const SourcePlaces *places, Error *error) {
  Choice *choice = &wanted->choices[FROM_RECORDED_PATH];
  if (!read_recorded(choice, "", path, error) && places->trace_directory &&
      !text_starts_with(path, TEXT("/"))) {
    read_recorded(choice, places->trace_directory, path, error);
  }
}

// Complete matches come first, each kind in the order of TextOrigin.
static SourceText take_best(Wanted *wanted) {
  Choice *best = NULL;
  for (Choice *choice = wanted->choices; choice < wanted->choices + FROM_NOWHERE; choice++) {
    if (choice->length && (!best || choice->is_complete > best->is_complete)) best = choice;
  }
  if (!best) return (SourceText){.origin = FROM_NOWHERE};
  SourceText text = best->found;
  best->found = (SourceText){0};
  text.origin = text.rival.size ? FROM_NOWHERE : (TextOrigin)(best - wanted->choices);
  return text;
}

static bool index_lines(SourceText *source, Error *error) {
  Text text = buffer_text(&source->text);
  char ending = memchr(text.data, '\n', text.size) ? '\n' : '\r';
  uint32_t at = text_starts_with(text, BYTE_ORDER_MARK) ? (uint32_t)BYTE_ORDER_MARK.size : 0;
  while (BUFFER_PUSH(&source->line_starts, at) && at < text.size) {
    const char *end = memchr(text.data + at, ending, text.size - at);
    at = (uint32_t)(end ? (size_t)(end + 1 - text.data) : text.size);
  }
  return buffer_check(&source->line_starts, error);
}

static bool list_paths(Search *search, const SourceTexts *texts, const Scope *scope, Error *error) {
  for (uint32_t file = 1; file <= interner_count(&texts->files); file++) {
    Text path = source_path_normalize(interner_key(&texts->files, file), &search->scratch);
    Wanted wanted = {.path = interner_add(&search->paths, path, error)};
    if (!wanted.path || !interner_add(&search->names, source_path_base_name(path), error))
      return false;
    if (!BUFFER_PUSH(&search->wanted, wanted)) return FAIL_MEMORY(error);
  }
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, "SELECT DISTINCT file FROM functions", NO_VALUES, error);
  while (db_step(rows, error)) {
    Text path = source_path_normalize(db_column_text(rows, 0), &search->scratch);
    if (interner_find(&search->names, source_path_base_name(path)))
      interner_add(&search->paths, path, error);
  }
  sqlite3_finalize(rows);
  return buffer_check(&search->scratch, error) && !error_occurred(error);
}

bool source_texts_find(SourceTexts *texts, const Scope *scope, const SourcePlaces *places,
                       Error *error) {
  if (!interner_count(&texts->files)) return true;
  Search search = {0};
  if (list_paths(&search, texts, scope, error) &&
      embedded_visit(scope, &search.names, offer_embedded, &search, error)) {
    code_path_visit(places->code_paths, &search.names, scope->progress, offer_code_file, &search,
                    error);
  }
  for (uint32_t i = 0; i < BUFFER_COUNT(Wanted, &search.wanted); i++) {
    Wanted *wanted = BUFFER_ITEMS(Wanted, &search.wanted) + i;
    if (places->opens_recorded_paths && is_local(interner_key(&texts->files, i + 1)))
      find_recorded(wanted, interner_key(&search.paths, wanted->path), places, error);
    SourceText text = take_best(wanted);
    if (text.origin != FROM_NOWHERE) index_lines(&text, error);
    if (!BUFFER_PUSH(&texts->texts, text)) source_text_free(&text);
    for (int origin = 0; origin < FROM_NOWHERE; origin++)
      source_text_free(&wanted->choices[origin].found);
  }
  interner_free(&search.names);
  interner_free(&search.paths);
  BUFFERS_FREE(&search.wanted, &search.scratch);
  return buffer_check(&texts->texts, error) && !error_occurred(error);
}

const SourceText *source_texts_at(const SourceTexts *texts, uint32_t file) {
  static const SourceText NONE = {.origin = FROM_NOWHERE};
  return file ? BUFFER_ITEMS(SourceText, &texts->texts) + (file - 1) : &NONE;
}

Text source_text_line(const SourceText *text, int64_t line) {
  if (line < 1 || line > source_text_line_count(text)) return NO_TEXT;
  const uint32_t *starts = BUFFER_ITEMS(uint32_t, &text->line_starts);
  Text result = {text->text.data + starts[line - 1], starts[line] - starts[line - 1]};
  if (result.size && result.data[result.size - 1] == '\n') result.size--;
  if (result.size && result.data[result.size - 1] == '\r') result.size--;
  return result;
}

void source_texts_free(SourceTexts *texts) {
  for (size_t i = 0; i < BUFFER_COUNT(SourceText, &texts->texts); i++)
    source_text_free(BUFFER_ITEMS(SourceText, &texts->texts) + i);
  interner_free(&texts->files);
  buffer_free(&texts->texts);
}

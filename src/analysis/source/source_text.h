// Finds the text of the source files that a trace names. docs/source.md has the rules. A zeroed
// SourceTexts is empty, and its owner calls source_texts_free:
//
//     uint32_t file = source_texts_add(&texts, TEXT("/srv/app/job.py"), error);
//     if (file && source_texts_find(&texts, scope, places, error))
//       show(source_text_line(source_texts_at(&texts, file), 7));
#ifndef TRACED_ANALYSIS_SOURCE_SOURCE_TEXT_H
#define TRACED_ANALYSIS_SOURCE_SOURCE_TEXT_H

#include "analysis/scope.h"

// Where text may come from, besides the trace. It borrows its members.
typedef struct {
  const Buffer *code_paths;  // const char *
  // Only for a command on the user's own files. A relative path is tried in the working directory,
  // and then in `trace_directory` unless that is NULL.
  bool opens_recorded_paths;
  const char *trace_directory;
} SourcePlaces;

typedef enum { FROM_TRACE, FROM_CODE_PATH, FROM_RECORDED_PATH, FROM_NOWHERE } TextOrigin;

typedef struct {
  TextOrigin origin;
  Buffer path;   // of the file that was used; for --code-path, from that directory on
  Buffer rival;  // of another that matches as well and differs. If set, neither is used
  Buffer text;
  Buffer line_starts;  // uint32_t, and one for the end
} SourceText;

typedef struct {
  Interner files;  // the paths as recorded
  Buffer texts;    // SourceText, after source_texts_find
} SourceTexts;

// Returns the file's id, or 0 on failure.
static inline uint32_t source_texts_add(SourceTexts *texts, Text file, Error *error) {
  return interner_add(&texts->files, file, error);
}

// Call it once, after adding all files. It is no failure if a file has no text.
bool source_texts_find(SourceTexts *texts, const Scope *scope, const SourcePlaces *places,
                       Error *error);

// File 0 stands for an unknown one, and has no text.
const SourceText *source_texts_at(const SourceTexts *texts, uint32_t file);

static inline int64_t source_text_line_count(const SourceText *text) {
  return max_int64((int64_t)BUFFER_COUNT(uint32_t, &text->line_starts) - 1, 0);
}

// Lines count from 1. Returns the line without its ending, or NO_TEXT if there is none.
Text source_text_line(const SourceText *text, int64_t line);

void source_texts_free(SourceTexts *texts);

#endif

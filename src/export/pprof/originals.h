// Reads what the pprof files among the selected sources said about themselves, from the metadata
// that src/formats/pprof stored. The owner calls originals_free, even if originals_open failed.
//
//     OriginalValues comments = originals_values(&originals, "comment");
//     while (originals_next(&comments)) use(comments.text);
#ifndef TRACED_EXPORT_PPROF_ORIGINALS_H
#define TRACED_EXPORT_PPROF_ORIGINALS_H

#include "analysis/scope.h"

typedef struct {
  Scope scope;
  Error *error;         // borrowed
  size_t source_count;  // of any format
  bool are_all_pprof;
} Originals;

// The values of one key, in the order of the sources. Read them to the end, which frees them.
typedef struct {
  const Originals *originals;
  sqlite3_stmt *rows;
  int64_t integer;  // the current value, as a number
  Text text;        // and as text, valid until the next
} OriginalValues;

bool originals_open(Originals *originals, const AnalysisRequest *analysis, Error *error);

OriginalValues originals_values(const Originals *originals, const char *key);

// Returns false at the end, and on failure.
bool originals_next(OriginalValues *values);

// Returns how many values the sources have for the key.
size_t originals_count(const Originals *originals, const char *key);

// Returns the current value if it is a JSON object, else NO_TEXT. It is copied to `storage`.
Text originals_object(const OriginalValues *values, Buffer *storage);

void originals_free(Originals *originals);

#endif

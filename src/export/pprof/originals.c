#include "export/pprof/originals.h"

#include "input/json/small_json.h"

bool originals_open(Originals *originals, const AnalysisRequest *analysis, Error *error) {
  *originals = (Originals){.error = error};
  if (!scope_open(&originals->scope, analysis, analysis->trace, NO_TEXT, error)) return false;
  size_t pprof_count = 0;
  sqlite3_stmt *rows =
      db_prepare(analysis->trace->db, "SELECT id, format = 'pprof' FROM sources", NO_VALUES, error);
  while (db_step(rows, error)) {
    if (!scope_includes(&originals->scope.sources, sqlite3_column_int64(rows, 0))) continue;
    originals->source_count++;
    pprof_count += (size_t)sqlite3_column_int(rows, 1);
  }
  sqlite3_finalize(rows);
  originals->are_all_pprof = pprof_count && pprof_count == originals->source_count;
  return !error_occurred(error);
}

OriginalValues originals_values(const Originals *originals, const char *key) {
  static const char SQL[] = "SELECT source_id, value FROM metadata WHERE key = ? AND source_id IN"
                            " (SELECT id FROM sources WHERE format = 'pprof') ORDER BY rowid";
  return (OriginalValues){
      originals, .rows = db_prepare(originals->scope.trace->db, SQL, VALUES(string_value(key)),
                                    originals->error)};
}

bool originals_next(OriginalValues *values) {
  const Originals *originals = values->originals;
  while (db_step(values->rows, originals->error)) {
    if (!scope_includes(&originals->scope.sources, sqlite3_column_int64(values->rows, 0))) continue;
    values->integer = sqlite3_column_int64(values->rows, 1);
    values->text = db_column_text(values->rows, 1);
    return true;
  }
  sqlite3_finalize(values->rows);
  values->rows = NULL;
  return false;
}

size_t originals_count(const Originals *originals, const char *key) {
  size_t count = 0;
  for (OriginalValues values = originals_values(originals, key); originals_next(&values);) count++;
  return count;
}

Text originals_object(const OriginalValues *values, Buffer *storage) {
  storage->size = 0;
  buffer_add(storage, values->text);
  buffer_pad(storage);
  return buffer_check(storage, values->originals->error) ? small_json_parse(buffer_text(storage))
                                                         : NO_TEXT;
}

void originals_free(Originals *originals) { scope_free(&originals->scope); }

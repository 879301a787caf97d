#include "analysis/source/embedded.h"

#include "analysis/source/source_path.h"
#include "input/json/scan.h"

typedef struct {
  const Interner *names;
  EmbeddedVisitor visit;
  void *context;
  Buffer json;
  Buffer unescaped;
  Buffer path;
} Listing;

// Leaves the normalized path in `listing->path`.
static bool is_wanted(Listing *listing, Text path) {
  path = source_path_normalize(path, &listing->path);
  return interner_find(listing->names, source_path_base_name(path));
}

// `file_info` is {"files": {PATH: [TEXT, LINE_COUNT]}}.
static void visit_file_info(Listing *listing, Text file_info, Error *error) {
  listing->json.size = 0;
  buffer_add(&listing->json, file_info);
  if (!buffer_pad(&listing->json) || !json_skip_accepted(listing->json.data)) return;
  JsonItems file = json_items(json_member(buffer_text(&listing->json), TEXT("files")));
  while (!error_occurred(error) && json_next_item(&file)) {
    JsonItems first = json_items(file.value);
    if (json_is_string(file.key) && is_wanted(listing, json_text(file.key, &listing->unescaped)) &&
        json_next_item(&first) && json_is_string(first.value)) {
      listing->visit(listing->context, buffer_text(&listing->path),
                     json_text(first.value, &listing->unescaped), error);
    }
  }
}

bool embedded_visit(const Scope *scope, const Interner *names, EmbeddedVisitor visit, void *context,
                    Error *error) {
  enum { SOURCE, PATH, CONTENT };
  static const char FILES[] =
      "SELECT source_id, path, text FROM _source_files WHERE path IS NOT NULL UNION ALL"
      " SELECT source_id, NULL, value FROM metadata WHERE key = 'file_info'";
  Listing listing = {names, visit, .context = context};
  sqlite3_stmt *rows = db_prepare(scope->trace->db, FILES, NO_VALUES, error);
  while (!error_occurred(error) && db_step(rows, error)) {
    int64_t source = sqlite3_column_int64(rows, SOURCE);
    if (source && !scope_includes(&scope->sources, source)) continue;
    Text path = db_column_text(rows, PATH);
    if (!path.data) {
      visit_file_info(&listing, db_column_text(rows, CONTENT), error);
    } else if (is_wanted(&listing, path)) {
      visit(context, buffer_text(&listing.path), db_column_text(rows, CONTENT), error);
    }
    progress_update(scope->progress, 0, error);
  }
  sqlite3_finalize(rows);
  bool ok = buffer_check(&listing.json, error) && buffer_check(&listing.unescaped, error) &&
            buffer_check(&listing.path, error) && !error_occurred(error);
  BUFFERS_FREE(&listing.json, &listing.unescaped, &listing.path);
  return ok;
}

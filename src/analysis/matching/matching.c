#include "analysis/matching/matching.h"

#include <stdlib.h>

#include "analysis/matching/paths.h"
#include "analysis/matching/rules.h"
#include "store/tracefile/column_codec.h"

struct Matching {
  Grouping by;
  Symbols symbols;
  Buffer name_uses;      // uint32_t, by name: how many symbols have it. Only for GROUP_BY_NAME
  Buffer symbol_ids[2];  // SymbolId, by function id from 1
};

static bool load_functions(Matching *matching, int side, const Trace *trace, Progress *progress,
                           Error *error) {
  Buffer *ids = &matching->symbol_ids[side];
  sqlite3_stmt *rows =
      db_prepare(trace->db, "SELECT " FUNCTION_COLUMNS("fn") " FROM functions fn ORDER BY id",
                 NO_VALUES, error);
  while (db_step(rows, error) && progress_update(progress, 0, error)) {
    if ((uint64_t)sqlite3_column_int64(rows, FRAME_COLUMN_COUNT) !=
        BUFFER_COUNT(SymbolId, ids) + 1) {
      (void)FAIL_DAMAGED(error, "a function is missing");
      break;
    }
    SymbolId id = symbols_add(&matching->symbols, frame_in_row(rows, 0), side, error);
    if (!id || !BUFFER_PUSH(ids, id)) break;
  }
  sqlite3_finalize(rows);
  return buffer_check(ids, error) && !error_occurred(error);
}

// A line may be in a file that no function is in.
static bool load_line_files(Matching *matching, int side, const Trace *trace, Error *error) {
  sqlite3_stmt *rows =
      db_prepare(trace->db, "SELECT file FROM frames WHERE line IS NOT NULL", NO_VALUES, error);
  while (!error_occurred(error) && db_step(rows, error)) {
    file_set_add(&matching->symbols.files, db_column_text(rows, 0), side, error);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool count_name_uses(Matching *matching, Error *error) {
  const Symbols *symbols = &matching->symbols;
  size_t count = (size_t)interner_count(&symbols->names) + 1;
  if (!buffer_zero_extend(&matching->name_uses, count * sizeof(uint32_t)))
    return FAIL_MEMORY(error);
  for (SymbolId id = 1; id <= symbols_count(symbols); id++) {
    BUFFER_ITEMS(uint32_t, &matching->name_uses)[symbol_of(symbols, id)->key.name]++;
  }
  return true;
}

Matching *matching_create(const AnalysisRequest *analysis, Grouping by, Error *error) {
  Matching *matching = allocate(sizeof *matching, error);
  if (!matching) return NULL;
  matching->by = by;
  Symbols *symbols = &matching->symbols;
  const Trace *const traces[] = {[NEW] = analysis->trace, [BASE] = analysis->base};
  bool ok = true;
  for (int side = NEW; ok && side <= BASE; side++) {
    ok = load_functions(matching, side, traces[side], analysis->progress, error) &&
         load_line_files(matching, side, traces[side], error);
  }
  interner_free(&symbols->keys);
  if (ok && match_files(&symbols->files, error) && match_modules(&symbols->modules, error) &&
      match_symbols(symbols, by, analysis->progress, error) &&
      (by != GROUP_BY_NAME || count_name_uses(matching, error))) {
    interner_seal(&symbols->names);
    return matching;
  }
  matching_destroy(matching);
  return NULL;
}

// Returns NULL if a damaged trace names a function that it lacks.
static const Symbol *symbol_for(const Matching *matching, int side, int64_t function) {
  const Buffer *ids = &matching->symbol_ids[side];
  return function > 0 && (uint64_t)function <= BUFFER_COUNT(SymbolId, ids)
             ? symbol_of(&matching->symbols, BUFFER_ITEMS(SymbolId, ids)[function - 1])
             : NULL;
}

static const Symbol *partner_of(const Matching *matching, const Symbol *symbol) {
  return symbol->partner ? symbol_of(&matching->symbols, symbol->partner) : symbol;
}

// Of a pair, the one that knows more about itself is shown, and otherwise that of the trace.
static int rank(const Symbol *symbol) {
  return 4 * (symbol->key.file != 0) + 2 * (symbol->key.module != 0) + (symbol->sides == ON_NEW);
}

// A name that other functions have too cannot be exchanged for another without moving cost between
// rows that match exactly.
static bool shares_row(const Matching *matching, const Symbol *symbol) {
  return matching->by == GROUP_BY_NAME &&
         BUFFER_ITEMS(uint32_t, &matching->name_uses)[symbol->key.name] > 1;
}

static Text shown_name(const FileSet *set, FileId id) {
  return interner_key(&set->names, file_shown(set, id));
}

// Lines keep their distance from the start of a function that has moved.
static int64_t move_line(int64_t line, const SymbolKey *from, const SymbolKey *to) {
  return from->line && to->line && line >= from->line ? saturating_add(line - from->line, to->line)
                                                      : line;
}

Frame matching_frame(const Matching *matching, int side, int64_t function, Frame frame) {
  const Symbols *symbols = &matching->symbols;
  const Symbol *own = symbol_for(matching, side, function);
  if (!own) return frame;
  const Symbol *partner = partner_of(matching, own);
  const Symbol *shown = rank(partner) > rank(own) ? partner : own;
  SymbolKey key = shown->key;
  if (shares_row(matching, own) || shares_row(matching, partner)) key.name = own->key.name;
  if (own->pool) key = (SymbolKey){own->pool, .file = key.file, .module = key.module};
  // A function that went to another module is a change in both modules.
  if (matching->by == GROUP_BY_MODULE) key.module = (own->key.module ? own : partner)->key.module;

  frame.name = interner_key(&symbols->names, key.name);
  frame.file = shown_name(&symbols->files, key.file);
  frame.module = shown_name(&symbols->modules, key.module);
  frame.start_line = symbol_has_location_in_name(shown) ? 0 : key.line;
  frame.start_column = key.column;
  if (frame.line_file.size) {
    FileId file = interner_find(&symbols->files.names, frame.line_file);
    if (file) frame.line_file = shown_name(&symbols->files, file);
  } else if (symbol_has_location_in_name(own) == symbol_has_location_in_name(shown)) {
    frame.line = move_line(frame.line, &own->key, &key);
  }
  return frame;
}

Frame matching_counterpart(const Matching *matching, int side, int64_t function) {
  const Symbols *symbols = &matching->symbols;
  const Symbol *own = symbol_for(matching, side, function);
  if (!own) return (Frame){0};
  SymbolKey key = own->partner
                      ? partner_of(matching, own)->key
                      : (SymbolKey){.file = file_partner(&symbols->files, own->key.file),
                                    .module = file_partner(&symbols->modules, own->key.module)};
  return (Frame){.name = interner_key(&symbols->names, own->pool ? own->pool : key.name),
                 .file = interner_key(&symbols->files.names, key.file),
                 .module = interner_key(&symbols->modules.names, key.module)};
}

bool matching_has_identity(const Matching *matching, int side, int64_t function, Frame frame,
                           const IdentityFilter *identity) {
  const Symbols *symbols = &matching->symbols;
  const Symbol *own = symbol_for(matching, side, function);
  if (!own) return false;
  Frame shown = matching_frame(matching, side, function, frame);
  // In a pool, the partner is any of several functions.
  SymbolKey key = own->pool ? own->key : partner_of(matching, own)->key;
  if (own->pool || !own->partner) {
    FileId file = file_partner(&symbols->files, key.file);
    FileId module = file_partner(&symbols->modules, key.module);
    if (file) key.file = file;
    if (module) key.module = module;
  }
  Frame other = {.name = interner_key(&symbols->names, key.name),
                 .file = interner_key(&symbols->files.names, key.file),
                 .module = interner_key(&symbols->modules.names, key.module),
                 .start_line = key.line,
                 .start_column = key.column,
                 .line_file = frame.line_file};
  return identity_matches_frame(identity, &shown) || identity_matches_frame(identity, &other);
}

void matching_destroy(Matching *matching) {
  if (!matching) return;
  symbols_free(&matching->symbols);
  BUFFERS_FREE(&matching->name_uses, &matching->symbol_ids[NEW], &matching->symbol_ids[BASE]);
  free(matching);
}

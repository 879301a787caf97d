#include "import/source_members.h"

#include <strings.h>

#include "analysis/source/source_path.h"
#include "base/limits.h"
#include "formats/formats.h"
#include "store/tracefile/trace.h"

static bool has_source_extension(const char *name) {
  static const char *const EXTENSIONS[] = {
      "asm", "bash", "c",   "c++",    "cc",      "cjs",      "clj",  "coffee", "cpp",    "cs",
      "cu",  "cuh",  "cxx", "d",      "dart",    "erb",      "erl",  "ex",     "exs",    "f",
      "f90", "f95",  "go",  "groovy", "h",       "h++",      "haml", "hh",     "hpp",    "hs",
      "hxx", "inc",  "inl", "ipp",    "java",    "jbuilder", "jl",   "js",     "jsx",    "kt",
      "kts", "lua",  "m",   "mjs",    "ml",      "mm",       "mts",  "nim",    "php",    "pl",
      "pm",  "pxd",  "pxi", "py",     "pyi",     "pyw",      "pyx",  "qmd",    "r",      "rake",
      "rb",  "rmd",  "rs",  "ru",     "s",       "scala",    "sh",   "slim",   "svelte", "swift",
      "tcc", "ts",   "tsx", "vue",    "gemspec", "zig"};
  name = path_base_name(name);
  const char *dot = strrchr(name, '.');
  for (size_t i = 0; dot && i < COUNT_OF(EXTENSIONS); i++)
    if (!strcasecmp(dot + 1, EXTENSIONS[i])) return true;
  return false;
}

static bool is_build_file(const char *name) {
  static const char *const NAMES[] = {"Makefile", "CMakeLists.txt", "Rakefile",   "Gemfile",
                                      "go.mod",   "go.sum",         "Cargo.toml", "package.json"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (!strcmp(path_base_name(name), NAMES[i])) return true;
  return false;
}

static bool starts_with_json_member(Text head) {
  size_t at = 0;
  while (at < head.size && head.data[at] && strchr("[{ \t\r\n", head.data[at])) at++;
  return at < head.size && head.data[at] == '"' && memchr(head.data, '{', at);
}

// Such a file goes to format detection, which reads it or says why not.
static bool is_data(Text bytes) {
  // Binary formats have a zero byte early on.
  return starts_with_json_member(bytes) || memchr(bytes.data, 0, min_size(bytes.size, 64));
}

bool has_source_name(const char *name) { return is_build_file(name) || has_source_extension(name); }

// A profile may be named after its program, as in callgrind.out.app.py or run.c.
bool is_source_member(const char *name, Window *input, Error *error) {
  bool is_script = text_starts_with(window_text(input), TEXT("#!"));
  if (!is_script && !(name && has_source_name(name))) return false;
  Head head;
  if (!head_fill(&head, input, error)) return false;
  if (!head.bytes.size) return true;
  return !format_is_unlike_code(&head) && ((name && is_build_file(name)) || !is_data(head.bytes));
}

typedef struct {
  Interner names;  // the base names of its files
  int64_t source;  // its only one, or 0
  bool has_table;
} TraceFacts;

static bool read_facts(const char *trace_path, TraceFacts *facts, Error *error) {
  static const char FILES[] = "SELECT file FROM functions UNION SELECT file FROM frames";
  Trace *trace = trace_open(trace_path, error);
  if (!trace) return false;
  Buffer path = {0};
  sqlite3_stmt *rows = db_prepare(trace->db, FILES, NO_VALUES, error);
  while (db_step(rows, error)) {
    Text name = source_path_base_name(source_path_normalize(db_column_text(rows, 0), &path));
    if (name.size) interner_add(&facts->names, name, error);
  }
  sqlite3_finalize(rows);
  facts->has_table = trace_has_table(trace, TABLE__source_files);
  bool ok = buffer_check(&path, error) && !error_occurred(error) &&
            db_get_integer(trace->db, "SELECT iif(count(*) = 1, max(id), 0) FROM sources",
                           &facts->source, error);
  buffer_free(&path);
  trace_close(trace);
  return ok;
}

static bool store_member(sqlite3 *db, FileIndex *members, size_t file, const TraceFacts *facts,
                         Error *error) {
  Path name = file_index_name(members, file);
  if (!interner_find(&facts->names, text_of(path_base_name(name.text)))) return true;
  FileView view = file_index_view(members, file, error);
  if (view.size && view.size <= max_string_size()) {
    db_run(
        db, "INSERT INTO _source_files (source_id, path, text) VALUES (?, ?, ?)",
        VALUES(id_value(facts->source), string_value(name.text), blob_value(file_view_text(view))),
        error);
  }
  file_view_close(&view);
  return !error_occurred(error);
}

bool source_members_store(FileIndex *members, const char *trace_path, Error *error) {
  // No journal is needed: after a failure the file is discarded.
  static const char BEGIN[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN";
  if (!file_index_count(members)) return true;
  TraceFacts facts = {0};
  sqlite3 *db = read_facts(trace_path, &facts, error)
                    ? db_open(trace_path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, error)
                    : NULL;
  bool ok = db && db_exec(db, BEGIN, error) &&
            (facts.has_table || schema_create_table(db, TABLE__source_files, error));
  for (size_t file = 0; ok && file < file_index_count(members); file++)
    ok = store_member(db, members, file, &facts, error);
  ok = ok && db_exec(db, "COMMIT", error);
  sqlite3_close(db);
  interner_free(&facts.names);
  return ok;
}

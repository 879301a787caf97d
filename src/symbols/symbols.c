#include "symbols/symbols.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/interner.h"
#include "symbols/search.h"
#include "symbols/settings.h"
#include "symbols/stamp.h"
#include "symbols/text_tables.h"

typedef Module *(*Finder)(Symbols *symbols, const char *path, const BuildId *build_id,
                          Error *error);
typedef bool (*TableReader)(Text text, SymbolTable *table, Error *error);

struct Symbols {
  SymbolRequest request;
  Debuginfod server;
  uint64_t stamp;          // 0 until the first search, which fills in the next three
  FileIndex *directories;  // --symbols
  Buffer indexes;          // FileIndex *
  SearchPlaces places;
  Interner questions;
  Buffer answers;  // Module *, for each of `questions`
};

Symbols *symbols_create(SymbolRequest request, Error *error) {
  Symbols *symbols = allocate(sizeof *symbols, error);
  if (!symbols) return NULL;
  symbols->request = request;
  symbols->server =
      (Debuginfod){.scratch_directory = request.scratch_directory, .progress = request.progress};
  return symbols;
}

static bool add_index(Symbols *symbols, FileIndex *index, Error *error) {
  return index && (buffer_append(&symbols->indexes, (const void *)&index, sizeof(FileIndex *)) ||
                   FAIL_MEMORY(error));
}

static bool list_places(Symbols *symbols, Error *error) {
  if (symbols->stamp) return !error_occurred(error);
  const SymbolRequest *request = &symbols->request;
  bool is_trusted = symbol_settings.is_command && !request->is_upload;
  symbols->stamp = symbols_current_stamp(is_trusted);
  symbols->directories = file_index_create(request->scratch_directory, error);
  bool ok = symbols->directories;
  for (Bundle *bundle = request->bundle; ok && bundle; bundle = bundle_outer(bundle))
    ok = add_index(symbols, bundle_files(bundle, request->progress, error), error);
  for (size_t i = 0; ok && i < symbol_settings.directory_count; i++)
    ok = file_index_add_directory(symbols->directories, symbol_settings.directories[i], error);
  ok = ok && add_index(symbols, symbols->directories, error);
  symbols->places = (SearchPlaces){BUFFER_ITEMS(FileIndex *, &symbols->indexes),
                                   BUFFER_COUNT(FileIndex *, &symbols->indexes), is_trusted,
                                   &symbols->server, request->warnings};
  return ok;
}

// Calls `find`, unless it was asked for the same before. `kind` tells the finders apart.
static Module *find_once(Symbols *symbols, char kind, Finder find, Text path, Text build_id,
                         Error *error) {
  BuildId id = build_id_of_text(build_id);
  // No file can be checked against an id that is not a GNU build id.
  if (!symbols || (build_id.size && !id.text[0]) || path.size >= PATH_MAX) return NULL;
  if (!id.text[strspn(id.text, "0")]) id = (BuildId){0};
  Path name = path_format("%.*s", (int)path.size, path.size ? path.data : "");
  Path question = path_format("%c%s %s", kind, id.text, name.text);
  uint32_t number = interner_add(&symbols->questions, text_of(question.text), error);
  bool is_new = number > BUFFER_COUNT(Module *, &symbols->answers);
  buffer_zero_extend(&symbols->answers, number * sizeof(Module *));
  if (!number || !buffer_check(&symbols->answers, error)) return NULL;
  Module **answer = &BUFFER_ITEMS(Module *, &symbols->answers)[number - 1];
  if (is_new && list_places(symbols, error)) *answer = find(symbols, name.text, &id, error);
  return error_occurred(error) ? NULL : *answer;
}

static Module *find_binary(Symbols *symbols, const char *path, const BuildId *build_id,
                           Error *error) {
  bool had_failed = symbols->server.has_failed;
  ModuleFiles files = search_module(&symbols->places, path, *build_id, error);
  if (symbols->server.has_failed && !had_failed)
    warnings_add(symbols->request.warnings, WARNING_DEBUGINFOD_FAILED, 0);
  return files.binary || files.debug ? module_from_files(files, error) : NULL;
}

static Module *find_given_binary(Symbols *symbols, const char *path, const BuildId *build_id,
                                 Error *error) {
  bool is_trusted = symbols->places.is_trusted;
  symbols->places.is_trusted = false;
  Module *module = find_binary(symbols, path, build_id, error);
  symbols->places.is_trusted = is_trusted;
  return module;
}

// The kernel adds this to the path of a file that was replaced while it was mapped.
static Text without_deleted(Text path) {
  Text deleted = TEXT(" (deleted)");
  if (path.size > deleted.size && text_equal(text_after(path, path.size - deleted.size), deleted))
    path.size -= deleted.size;
  return path;
}

Module *symbols_module(Symbols *symbols, Text path, Text build_id, Error *error) {
  return find_once(symbols, 'm', find_binary, without_deleted(path), build_id, error);
}

Module *symbols_given_module(Symbols *symbols, Text path, Error *error) {
  return find_once(symbols, 'g', find_given_binary, without_deleted(path), NO_TEXT, error);
}

// Returns NULL if the text has no symbols.
static Module *read_table(TableReader read, Text text, Error *error) {
  SymbolTable table = {0};
  if (read(text, &table, error) && table.ranges.items.size) return module_from_table(table, error);
  symbol_table_free(&table);
  return NULL;
}

// Takes over `view`.
static Module *read_table_in(TableReader read, FileView view, Error *error) {
  Module *module = read_table(read, file_view_text(view), error);
  file_view_close(&view);
  return module;
}

// Returns NULL, and warns, if several kallsyms files differ and none is known to be the right one.
static Module *find_kallsyms(Symbols *symbols, FileIndex *index, const BuildId *build_id,
                             Error *error) {
  FileView chosen = {0};
  bool has_rival = false;
  for (size_t i = 0, count = file_index_count(index); i < count; i++) {
    Path name = file_index_name(index, i);
    if (!is_kallsyms_name(text_of(path_base_name(name.text)))) continue;
    BuildId stated = build_id_in_cache_path(name.text);
    bool is_right = build_id_matches(build_id, &stated);
    if (!is_right && stated.text[0] && build_id->text[0]) continue;
    FileView view = file_index_view(index, i, error);
    if (is_right) {
      file_view_close(&chosen);
      return read_table_in(kallsyms_read, view, error);
    }
    bool is_table = is_kallsyms(text_of(path_base_name(name.text)), file_view_text(view));
    if (is_table && !chosen.size) {
      chosen = view;
      continue;
    }
    has_rival |= is_table && !text_equal(file_view_text(view), file_view_text(chosen));
    file_view_close(&view);
  }
  if (has_rival) {
    warnings_add(symbols->places.warnings, WARNING_AMBIGUOUS_BINARY, 0);
    file_view_close(&chosen);
  }
  return read_table_in(kallsyms_read, chosen, error);
}

static BuildId running_kernel_build_id(void) {
  Buffer notes = {0};
  file_load("/sys/kernel/notes", &notes, &(Error){0});
  BuildId id = build_id_in_notes(buffer_text(&notes));
  buffer_free(&notes);
  return id;
}

static Module *find_running_kernel(const BuildId *build_id, Error *error) {
  BuildId running = running_kernel_build_id();
  Buffer text = {0};
  bool ok = build_id_matches(build_id, &running) && file_load("/proc/kallsyms", &text, &(Error){0});
  Module *module = ok ? read_table(kallsyms_read, buffer_text(&text), error) : NULL;
  buffer_check(&text, error);
  buffer_free(&text);
  return module;
}

static Module *find_kernel(Symbols *symbols, const char *path, const BuildId *build_id,
                           Error *error) {
  Module *module = NULL;
  for (size_t i = 0; !module && i < symbols->places.index_count; i++)
    module = find_kallsyms(symbols, symbols->places.indexes[i], build_id, error);
  if (!module && symbols->places.is_trusted) {
    Path cached = perf_cache_path(build_id, "kallsyms");
    module = find_running_kernel(build_id, error);
    if (!module)
      module = read_table_in(kallsyms_read, file_view_of_path(cached.text, error), error);
  }
  return module ? module : find_binary(symbols, path, build_id, error);
}

Module *symbols_kernel(Symbols *symbols, Text build_id, Error *error) {
  return find_once(symbols, 'k', find_kernel, TEXT("vmlinux"), build_id, error);
}

Module *symbols_running_kernel(Symbols *symbols, const char *hostname, const char *release,
                               Error *error) {
  struct utsname machine;
  if (uname(&machine) != 0 || strcmp(hostname, machine.nodename) != 0 ||
      strcmp(release, machine.release) != 0)
    return NULL;
  BuildId running = running_kernel_build_id();
  return symbols_kernel(symbols, text_of(running.text), error);
}

static Module *find_jit_map(Symbols *symbols, const char *path, const BuildId *build_id,
                            Error *error) {
  (void)build_id;
  Module *module = NULL;
  for (size_t i = 0; !module && i < symbols->places.index_count; i++) {
    FileIndex *index = symbols->places.indexes[i];
    Buffer files = {0};
    file_index_find_name(index, text_of(path_base_name(path)), &files);
    if (buffer_check(&files, error) && files.size) {
      FileView view = file_index_view(index, *BUFFER_ITEMS(size_t, &files), error);
      module = read_table_in(jit_map_read, view, error);
    }
    buffer_free(&files);
  }
  // Anyone can write to /tmp, so another user's file is not believed.
  struct stat status;
  if (!module && symbols->places.is_trusted && lstat(path, &status) == 0 &&
      (status.st_uid == geteuid() || status.st_uid == 0 || geteuid() == 0))
    module = read_table_in(jit_map_read, file_view_of_path(path, error), error);
  return module;
}

Module *symbols_jit_map(Symbols *symbols, int64_t pid, Error *error) {
  Path path = path_format("/tmp/perf-%lld.map", (long long)pid);
  return find_once(symbols, 'j', find_jit_map, text_of(path.text), NO_TEXT, error);
}

uint64_t symbols_stamp(const Symbols *symbols) {
  return symbols->server.has_failed ? STAMP_INCOMPLETE : symbols->stamp;
}

void symbols_destroy(Symbols *symbols) {
  if (!symbols) return;
  for (size_t i = 0; i < BUFFER_COUNT(Module *, &symbols->answers); i++)
    module_destroy(BUFFER_ITEMS(Module *, &symbols->answers)[i]);
  file_index_destroy(symbols->directories);
  interner_free(&symbols->questions);
  debuginfod_close(&symbols->server);
  BUFFERS_FREE(&symbols->indexes, &symbols->answers);
  free(symbols);
}

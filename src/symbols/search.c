#include "symbols/search.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "symbols/debug_info.h"
#include "symbols/settings.h"

typedef struct {
  const SearchPlaces *places;
  const char *path;
  BuildId build_id;  // as recorded, or else that of the first file that is taken
  bool is_for_supplement;
  ModuleFiles found;
  bool saw_other_build;
  bool saw_rivals;  // several builds had the name, and nothing told which was recorded
  Error *error;
} Search;

static bool has_any(const Search *search) { return search->found.binary || search->found.debug; }

static const ElfFile *file_with_dwarf(const ModuleFiles *files) {
  if (files->debug && files->debug->has_dwarf) return files->debug;
  return files->binary && files->binary->has_dwarf ? files->binary : NULL;
}

static bool is_over(const Search *search) {
  if (error_occurred(search->error)) return true;
  return search->is_for_supplement ? has_any(search)
                                   : search->found.binary && file_with_dwarf(&search->found);
}

static bool is_same_build(const Search *search, const ElfFile *file) {
  const ModuleFiles *found = &search->found;
  if (search->build_id.text[0]) return build_id_matches(&search->build_id, &file->build_id);
  if (found->binary) return elf_file_is_debug_of(file, found->binary);
  return !found->debug || elf_file_is_debug_of(found->debug, file);
}

static int detail_of(const ElfFile *file) {
  return file ? 2 * file->has_dwarf + file->has_symtab : -1;
}

// Takes over `view`, and keeps it if it adds to what was found.
static void consider(Search *search, FileView view) {
  ElfFile *file = elf_file_open(view, search->error);
  ModuleFiles *found = &search->found;
  if (!file || !(file->is_linked || search->is_for_supplement)) {
    elf_file_close(file);
    return;
  }
  if (!is_same_build(search, file)) {
    search->saw_other_build = true;
    elf_file_close(file);
    return;
  }
  search->build_id = file->build_id;
  if (file->has_code && !found->binary && !search->is_for_supplement) {
    found->binary = file;
  } else if (detail_of(file) > detail_of(found->debug) &&
             detail_of(file) > detail_of(found->binary)) {
    elf_file_close(found->debug);
    found->debug = file;
  } else {
    elf_file_close(file);
  }
}

static void consider_path(Search *search, Path path) {
  if (!is_over(search)) consider(search, file_view_of_path(path.text, search->error));
}

// Frees `files`.
static void consider_files(Search *search, FileIndex *index, Buffer *files) {
  buffer_check(files, search->error);
  for (size_t i = 0; i < BUFFER_COUNT(size_t, files) && !is_over(search); i++)
    consider(search, file_index_view(index, BUFFER_ITEMS(size_t, files)[i], search->error));
  buffer_free(files);
}

// How many whole components two paths have in common at their ends.
static size_t shared_components(Text a, Text b) {
  size_t count = 0;
  while (a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1]) {
    count += a.data[--a.size] == '/';
    b.size--;
  }
  return count + ((!a.size || a.data[a.size - 1] == '/') && (!b.size || b.data[b.size - 1] == '/'));
}

// Without a build id, only its path tells which file was recorded. This takes the file whose path
// ends most like that, unless another build does equally well.
static void choose_by_path(Search *search, FileIndex *index, const Buffer *files) {
  size_t best_score = 0;
  size_t best = 0;
  ElfFile *best_file = NULL;
  bool has_rival = false;
  for (size_t i = 0; i < BUFFER_COUNT(size_t, files); i++) {
    size_t number = BUFFER_ITEMS(size_t, files)[i];
    Path name = file_index_name(index, number);
    size_t score = shared_components(text_of(name.text), text_of(search->path));
    if (score < best_score) continue;
    ElfFile *file = elf_file_open(file_index_view(index, number, search->error), search->error);
    if (file && file->is_linked && (!best_file || score > best_score)) {
      elf_file_close(best_file);
      best_file = file;
      best = number;
      best_score = score;
      has_rival = false;
      continue;
    }
    if (file && file->is_linked) {
      has_rival |= !text_equal(file_view_text(file->view), file_view_text(best_file->view)) &&
                   !elf_file_is_debug_of(file, best_file);
    }
    elf_file_close(file);
  }
  search->saw_rivals |= has_rival;
  if (best_file && !has_rival) consider(search, file_index_view(index, best, search->error));
  elf_file_close(best_file);
}

static void search_name(Search *search, FileIndex *index, const char *name) {
  if (is_over(search)) return;
  Buffer files = {0};
  file_index_find_name(index, text_of(name), &files);
  if (!search->build_id.text[0] && !has_any(search)) {
    choose_by_path(search, index, &files);
    if (!has_any(search)) files.size = 0;
  }
  consider_files(search, index, &files);
}

// The base name of the debug file that the binary asks for, or else the usual one.
static Path debug_name(const Search *search) {
  GElf_Word crc;
  const ElfFile *binary = search->found.binary;
  const char *link = binary ? dwelf_elf_gnu_debuglink(binary->elf, &crc) : NULL;
  return link ? path_format("%s", path_base_name(link))
              : path_format("%s.debug", path_base_name(search->path));
}

// Names are tried first, since they usually spare reading the build id of every file.
static void search_index(Search *search, FileIndex *index) {
  search_name(search, index, path_base_name(search->path));
  search_name(search, index, debug_name(search).text);
  if (!search->build_id.text[0]) return;
  search_name(search, index, path_format("%s.debug", search->build_id.text + 2).text);
  if (is_over(search)) return;
  Buffer files = {0};
  file_index_find_build_id(index, &search->build_id, &files, search->error);
  consider_files(search, index, &files);
}

static void search_indexes(Search *search) {
  for (size_t i = 0; i < search->places->index_count; i++)
    search_index(search, search->places->indexes[i]);
}

Path perf_cache_path(const BuildId *build_id, const char *name) {
  const char *home = getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  if (!home || !build_id->text[0]) return (Path){0};
  return path_format("%s/.debug/.build-id/%.2s/%s/%s", home, build_id->text, build_id->text + 2,
                     name);
}

// Looks where gdb and perf would.
static void search_machine(Search *search) {
  const char *path = search->path;
  const BuildId *id = &search->build_id;
  if (path[0] != '[') consider_path(search, path_format("%s", path));
  if (id->text[0]) {
    consider_path(search, perf_cache_path(id, "elf"));
    consider_path(search, perf_cache_path(id, "vdso"));
    consider_path(search, path_format(SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id->text,
                                      id->text + 2));
    consider_path(search, perf_cache_path(id, "debug"));
  }
  if (path[0] == '[') return;
  int directory_size = (int)(path_base_name(path) - path);
  Path name = debug_name(search);
  consider_path(search, path_format("%.*s%s", directory_size, path, name.text));
  consider_path(search, path_format("%.*s.debug/%s", directory_size, path, name.text));
  consider_path(search,
                path_format(SYSTEM_DEBUG_DIRECTORY "/%.*s%s", directory_size, path, name.text));
}

static void search_server(Search *search, const char *kind) {
  consider(search,
           debuginfod_fetch(search->places->server, &search->build_id, kind, search->error));
}

static void search_everywhere(Search *search) {
  search_indexes(search);
  bool had_any = has_any(search);
  if (search->places->is_trusted) search_machine(search);
  // The binary may have told the build id or the name of its debug file only now.
  if (!had_any && has_any(search)) search_indexes(search);
  if (!is_over(search) && !file_with_dwarf(&search->found)) search_server(search, "debuginfo");
  if (!is_over(search) && !search->found.binary && !search->is_for_supplement)
    search_server(search, "executable");
}

static ElfFile *search_supplement(const Search *of) {
  const ElfFile *file = file_with_dwarf(&of->found);
  Search search = {.places = of->places, .is_for_supplement = true, .error = of->error};
  Text link;
  if (!file || !debug_info_supplement(file, &link, &search.build_id)) return NULL;
  Path path = path_format("%.*s", (int)link.size, link.data);
  search.path = path.text;
  if (search.build_id.text[0]) search_everywhere(&search);
  if (!search.found.debug) warnings_add(of->places->warnings, WARNING_MISSING_SUPPLEMENT, 0);
  return search.found.debug;
}

ModuleFiles search_module(const SearchPlaces *places, const char *path, BuildId build_id,
                          Error *error) {
  Search search = {.places = places, .path = path, .build_id = build_id, .error = error};
  search_everywhere(&search);
  search.found.is_trusted = places->is_trusted;
  search.found.supplement = search_supplement(&search);
  bool is_stripped = detail_of(search.found.binary) <= 0 && !search.found.debug;
  if (search.saw_other_build && is_stripped) warnings_add(places->warnings, WARNING_OTHER_BUILD, 0);
  if (search.saw_rivals && !has_any(&search))
    warnings_add(places->warnings, WARNING_AMBIGUOUS_BINARY, 0);
  return search.found;
}

#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/interner.h"
#include "store/tracefile/frame.h"
#include "symbols/ranges.h"

// Entries that nest deeper are skipped, since stepping over one takes time for all that it holds.
enum { MAX_DEPTH = 256 };

// A function, or a call that was inlined.
typedef struct {
  Dwarf_Die entry;
  uint32_t caller;  // the id of the scope that it was inlined into, or 0
} Scope;

typedef struct {
  Dwarf_Die entry;
  bool is_indexed;
  Ranges scopes;
} Unit;

struct DebugInfo {
  Dwarf *dwarf;
  Dwarf *supplement;
  bool is_trusted;
  BudgetId budget_id;
  size_t charged_size;  // of the sections that libdw decompressed
  bool has_listed_units;
  Buffer units;  // Unit
  Ranges unit_ranges;
  Buffer scopes;  // Scope, by id from 1
  Interner paths;
  Buffer path;
  Buffer path_ids;  // uint32_t: the file and the line's file of each frame of the last answer
};

bool debug_info_supplement(const ElfFile *file, Text *path, BuildId *build_id) {
  GElf_Shdr header;
  Elf_Scn *section = elf_file_section(file, ".gnu_debugaltlink", &header);
  Elf_Data *data = elf_getdata(section, NULL);
  Text link = data && data->d_buf ? (Text){data->d_buf, data->d_size} : TEXT("");
  *path = (Text){link.data, strnlen(link.data, link.size)};
  Text id = path->size < link.size ? text_after(link, path->size + 1) : TEXT("");
  *build_id = build_id_of_bytes(id.data, id.size);
  return section;
}

// libdw also accepts the link under other names, such as that of a compressed section.
static bool links_to_supplement(const ElfFile *file) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    const char *name = gelf_getshdr(section, &header) ? elf_file_section_name(file, &header) : "";
    if (strstr(name, "debugaltlink") || strstr(name, "debug_sup")) return true;
  }
  return false;
}

DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *supplement, bool is_trusted,
                           Error *error) {
  if (supplement ? links_to_supplement(supplement) : links_to_supplement(file)) return NULL;
  size_t size = 0;
  if (!elf_file_add_decompressed_size(file, &size) ||
      (supplement && !elf_file_add_decompressed_size(supplement, &size)))
    return NULL;
  DebugInfo *info = allocate(sizeof *info, error);
  if (!info) return NULL;
  info->is_trusted = is_trusted;
  if (budget_resize(&info->budget_id, 0, size) || FAIL_MEMORY(error)) {
    info->charged_size = size;
    info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (supplement) info->supplement = dwarf_begin_elf(supplement->elf, DWARF_C_READ, NULL);
  }
  if (!info->dwarf || (supplement && !info->supplement)) {
    debug_info_close(info);
    return NULL;
  }
  if (supplement) dwarf_setalt(info->dwarf, info->supplement);
  return info;
}

// Returns whether the entry has any code.
static bool add_ranges(Dwarf_Die *entry, uint32_t id, Ranges *ranges) {
  size_t size_before = ranges->items.size;
  Dwarf_Addr base;
  Dwarf_Addr start;
  Dwarf_Addr end;
  ptrdiff_t at = 0;
  while (!ranges->items.failed && (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0)
    if (start) ranges_add(ranges, start, end, id);  // a linker moves discarded code to 0
  return ranges->items.size > size_before;
}

// Not every compiler writes .debug_aranges, so the units themselves are asked.
static void list_units(DebugInfo *info, Error *error) {
  info->has_listed_units = true;
  Unit unit = {0};
  uint8_t type;
  for (Dwarf_CU *at = NULL;
       dwarf_get_units(info->dwarf, at, &at, NULL, &type, &unit.entry, NULL) == 0;) {
    uint32_t index = (uint32_t)BUFFER_COUNT(Unit, &info->units);
    if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
        add_ranges(&unit.entry, index, &info->unit_ranges))
      BUFFER_PUSH(&info->units, unit);
  }
  if (!buffer_check(&info->units, error)) ranges_free(&info->unit_ranges);
  ranges_sort(&info->unit_ranges, error);
}

static bool may_hold_functions(int tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
         tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
         tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

// Adds `found` if it is a scope with code. Returns the id of the scope that its children are in.
static uint32_t add_scope(DebugInfo *info, Unit *unit, Scope found, int tag) {
  if (tag == DW_TAG_subprogram) {
    found.caller = 0;
  } else if (tag != DW_TAG_inlined_subroutine || !found.caller) {
    return found.caller;
  }
  uint32_t id = (uint32_t)BUFFER_COUNT(Scope, &info->scopes) + 1;
  if (!add_ranges(&found.entry, id, &unit->scopes)) return found.caller;
  BUFFER_PUSH(&info->scopes, found);
  return id;
}

// The entry whose children are the unit's functions. With split DWARF, that is in a .dwo file.
static Dwarf_Die root_of(const DebugInfo *info, Unit *unit) {
  Dwarf_Die split = {0};
  if (info->is_trusted) dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
  return split.addr ? split : unit->entry;
}

static void index_unit(DebugInfo *info, Unit *unit, Error *error) {
  unit->is_indexed = true;
  Scope path[MAX_DEPTH] = {0};
  Dwarf_Die root = root_of(info, unit);
  size_t depth = dwarf_child(&root, &path[0].entry) == 0;
  for (const char *previous = NULL; depth;) {
    Scope *at = &path[depth - 1];
    // A damaged link to a sibling could lead back to entries that were already read.
    if (previous && (const char *)at->entry.addr <= previous) break;
    previous = at->entry.addr;
    int tag = dwarf_tag(&at->entry);
    uint32_t scope = add_scope(info, unit, *at, tag);
    if (depth < MAX_DEPTH && may_hold_functions(tag) &&
        dwarf_child(&at->entry, &path[depth].entry) == 0) {
      path[depth++].caller = scope;
      continue;
    }
    while (depth && dwarf_siblingof(&path[depth - 1].entry, &path[depth - 1].entry) != 0) depth--;
  }
  if (!buffer_check(&info->scopes, error)) ranges_free(&unit->scopes);
  ranges_sort(&unit->scopes, error);
}

static const char *string_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static int64_t line_in(Dwarf_Attribute *attribute) {
  Dwarf_Word line;
  return dwarf_formudata(attribute, &line) == 0 && line <= INT32_MAX ? (int64_t)line : 0;
}

// The attribute's value is an index into the files of its own unit, which after link-time
// optimization is not the unit that has the code.
static const char *file_in(Dwarf_Attribute *attribute) {
  Dwarf_Word index;
  Dwarf_Die unit;
  Dwarf_Half version;
  Dwarf_Files *files;
  bool ok = dwarf_formudata(attribute, &index) == 0 &&
            dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) &&
            (index || version >= 5) && dwarf_getsrcfiles(&unit, &files, NULL) == 0;
  return ok ? dwarf_filesrc(files, index, NULL, NULL) : NULL;
}

static Text name_of(Dwarf_Die *function) {
  const char *name = string_of(function, DW_AT_linkage_name);
  if (!name) name = string_of(function, DW_AT_MIPS_linkage_name);
  return text_of(name ? name : string_of(function, DW_AT_name));
}

// Removes the steps "." and "name/..", so that units which reach a header by different ways agree
// on its functions.
static void simplify_path(Buffer *path) {
  if (!path->size) return;
  char *start = path->data + (path->data[0] == '/');
  const char *end = path->data + path->size;
  char *out = start;
  size_t removable = 0;  // how many steps at the end are not ".."
  for (const char *at = start; at < end;) {
    const char *slash = memchr(at, '/', (size_t)(end - at));
    Text step = text_between(at, slash ? slash + 1 : end);
    at += step.size;
    bool goes_up = text_equal(step, TEXT("../"));
    if (goes_up && removable) {
      removable--;
      for (out--; out > start && out[-1] != '/';) out--;
    } else if (!text_equal(step, TEXT("./")) && !text_equal(step, TEXT("/"))) {
      removable += !goes_up;
      memmove(out, step.data, step.size);
      out += step.size;
    }
  }
  path->size = (size_t)(out - path->data);
}

// Appends to `path_ids` the id of a file's whole path, or 0 if `file` is NULL.
static void add_path(DebugInfo *info, const char *directory, const char *file, Error *error) {
  Buffer *path = &info->path;
  path->size = 0;
  // libdw has already put the unit's directory before some files, which shows if that is relative.
  if (file && file[0] != '/' && directory && directory[0] == '/') {
    escape_invalid_utf8(path, text_of(directory));
    buffer_add_char(path, '/');
  }
  if (file) escape_invalid_utf8(path, text_of(file));
  simplify_path(path);
  uint32_t id = file ? interner_add(&info->paths, buffer_text(path), error) : 0;
  BUFFER_PUSH(&info->path_ids, id);
}

static void add_frames(DebugInfo *info, Unit *unit, uint64_t address, Buffer *frames,
                       Error *error) {
  const char *directory = string_of(&unit->entry, DW_AT_comp_dir);
  Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
  int row_line = 0;
  dwarf_lineno(row, &row_line);
  int64_t line = row_line > 0 ? row_line : 0;
  const char *line_file = dwarf_linesrc(row, NULL, NULL);
  const Range *innermost = ranges_find(&unit->scopes, address);
  uint32_t id = innermost ? innermost->id : 0;
  do {
    Frame frame = {.line = line};
    Scope scope = id ? BUFFER_ITEMS(Scope, &info->scopes)[id - 1] : (Scope){0};
    const char *file = NULL;
    Dwarf_Attribute attribute;
    if (id) {
      frame.name = name_of(&scope.entry);
      frame.start_line = line_in(dwarf_attr_integrate(&scope.entry, DW_AT_decl_line, &attribute));
      file = file_in(dwarf_attr_integrate(&scope.entry, DW_AT_decl_file, &attribute));
    }
    if (frame.name.size || !scope.caller) {
      BUFFER_PUSH(frames, frame);
      add_path(info, directory, file ? file : line_file, error);
      add_path(info, directory, line ? line_file : NULL, error);
    }
    id = scope.caller;
    if (!id) break;
    line = line_in(dwarf_attr(&scope.entry, DW_AT_call_line, &attribute));
    line_file = file_in(dwarf_attr(&scope.entry, DW_AT_call_file, &attribute));
  } while (!error_occurred(error));
}

void debug_info_frames(DebugInfo *info, uint64_t address, Buffer *frames, Error *error) {
  if (!info->has_listed_units) list_units(info, error);
  const Range *range = ranges_find(&info->unit_ranges, address);
  if (!range) return;
  Unit *unit = &BUFFER_ITEMS(Unit, &info->units)[range->id];
  if (!unit->is_indexed) index_unit(info, unit, error);
  size_t first = BUFFER_COUNT(Frame, frames);
  info->path_ids.size = 0;
  add_frames(info, unit, address, frames, error);
  if (!buffer_check(&info->path_ids, error) || !buffer_check(&info->path, error)) return;
  // Adding a path moves the others, so they are looked up last.
  const uint32_t *ids = BUFFER_ITEMS(uint32_t, &info->path_ids);
  for (size_t i = first; i < BUFFER_COUNT(Frame, frames); i++, ids += 2) {
    Frame *frame = &BUFFER_ITEMS(Frame, frames)[i];
    frame->file = interner_key(&info->paths, ids[0]);
    if (ids[1] != ids[0]) frame->line_file = interner_key(&info->paths, ids[1]);
  }
}

Dwarf_CFI *debug_info_call_frames(DebugInfo *info) { return dwarf_getcfi(info->dwarf); }

void debug_info_close(DebugInfo *info) {
  if (!info) return;
  for (size_t i = 0; i < BUFFER_COUNT(Unit, &info->units); i++)
    ranges_free(&BUFFER_ITEMS(Unit, &info->units)[i].scopes);
  ranges_free(&info->unit_ranges);
  interner_free(&info->paths);
  BUFFERS_FREE(&info->units, &info->scopes, &info->path, &info->path_ids);
  dwarf_end(info->dwarf);
  dwarf_end(info->supplement);
  budget_resize(&info->budget_id, info->charged_size, 0);
  free(info);
}

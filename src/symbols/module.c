#include "symbols/module.h"

#include <stdlib.h>

#include "base/escape.h"
#include "base/interner.h"
#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/elf_symbols.h"

struct Module {
  ModuleFiles files;
  Buffer segments;  // Segment
  SymbolTable table;
  bool has_read_table;
  DebugInfo *debug_info;  // NULL if there is none
  bool has_read_debug_info;
  Dwarf_CFI *eh_frame;
  Interner mangled_names;
  Buffer name_ids;  // uint32_t: the id in `names` for each of `mangled_names`
  Interner names;
  Buffer frames;  // Frame: the last answer
};

static const ElfFile *main_file(const Module *module) {
  return module->files.binary ? module->files.binary : module->files.debug;
}

static void close_files(ModuleFiles files) {
  elf_file_close(files.binary);
  elf_file_close(files.debug);
  elf_file_close(files.supplement);
}

Module *module_from_files(ModuleFiles files, Error *error) {
  Module *module = allocate(sizeof *module, error);
  if (!module) {
    close_files(files);
    return NULL;
  }
  module->files = files;
  if (files.binary) module->eh_frame = dwarf_getcfi_elf(files.binary->elf);
  elf_file_segments(main_file(module), &module->segments);
  if (buffer_check(&module->segments, error)) return module;
  module_destroy(module);
  return NULL;
}

Module *module_from_table(SymbolTable table, Error *error) {
  Module *module = allocate(sizeof *module, error);
  if (module) {
    *module = (Module){.table = table, .has_read_table = true, .has_read_debug_info = true};
  } else {
    symbol_table_free(&table);
  }
  return module;
}

bool module_address_of_offset(const Module *module, uint64_t offset, uint64_t *address) {
  *address = offset;
  if (!main_file(module)) return true;
  const Segment *segments = BUFFER_ITEMS(Segment, &module->segments);
  for (size_t i = 0; i < BUFFER_COUNT(Segment, &module->segments); i++) {
    if (offset - segments[i].offset >= segments[i].size) continue;
    *address = offset - segments[i].offset + segments[i].address;
    return true;
  }
  return false;
}

uint64_t module_base_address(const Module *module) {
  return module->segments.size ? BUFFER_ITEMS(Segment, &module->segments)->address : 0;
}

static const SymbolTable *table_of(Module *module, Error *error) {
  if (!module->has_read_table)
    elf_symbols_read(module->files.binary, module->files.debug, &module->table, error);
  module->has_read_table = true;
  return &module->table;
}

static const ElfFile *dwarf_file(const Module *module) {
  const ModuleFiles *files = &module->files;
  bool is_apart = files->debug && (files->debug->has_dwarf || !files->binary);
  return is_apart ? files->debug : files->binary;
}

static DebugInfo *debug_info_of(Module *module, Error *error) {
  const ModuleFiles *files = &module->files;
  if (!module->has_read_debug_info) {
    module->debug_info =
        debug_info_open(dwarf_file(module), files->supplement, files->is_trusted, error);
  }
  module->has_read_debug_info = true;
  return module->debug_info;
}

// Returns the id in `names` of the demangled name, or 0 on failure.
static uint32_t name_id(Module *module, Text mangled, Error *error) {
  uint32_t index = interner_add(&module->mangled_names, mangled, error);
  buffer_zero_extend(&module->name_ids, index * sizeof(uint32_t));
  if (!index || !buffer_check(&module->name_ids, error)) return 0;
  uint32_t *id = &BUFFER_ITEMS(uint32_t, &module->name_ids)[index - 1];
  if (*id) return *id;
  Buffer demangled = {0};
  Buffer valid = {0};
  escape_invalid_utf8(&valid, demangle(mangled, &demangled));
  if (buffer_check(&demangled, error) && buffer_check(&valid, error))
    *id = interner_add(&module->names, buffer_text(&valid), error);
  BUFFERS_FREE(&demangled, &valid);
  return *id;
}

FrameList module_frames(Module *module, uint64_t address, Error *error) {
  module->frames.size = 0;
  DebugInfo *debug_info = debug_info_of(module, error);
  if (debug_info) debug_info_frames(debug_info, address, &module->frames, error);
  if (!module->frames.size) buffer_zero_extend(&module->frames, sizeof(Frame));
  Text symbol = symbol_table_name_at(table_of(module, error), address);
  if (!buffer_check(&module->frames, error) || error_occurred(error)) return (FrameList){0};

  Frame *frames = BUFFER_ITEMS(Frame, &module->frames);
  size_t count = BUFFER_COUNT(Frame, &module->frames);
  // DWARF has no qualified name for a static function, so the symbol is preferred.
  if (symbol.size) frames[count - 1].name = symbol;
  if (!frames[count - 1].name.size) return (FrameList){0};
  // Adding a name moves the others, so all are added before any is used.
  for (size_t i = 0; i < count; i++)
    if (!name_id(module, frames[i].name, error)) return (FrameList){0};
  for (size_t i = 0; i < count; i++)
    frames[i].name = interner_key(&module->names, name_id(module, frames[i].name, error));
  return (FrameList){frames, count};
}

FrameList module_caller_frames(Module *module, uint64_t call_address, Error *error) {
  FrameList found = module_frames(module, call_address, error);
  if (found.count) return found;
  found = module_frames(module, call_address + 1, error);
  bool is_trampoline =
      found.count == 1 && (text_equal(found.frames->name, TEXT("__restore_rt")) ||
                           text_equal(found.frames->name, TEXT("__kernel_rt_sigreturn")));
  return is_trampoline ? found : (FrameList){0};
}

bool module_find_symbol(Module *module, Text name, uint64_t *address, Error *error) {
  return symbol_table_find(table_of(module, error), name, address);
}

Elf *module_elf(const Module *module) { return main_file(module) ? main_file(module)->elf : NULL; }

Dwarf_Frame *module_call_frame(Module *module, uint64_t address, Elf **file, Error *error) {
  Dwarf_Frame *frame = NULL;
  if (module->eh_frame && dwarf_cfi_addrframe(module->eh_frame, address, &frame) == 0) {
    *file = module->files.binary->elf;
    return frame;
  }
  DebugInfo *debug_info = debug_info_of(module, error);
  Dwarf_CFI *rules = debug_info ? debug_info_call_frames(debug_info) : NULL;
  if (!rules || dwarf_cfi_addrframe(rules, address, &frame) != 0) return NULL;
  *file = dwarf_file(module)->elf;
  return frame;
}

void module_destroy(Module *module) {
  if (!module) return;
  if (module->eh_frame) dwarf_cfi_end(module->eh_frame);
  debug_info_close(module->debug_info);
  symbol_table_free(&module->table);
  close_files(module->files);
  interner_free(&module->mangled_names);
  interner_free(&module->names);
  BUFFERS_FREE(&module->segments, &module->name_ids, &module->frames);
  free(module);
}

#include "symbols/stored_addresses.h"

#include <gelf.h>

// The kernel moves at each boot. So a run-time address fits only a kallsyms file, never vmlinux.
static MappedModule find_kernel(Symbols *symbols, const Mapping *mapping, Error *error) {
  MappedModule mapped = {.module = symbols_kernel(symbols, mapping->build_id, error)};
  bool fits =
      mapped.module && (mapping->kind == ADDRESS_RELATIVE
                            ? module_find_symbol(mapped.module, TEXT("_text"), &mapped.base, error)
                            : !module_elf(mapped.module));
  return fits ? mapped : (MappedModule){0};
}

static MappedModule find_jit_map(Symbols *symbols, Text file, Error *error) {
  const char *dash = memrchr(file.data, '-', file.size);
  const char *dot = memrchr(file.data, '.', file.size);
  int64_t pid;
  bool has_pid = dash && dot && dash < dot && text_to_int64(text_between(dash + 1, dot), &pid);
  return (MappedModule){.module = has_pid ? symbols_jit_map(symbols, pid, error) : NULL};
}

static bool has_fixed_addresses(const Module *module) {
  GElf_Ehdr header;
  return gelf_getehdr(module_elf(module), &header) && header.e_type == ET_EXEC;
}

MappedModule mapped_module_find(Symbols *symbols, const Mapping *mapping, Error *error) {
  if (is_kernel_file(mapping->file)) return find_kernel(symbols, mapping, error);
  if (is_jit_file(mapping->file)) return find_jit_map(symbols, mapping->file, error);
  Module *module = mapping->build_id.size
                       ? symbols_module(symbols, mapping->file, mapping->build_id, error)
                       : symbols_given_module(symbols, mapping->file, error);
  if (!module || (mapping->kind == ADDRESS_ABSOLUTE && !has_fixed_addresses(module))) {
    return (MappedModule){0};
  }
  return (MappedModule){module, mapping->kind == ADDRESS_OFFSET,
                        mapping->kind == ADDRESS_RELATIVE ? module_base_address(module) : 0};
}

FrameList mapped_module_frames(const MappedModule *mapped, uint64_t address, bool is_caller,
                               Error *error) {
  address += mapped->base - is_caller;
  bool is_known = mapped->module && (!mapped->has_offsets ||
                                     module_address_of_offset(mapped->module, address, &address));
  if (!is_known) return (FrameList){0};
  return (is_caller ? module_caller_frames : module_frames)(mapped->module, address, error);
}

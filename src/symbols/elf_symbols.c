#include "symbols/elf_symbols.h"

#include "base/numbers.h"

// Symbols may share their names' bytes, so a small file could name more than fits in memory.
enum { MAX_NAME_SIZE = 64 << 10 };

typedef struct {
  Elf *elf;
  Elf_Data *data;  // NULL if the section is missing or damaged
  size_t names;    // the index of its section of strings
} SymbolSection;

static SymbolSection symbol_section(const ElfFile *file, GElf_Word type) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == type)
      return (SymbolSection){file->elf, elf_getdata(section, NULL), header.sh_link};
  return (SymbolSection){0};
}

static Text name_of(const SymbolSection *section, const GElf_Sym *symbol) {
  const char *name = elf_strptr(section->elf, section->names, symbol->st_name);
  return name ? (Text){name, strnlen(name, MAX_NAME_SIZE)} : TEXT("");
}

static int machine_of(Elf *elf) {
  GElf_Ehdr header;
  return gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
}

static void add_functions(SymbolSection section, SymbolTable *table) {
  if (!section.data) return;
  // On 32-bit Arm, the lowest bit of an address says that the code is Thumb.
  uint64_t address_mask = machine_of(section.elf) == EM_ARM ? ~1ULL : ~0ULL;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(section.data, i, &symbol); i++) {
    int type = GELF_ST_TYPE(symbol.st_info);
    GElf_Shdr home;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        symbol.st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(section.elf, symbol.st_shndx), &home) ||
        !(home.sh_flags & SHF_EXECINSTR))
      continue;
    Text name = name_of(&section, &symbol);
    // Labels such as $x only mark where code and data alternate.
    if (!name.size || (type == STT_NOTYPE && name.data[0] == '$')) continue;
    int binding = GELF_ST_BIND(symbol.st_info);
    uint64_t start = symbol.st_value & address_mask;
    symbol_table_add(
        table, name,
        (Symbol){.start = start,
                 .end = symbol.st_size ? start + symbol.st_size : home.sh_addr + home.sh_size,
                 .is_unsized = !symbol.st_size,
                 .binding = binding == STB_WEAK     ? BINDING_WEAK
                            : binding == STB_GLOBAL ? BINDING_GLOBAL
                                                    : BINDING_LOCAL});
  }
}

// A slot of the global offset table, through which a stub jumps.
typedef struct {
  uint64_t address;
  int symbol;         // in .dynsym, or 0
  uint64_t resolver;  // without a symbol: the function that chooses the target
} Slot;

typedef struct {
  const ElfFile *file;
  SymbolSection dynamic_symbols;
  Buffer slots;  // Slot
  Buffer name;
  SymbolTable *table;
} Stubs;

static void add_slots(Stubs *stubs, const char *section_name) {
  GElf_Shdr header;
  Elf_Data *data = elf_getdata(elf_file_section(stubs->file, section_name, &header), NULL);
  GElf_Rela with_addend;
  GElf_Rel plain;
  for (int i = 0; data; i++) {
    if (header.sh_type == SHT_REL && gelf_getrel(data, i, &plain)) {
      with_addend = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    } else if (header.sh_type != SHT_RELA || !gelf_getrela(data, i, &with_addend)) {
      break;
    }
    Slot slot = {with_addend.r_offset, (int)GELF_R_SYM(with_addend.r_info),
                 (uint64_t)with_addend.r_addend};
    if (slot.symbol || strstr(section_name, ".plt")) BUFFER_PUSH(&stubs->slots, slot);
  }
}

static void add_stub(Stubs *stubs, const Slot *slot, uint64_t start, uint64_t size) {
  GElf_Sym symbol;
  stubs->name.size = 0;
  if (!slot->symbol) {
    buffer_add(&stubs->name, symbol_table_name_at(stubs->table, slot->resolver));
  } else if (gelf_getsym(stubs->dynamic_symbols.data, slot->symbol, &symbol)) {
    buffer_add(&stubs->name, name_of(&stubs->dynamic_symbols, &symbol));
  }
  if (stubs->name.size && stubs->name.size < MAX_NAME_SIZE &&
      buffer_add(&stubs->name, TEXT("@plt")))
    symbol_table_add(stubs->table, buffer_text(&stubs->name),
                     (Symbol){.start = start, .end = start + size});
}

// On x86-64, stubs lie in three sections and in any order, so each one's `jmp *slot(%rip)` is read.
static bool add_x86_stubs(Stubs *stubs, Error *error) {
  enum { JUMP_SIZE = 6, STUB_SIZE = 16, SHORT_STUB_SIZE = 8 };
  static const char *const SECTIONS[] = {".plt", ".plt.sec", ".plt.got"};
  add_slots(stubs, ".rela.dyn");
  const Slot *slots = BUFFER_ITEMS(Slot, &stubs->slots);
  Ranges by_address = {0};
  for (uint32_t i = 0; i < BUFFER_COUNT(Slot, &stubs->slots); i++)
    ranges_add(&by_address, slots[i].address, slots[i].address + 1, i);
  bool ok = ranges_sort(&by_address, error);
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(stubs->file, SECTIONS[i], &header), NULL);
    if (!data || !data->d_buf) continue;
    const char *code = data->d_buf;
    size_t size = header.sh_entsize == SHORT_STUB_SIZE ? SHORT_STUB_SIZE : STUB_SIZE;
    for (size_t at = 0; at + size <= data->d_size; at += size) {
      const char *jump = text_find((Text){code + at, size - 4}, TEXT("\xff\x25"));
      if (!jump) continue;
      uint64_t next = header.sh_addr + (uint64_t)(jump - code) + JUMP_SIZE;
      const Range *slot = ranges_find(&by_address, next + (uint64_t)(int32_t)load_le32(jump + 2));
      if (slot) add_stub(stubs, &slots[slot->id], header.sh_addr + at, size);
    }
  }
  ranges_free(&by_address);
  return ok;
}

// Elsewhere, stubs of one size follow a heading in the order of their slots.
static void add_ordered_stubs(Stubs *stubs, uint64_t heading_size, uint64_t size) {
  GElf_Shdr header;
  size_t count = BUFFER_COUNT(Slot, &stubs->slots);
  if (!elf_file_section(stubs->file, ".plt", &header) ||
      header.sh_size != heading_size + count * size)
    return;
  for (size_t i = 0; i < count; i++)
    add_stub(stubs, &BUFFER_ITEMS(Slot, &stubs->slots)[i], header.sh_addr + heading_size + i * size,
             size);
}

static bool add_stubs(const ElfFile *binary, SymbolTable *table, Error *error) {
  Stubs stubs = {binary, symbol_section(binary, SHT_DYNSYM), .table = table};
  add_slots(&stubs, ".rela.plt");
  add_slots(&stubs, ".rel.plt");
  int machine = machine_of(binary->elf);
  if (machine == EM_X86_64) add_x86_stubs(&stubs, error);
  if (machine == EM_AARCH64 || machine == EM_RISCV) add_ordered_stubs(&stubs, 32, 16);
  if (machine == EM_386) add_ordered_stubs(&stubs, 16, 16);
  if (machine == EM_ARM) add_ordered_stubs(&stubs, 20, 12);
  bool ok = buffer_check(&stubs.slots, error) && buffer_check(&stubs.name, error);
  BUFFERS_FREE(&stubs.slots, &stubs.name);
  return ok && !error_occurred(error);
}

bool elf_symbols_read(const ElfFile *binary, const ElfFile *debug, SymbolTable *table,
                      Error *error) {
  add_functions(symbol_section(debug && debug->has_symtab ? debug : binary, SHT_SYMTAB), table);
  add_functions(symbol_section(binary, SHT_DYNSYM), table);
  // Some stubs are named after functions, which must be sorted for that.
  return symbol_table_finish(table, ALIASES_BY_BINDING, error) &&
         (!binary || (add_stubs(binary, table, error) &&
                      symbol_table_finish(table, ALIASES_BY_BINDING, error)));
}

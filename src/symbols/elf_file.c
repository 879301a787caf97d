#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/numbers.h"

bool is_elf(Text head) { return text_starts_with(head, TEXT(ELFMAG)); }

static void start_libelf(void) { elf_version(EV_CURRENT); }

const char *elf_file_section_name(const ElfFile *file, const GElf_Shdr *header) {
  size_t names;
  if (elf_getshdrstrndx(file->elf, &names) != 0) return "";
  const char *name = elf_strptr(file->elf, names, header->sh_name);
  return name ? name : "";
}

static void survey(ElfFile *file) {
  const void *id;
  ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
  if (id_size > 0) file->build_id = build_id_of_bytes(id, (size_t)id_size);
  file->has_code = true;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    if (!gelf_getshdr(section, &header)) continue;
    const char *name = elf_file_section_name(file, &header);
    if (header.sh_type == SHT_NOBITS) {
      if (!strcmp(name, ".text")) file->has_code = false;
      continue;
    }
    file->has_symtab |= header.sh_type == SHT_SYMTAB;
    file->has_dwarf |= !strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info");
  }
}

ElfFile *elf_file_open(FileView view, Error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_libelf);
  ElfFile *file = is_elf(file_view_text(view)) ? allocate(sizeof *file, error) : NULL;
  if (!file) {
    file_view_close(&view);
    return NULL;
  }
  *file = (ElfFile){.view = view, .elf = elf_memory(view.data, view.size)};
  GElf_Ehdr header;
  if (!file->elf || !gelf_getehdr(file->elf, &header)) {
    elf_file_close(file);
    return NULL;
  }
  file->is_linked = header.e_type == ET_EXEC || header.e_type == ET_DYN;
  survey(file);
  return file;
}

Elf_Scn *elf_file_section(const ElfFile *file, const char *name, GElf_Shdr *header) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, header) && !strcmp(elf_file_section_name(file, header), name))
      return section;
  return NULL;
}

bool elf_file_add_decompressed_size(const ElfFile *file, size_t *total) {
  enum { MAX_DEFLATE_RATIO = 1032 };
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    if (!gelf_getshdr(section, &header)) continue;
    GElf_Chdr compression;
    uint64_t size = 0;
    if (header.sh_flags & SHF_COMPRESSED) {
      if (gelf_getchdr(section, &compression)) size = compression.ch_size;
    } else if (text_starts_with(text_of(elf_file_section_name(file, &header)), TEXT(".zdebug"))) {
      size = (uint64_t)max_int64(dwelf_scn_gnu_compressed_size(section), 0);
    }
    if (__builtin_add_overflow(*total, size, total) || size / MAX_DEFLATE_RATIO > file->view.size)
      return false;
  }
  return true;
}

void elf_file_segments(const ElfFile *file, Buffer *segments) {
  size_t count;
  if (elf_getphdrnum(file->elf, &count) != 0) return;
  uint64_t end = 0;
  GElf_Phdr header;
  for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &header); i++) {
    if (header.p_type != PT_LOAD) continue;
    Segment segment = {header.p_offset, header.p_filesz, header.p_vaddr};
    // objcopy drops the offsets along with the code. A linker puts each segment at the first offset
    // after the previous one that is aligned as its address is.
    if (!file->has_code && header.p_filesz < header.p_memsz) {
      segment.offset = end + (header.p_align ? (header.p_vaddr - end) % header.p_align : 0);
      segment.size = header.p_memsz;
    }
    end = segment.offset + segment.size;
    BUFFER_PUSH(segments, segment);
  }
}

bool elf_file_is_debug_of(const ElfFile *debug, const ElfFile *binary) {
  if (binary->build_id.text[0] || debug->build_id.text[0])
    return !strcmp(binary->build_id.text, debug->build_id.text);
  GElf_Word crc;
  if (dwelf_elf_gnu_debuglink(binary->elf, &crc))
    return crc == crc32_z(0, (const Bytef *)debug->view.data, debug->view.size);
  GElf_Shdr a;
  GElf_Shdr b;
  return elf_file_section(binary, ".text", &a) && elf_file_section(debug, ".text", &b) &&
         a.sh_addr == b.sh_addr && a.sh_size == b.sh_size;
}

void elf_file_close(ElfFile *file) {
  if (!file) return;
  elf_end(file->elf);
  file_view_close(&file->view);
  free(file);
}

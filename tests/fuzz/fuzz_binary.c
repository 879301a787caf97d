#include <stdlib.h>
#include <sys/mman.h>

#include "harness.h"
#include "symbols/module.h"
#include "targets.h"

// The seeds' code lies in this part of the file.
enum { FIRST_OFFSET = 0x200, LAST_OFFSET = 0x700, STEP = 7 };

static void look_up(Module *module, uint64_t address, Error *error) {
  FrameList found = module_frames(module, address, error);
  for (size_t i = 0; i < found.count; i++) {
    REQUIRE(found.frames[i].name.size && found.frames[i].line >= 0);
    require_valid_utf8(found.frames[i].name);
    require_valid_utf8(found.frames[i].file);
    require_valid_utf8(found.frames[i].line_file);
  }
  free(module_call_frame(module, address, &(Elf *){NULL}, error));
}

void fuzz_binary(Text input) {
  if (!is_elf(input)) return;
  char *copy = mmap(NULL, input.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(copy != MAP_FAILED);
  memcpy(copy, input.data, input.size);
  Error error = {0};
  ElfFile *file = elf_file_open((FileView){.data = copy, .size = input.size}, &error);
  Module *module = file ? module_from_files((ModuleFiles){.binary = file}, &error) : NULL;
  for (uint64_t offset = FIRST_OFFSET, address; module && offset < LAST_OFFSET; offset += STEP)
    if (module_address_of_offset(module, offset, &address)) look_up(module, address, &error);
  module_destroy(module);
  REQUIRE_OK(&error);
}

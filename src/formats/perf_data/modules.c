#include "formats/perf_data/modules.h"

#include "base/id_array.h"
#include "formats/perf/frame.h"

typedef struct {
  ModuleKind kind;
  int32_t pid;
  size_t path_size;  // the module's key is its path, its build id and its kind
  size_t build_id_size;
  bool was_searched;
  Module *symbols;  // or NULL
  uint64_t shift;   // from the recording's addresses to those of `symbols`
} RecordedModule;

uint32_t modules_add(Modules *modules, const ModuleName *name) {
  Error *error = modules->reading->error;
  BuildId build_id =
      name->build_id.text[0] ? name->build_id : header_build_id(modules->header, name->path);
  Buffer *key = &modules->scratch;
  key->size = 0;
  buffer_add(key, name->path);
  buffer_add(key, text_of(build_id.text));
  buffer_add_char(key, (char)name->kind);
  uint32_t id =
      buffer_check(key, error) ? interner_add(&modules->keys, buffer_text(key), error) : 0;
  if (id > BUFFER_COUNT(RecordedModule, &modules->modules)) {
    RecordedModule module = {name->kind, name->pid, name->path.size,
                             .build_id_size = strlen(build_id.text)};
    BUFFER_PUSH(&modules->modules, module);
  }
  return buffer_check(&modules->modules, error) ? id : 0;
}

static RecordedModule *module_at(const Modules *modules, uint32_t id) {
  return BUFFER_ITEMS(RecordedModule, &modules->modules) + (id - 1);
}

static Mapping mapping_of(const Modules *modules, uint32_t id) {
  const RecordedModule *module = module_at(modules, id);
  const char *key = interner_key(&modules->keys, id).data;
  return (Mapping){.file = {key, module->path_size},
                   .build_id = {key + module->path_size, module->build_id_size},
                   .kind = module->kind == MODULE_FILE ? ADDRESS_OFFSET : ADDRESS_ABSOLUTE};
}

// The kernel is moved as a whole at each boot, so symbols from another boot can be shifted. Its
// modules are placed anew, so theirs cannot.
static void search_kernel(const Modules *modules, RecordedModule *module, Text build_id) {
  const Reading *reading = modules->reading;
  module->symbols = symbols_kernel(reading->symbols, build_id, reading->error);
  if (!module->symbols && !build_id.size) {
    module->symbols = symbols_running_kernel(reading->symbols, modules->header->hostname.text,
                                             modules->header->release.text, reading->error);
  }
  uint64_t address;
  if (module->symbols && modules->landmark_address &&
      module_find_symbol(module->symbols, text_of(modules->landmark), &address, reading->error)) {
    module->shift = address - modules->landmark_address;
  }
  if (module->kind == MODULE_KERNEL_MODULE && module->shift) module->symbols = NULL;
}

static void search(const Modules *modules, RecordedModule *module, Mapping mapping) {
  const Reading *reading = modules->reading;
  module->was_searched = true;
  if (module->kind == MODULE_FILE) {
    module->symbols =
        symbols_module(reading->symbols, mapping.file, mapping.build_id, reading->error);
  } else if (module->kind == MODULE_JIT) {
    module->symbols = symbols_jit_map(reading->symbols, module->pid, reading->error);
  } else if (module->kind != MODULE_NAMED_CODE) {
    search_kernel(modules, module, text_of(modules->kernel_build_id.text));
  }
}

Module *modules_locate(Modules *modules, uint32_t id, uint64_t *address) {
  RecordedModule *module = module_at(modules, id);
  if (!module->was_searched) search(modules, module, mapping_of(modules, id));
  *address += module->shift;
  bool is_in_file = module->symbols && module->kind == MODULE_FILE;
  return !is_in_file || module_address_of_offset(module->symbols, *address, address)
             ? module->symbols
             : NULL;
}

static void add_frame(Modules *modules, const Frame *frame) {
  FrameId id = reading_frame(modules->reading, frame);
  BUFFER_PUSH(&modules->frames, id);
}

// perf-map-agent lists inlined Java methods in one name, as "outer->inner".
static void add_jit_frames(Modules *modules, Frame frame) {
  Text names = frame.name;
  bool has_inlined = perf_may_hold_inlined(&(PerfFrame){.symbol = names});
  do {
    if (has_inlined) frame.name = perf_take_innermost(&names);
    add_frame(modules, &frame);
  } while (has_inlined && names.size);
}

static FrameList find_frames(Modules *modules, uint32_t id, uint64_t address, bool is_caller) {
  address -= is_caller;
  Module *symbols = modules_locate(modules, id, &address);
  if (!symbols) return (FrameList){0};
  return (is_caller ? module_caller_frames : module_frames)(symbols, address,
                                                            modules->reading->error);
}

static void resolve(Modules *modules, uint32_t id, uint64_t address, bool is_return_address) {
  const Reading *reading = modules->reading;
  ModuleKind kind = module_at(modules, id)->kind;
  FrameList found = find_frames(modules, id, address, is_return_address);
  Mapping mapping = mapping_of(modules, id);
  mapping.file = repair_utf8(mapping.file, &modules->scratch, reading->warnings, 0);
  if (!buffer_check(&modules->scratch, reading->error)) return;
  // The kernel moves at each boot, so its addresses count from its start where that is known.
  if (kind == MODULE_KERNEL && modules->landmark_address && !strcmp(modules->landmark, "_text")) {
    mapping.kind = ADDRESS_RELATIVE;
    address -= modules->landmark_address;
  }
  Frame bare = {.name = kind == MODULE_NAMED_CODE ? mapping.file : NO_TEXT};
  if (!found.count) found = (FrameList){&bare, 1};
  for (size_t i = 0; i < found.count; i++) {
    Frame frame = found.frames[i];
    frame.module = mapping.file;
    frame.mapping = mapping;
    frame.address = address;
    if (kind == MODULE_JIT && frame.name.size) {
      add_jit_frames(modules, frame);
    } else {
      add_frame(modules, &frame);
    }
  }
}

FrameIds modules_frames(Modules *modules, uint32_t module, uint64_t address,
                        bool is_return_address) {
  Error *error = modules->reading->error;
  const uint64_t place[] = {module ? address : 0, (uint64_t)module << 1 | is_return_address};
  uint32_t known = interner_count(&modules->places);
  uint32_t id = interner_add(&modules->places, KEY_OF(place), error);
  if (id > known) {
    if (module) {
      resolve(modules, module, address, is_return_address);
    } else {
      add_frame(modules, &(Frame){.name = TEXT("[unknown]")});
    }
    id_array_set(&modules->place_ends, id, (uint32_t)BUFFER_COUNT(FrameId, &modules->frames));
    buffer_check(&modules->frames, error);
    buffer_check(&modules->place_ends, error);
  }
  if (error_occurred(error)) return (FrameIds){0};
  uint32_t first = id_array_get(&modules->place_ends, id - 1);
  return (FrameIds){BUFFER_ITEMS(FrameId, &modules->frames) + first,
                    id_array_get(&modules->place_ends, id) - first};
}

void modules_free(Modules *modules) {
  interner_free(&modules->keys);
  interner_free(&modules->places);
  BUFFERS_FREE(&modules->modules, &modules->place_ends, &modules->frames, &modules->scratch);
}

// The programs, libraries, JITs and parts of the kernel that a recording maps, and the frames at
// their addresses. A module's symbols are looked for when a sample first needs them. Zero a Modules
// and set `reading` and `header`, which it borrows. The owner calls modules_free.
#ifndef TRACED_FORMATS_PERF_DATA_MODULES_H
#define TRACED_FORMATS_PERF_DATA_MODULES_H

#include "formats/perf_data/header.h"

// Addresses in a file count from its start. All others are those at run time.
typedef enum {
  MODULE_FILE,
  MODULE_JIT,
  MODULE_KERNEL,
  MODULE_KERNEL_MODULE,
  MODULE_NAMED_CODE,  // one function in the kernel, such as a BPF program, which its path names
} ModuleKind;

typedef struct {
  ModuleKind kind;
  Text path;
  BuildId build_id;  // if empty, the header's for that path is used
  int32_t pid;       // of a JIT
} ModuleName;

typedef struct {
  const Reading *reading;
  const PerfHeader *header;
  Interner keys;      // a module is an id in here
  Buffer modules;     // RecordedModule
  Interner places;    // a module and an address
  Buffer place_ends;  // uint32_t, by id in `places`: where its frames end
  Buffer frames;      // FrameId
  Buffer scratch;
  BuildId kernel_build_id;
  // Where the kernel had one of its symbols, which differs from boot to boot.
  char landmark[32];
  uint64_t landmark_address;
} Modules;

// Finds or adds a module. Returns 0 on failure.
uint32_t modules_add(Modules *modules, const ModuleName *name);

// Turns an address of the recording into one of the symbols, and returns those. NULL if it has
// none.
Module *modules_locate(Modules *modules, uint32_t id, uint64_t *address);

typedef struct {
  const FrameId *ids;
  size_t count;
} FrameIds;

// Returns the frames at an address, leaf first, which are valid until the next call. `module` is 0
// for an address that nothing is mapped at. There are none on failure.
FrameIds modules_frames(Modules *modules, uint32_t module, uint64_t address,
                        bool is_return_address);

void modules_free(Modules *modules);

#endif

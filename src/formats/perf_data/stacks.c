#include "formats/perf_data/stacks.h"

// A key starts with the versions of the process's and the kernel's mappings, and then has a chain.
enum { KEY_VERSIONS = 2 };

// The addresses of a guest or a hypervisor are in no module.
static void add_frames_at(Stacks *stacks, const AddressSpace *space, uint64_t context,
                          uint64_t address, bool is_return_address) {
  Machine *machine = stacks->chains.machine;
  bool is_kernel = context == PERF_CONTEXT_KERNEL;
  const Region *region = is_kernel ? address_space_find(&machine->kernel, address)
                         : context == PERF_CONTEXT_USER ? address_space_find(space, address)
                                                        : NULL;
  uint32_t module = region ? region->module : is_kernel ? machine->kernel_module : 0;
  modules_add_frames(&machine->modules, module,
                     region ? region_offset_of(region, address) : address, is_return_address,
                     &stacks->frames);
}

// Returns `parent` with the frames of chain[first] to chain[end - 1] on top. A mark is before them.
static StackId extend(Stacks *stacks, StackId parent, const AddressSpace *space,
                      const uint64_t *chain, size_t first, size_t end) {
  const Reading *reading = stacks->chains.machine->reading;
  stacks->frames.size = 0;
  uint64_t context = 0;
  for (size_t i = 0; i < end; i++) {
    if (is_context_mark(chain[i])) {
      context = chain[i];
    } else if (i >= first) {
      add_frames_at(stacks, space, context, chain[i], !is_context_mark(chain[i - 1]));
    }
  }
  if (!buffer_check(&stacks->frames, reading->error)) return 0;
  const FrameId *frames = BUFFER_ITEMS(FrameId, &stacks->frames);
  for (size_t i = BUFFER_COUNT(FrameId, &stacks->frames); i--;) {
    parent = reading_stack(reading, parent, frames[i]);
  }
  return parent;
}

// Samples differ in their leaf far more often than in its callers, so those are cached without it.
StackId stacks_find(Stacks *stacks, const PerfSample *sample, int64_t offset) {
  const Machine *machine = stacks->chains.machine;
  const Reading *reading = machine->reading;
  const AddressSpace *space = machine_space(machine, sample->pid);
  const uint64_t versions[KEY_VERSIONS] = {space->version, machine->kernel.version};
  Buffer *key = &stacks->key;
  key->size = 0;
  BUFFER_PUSH(key, versions);
  if (!chains_add(&stacks->chains, sample, space, key))
    warnings_add(reading->warnings, WARNING_CUT_STACK, offset);
  if (!buffer_check(key, reading->error)) return 0;

  uint64_t *chain = BUFFER_ITEMS(uint64_t, key) + KEY_VERSIONS;
  size_t count = BUFFER_COUNT(uint64_t, key) - KEY_VERSIONS;
  size_t leaf = 0;
  while (leaf < count && is_context_mark(chain[leaf])) leaf++;
  if (leaf == count) return 0;
  StackId callers = 0;
  if (leaf + 1 < count) {
    uint64_t leaf_address = chain[leaf];
    chain[leaf] = 0;
    StackId *slot = id_cache_slot(&stacks->callers, buffer_text(key), reading->error);
    if (!slot) return 0;
    if (!*slot) *slot = extend(stacks, 0, space, chain, leaf + 1, count);
    callers = *slot;
    chain[leaf] = leaf_address;
  }
  return extend(stacks, callers, space, chain, leaf, leaf + 1);
}

void stacks_free(Stacks *stacks) {
  chains_free(&stacks->chains);
  id_cache_free(&stacks->callers);
  BUFFERS_FREE(&stacks->key, &stacks->frames);
}

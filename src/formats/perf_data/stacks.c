#include "formats/perf_data/stacks.h"

// The addresses of a guest or a hypervisor are elsewhere, and in no module.
typedef enum { ELSEWHERE, IN_PROCESS, IN_KERNEL } Context;

// One address of a chain.
typedef struct {
  uint64_t address;
  Context context;
  bool is_return_address;
  StackId stack;  // from the root to this address, once that is known
} Link;

static bool split_chain(Stacks *stacks, Error *error) {
  const uint64_t *chain = BUFFER_ITEMS(uint64_t, &stacks->chain);
  size_t count = BUFFER_COUNT(uint64_t, &stacks->chain);
  stacks->links.size = 0;
  if (stacks->chain.failed || !buffer_reserve(&stacks->links, count * sizeof(Link)))
    return FAIL_MEMORY(error);
  Link *links = BUFFER_ITEMS(Link, &stacks->links);
  size_t link_count = 0;
  Context context = ELSEWHERE;
  bool follows_mark = true;
  for (size_t i = 0; i < count; i++) {
    if (is_context_mark(chain[i])) {
      context = chain[i] == PERF_CONTEXT_USER     ? IN_PROCESS
                : chain[i] == PERF_CONTEXT_KERNEL ? IN_KERNEL
                                                  : ELSEWHERE;
    } else {
      links[link_count++] = (Link){chain[i], context, .is_return_address = !follows_mark};
    }
    follows_mark = is_context_mark(chain[i]);
  }
  stacks->links.size = link_count * sizeof(Link);
  return true;
}

// Returns `parent` with the frames at one address on top.
static StackId extend(Stacks *stacks, StackId parent, const Link *link, const AddressSpace *space) {
  Machine *machine = stacks->chains.machine;
  bool is_kernel = link->context == IN_KERNEL;
  const Region *region =
      link->context == ELSEWHERE
          ? NULL
          : address_space_find(is_kernel ? &machine->kernel : space, link->address);
  uint32_t module = region ? region->module : is_kernel ? machine->kernel_module : 0;
  uint64_t address = region ? region_offset_of(region, link->address) : link->address;
  FrameIds frames = modules_frames(&machine->modules, module, address, link->is_return_address);
  while (frames.count--) parent = reading_stack(machine->reading, parent, frames.ids[frames.count]);
  return parent;
}

static bool is_same_place(const Link *a, const Link *b) {
  return a->address == b->address && a->context == b->context &&
         a->is_return_address == b->is_return_address;
}

static RecentStack *find_recent(Stacks *stacks, int32_t tid, const AddressSpace *space) {
  RecentStack *recent = &stacks->recent[(uint32_t)tid % RECENT_STACK_COUNT];
  uint64_t kernel_version = stacks->chains.machine->kernel.version;
  if (recent->user_version != space->version || recent->kernel_version != kernel_version)
    recent->links.size = 0;
  recent->user_version = space->version;
  recent->kernel_version = kernel_version;
  return recent;
}

StackId stacks_find(Stacks *stacks, const PerfSample *sample, int64_t offset) {
  const Reading *reading = stacks->chains.machine->reading;
  const AddressSpace *space = machine_space(stacks->chains.machine, sample->pid);
  stacks->chain.size = 0;
  if (!chains_add(&stacks->chains, sample, space, &stacks->chain))
    warnings_add(reading->warnings, WARNING_CUT_STACK, offset);
  if (!split_chain(stacks, reading->error)) return 0;

  Link *links = BUFFER_ITEMS(Link, &stacks->links);
  size_t left = BUFFER_COUNT(Link, &stacks->links);
  Buffer *known = &find_recent(stacks, sample->tid, space)->links;
  size_t shared = 0;
  StackId stack = 0;
  for (; left && shared < BUFFER_COUNT(Link, known); left--, shared++) {
    const Link *link = BUFFER_ITEMS(Link, known) + shared;
    if (!is_same_place(link, &links[left - 1])) break;
    stack = link->stack;
  }
  known->size = shared * sizeof(Link);
  while (left--) {
    stack = links[left].stack = extend(stacks, stack, &links[left], space);
    BUFFER_PUSH(known, links[left]);
  }
  return buffer_check(known, reading->error) ? stack : 0;
}

void stacks_free(Stacks *stacks) {
  chains_free(&stacks->chains);
  for (size_t i = 0; i < RECENT_STACK_COUNT; i++) buffer_free(&stacks->recent[i].links);
  BUFFERS_FREE(&stacks->chain, &stacks->links);
}

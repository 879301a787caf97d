#include "formats/perf_data/chain.h"

// Since Linux 6.19. It is followed by a cookie, which links to a later record.
static const uint64_t CONTEXT_USER_DEFERRED = (uint64_t)-640;

// A copy of 64 KiB cannot hold more.
enum { MAX_UNWOUND_FRAMES = 8192 };

// How perf numbers an architecture's registers: arch/*/include/uapi/asm/perf_regs.h in Linux.
typedef struct {
  const char *names[2];
  uint64_t usual_mask;  // what `--call-graph dwarf` records
  const Architecture *architecture;
  unsigned pc;
  int8_t dwarf_numbers[MAX_REGISTERS];  // -1 for none
} RegisterSet;

enum { ARM64_VECTOR_GRANULE = 46 };

static const RegisterSet REGISTER_SETS[] = {
    {{"x86_64", "amd64"}, 0xff0fff, &ARCHITECTURE_X86_64, 8, {0,  3,  2,  1,  4,  5,  6,  7,
                                                              16, -1, -1, -1, -1, -1, -1, -1,
                                                              8,  9,  10, 11, 12, 13, 14, 15,
                                                              -1, -1, -1, -1, -1, -1, -1, -1}},
    {{"aarch64", "arm64"}, 0x1ffffffff, &ARCHITECTURE_ARM64, 32, {0,  1,  2,  3,  4,  5,  6,  7,
                                                                  8,  9,  10, 11, 12, 13, 14, 15,
                                                                  16, 17, 18, 19, 20, 21, 22, 23,
                                                                  24, 25, 26, 27, 28, 29, 30, 31}},
};

static void push(Buffer *out, uint64_t entry) { BUFFER_PUSH(out, entry); }

// Returns NULL for another architecture. A recording that was cut does not name its own.
static const RegisterSet *find_register_set(const Chains *chains, const PerfSample *sample) {
  const char *arch = chains->machine->modules.header->arch.text;
  uint64_t mask = sample->attribute->sample_regs_user & ~(1ULL << ARM64_VECTOR_GRANULE);
  for (size_t i = 0; sample->has_64_bit_registers && i < COUNT_OF(REGISTER_SETS); i++) {
    const RegisterSet *set = &REGISTER_SETS[i];
    if (*arch ? !strcmp(arch, set->names[0]) || !strcmp(arch, set->names[1])
              : mask == set->usual_mask) {
      return set;
    }
  }
  return NULL;
}

static UnwindState initial_state(const RegisterSet *set, const PerfSample *sample) {
  UnwindState state = {set->architecture, .stack = sample->stack};
  uint64_t mask = sample->attribute->sample_regs_user;
  for (size_t i = 0; mask; mask &= mask - 1, i++) {
    unsigned number = (unsigned)__builtin_ctzll(mask);
    uint64_t value = word_at(sample->registers, i);
    if (number == set->pc) state.pc = value;
    if (number < MAX_REGISTERS && set->dwarf_numbers[number] >= 0)
      registers_set(&state.registers, (unsigned)set->dwarf_numbers[number], value);
  }
  state.stack_start = state.registers.values[set->architecture->stack_pointer];
  return state;
}

static UnwindResult step(Chains *chains, const Region *region, bool is_return_address,
                         UnwindState *state) {
  uint64_t address = region_offset_of(region, state->pc) - is_return_address;
  Module *module = modules_locate(&chains->machine->modules, region->module, &address);
  return unwind_frame(&chains->unwinder, module, address, state, chains->machine->reading->error);
}

static bool add_unwound(Chains *chains, UnwindState state, const AddressSpace *space, Buffer *out) {
  UnwindResult result = UNWOUND_TO_INTERRUPTED;
  for (size_t depth = 0; depth < MAX_UNWOUND_FRAMES; depth++) {
    uint64_t pc = state.pc;
    const Region *region = address_space_find(space, pc);
    // A return address outside all code is a sign that the last step went wrong.
    if ((!region && depth) || is_context_mark(pc)) break;
    bool is_return_address = result == UNWOUND_TO_CALLER;
    result = region ? step(chains, region, is_return_address, &state) : UNWIND_FAILED;
    // A signal handler returns to the first instruction of its trampoline, which has no call.
    if (!is_return_address || result == UNWOUND_TO_INTERRUPTED) push(out, PERF_CONTEXT_USER);
    push(out, pc);
    if (result == UNWOUND_ALL || result == UNWIND_FAILED) break;
  }
  return result == UNWOUND_ALL;
}

// On arm64 a leaf has no frame record, so the kernel misses its caller. perf therefore records the
// link register, and the leaf's rules say whether that holds the return address. Returns 0 if not.
static uint64_t find_leaf_caller(Chains *chains, const PerfSample *sample, uint64_t leaf,
                                 const AddressSpace *space) {
  const RegisterSet *set = find_register_set(chains, sample);
  const Region *region = address_space_find(space, leaf);
  if (!set || set->architecture != &ARCHITECTURE_ARM64 || !region) return 0;
  UnwindState state = initial_state(set, sample);
  state.pc = leaf;
  return step(chains, region, false, &state) == UNWOUND_TO_CALLER ? state.pc : 0;
}

// Adds the chain that the kernel recorded, from the mark at `first`, which is PERF_CONTEXT_USER.
static void add_user_part(Chains *chains, const PerfSample *sample, size_t first,
                          const AddressSpace *space, Buffer *out) {
  size_t count = word_count(sample->callchain);
  for (size_t i = first; i < count; i++) {
    uint64_t entry = word_at(sample->callchain, i);
    push(out, entry);
    if (i != first + 1 || !sample->registers.size) continue;
    uint64_t caller = find_leaf_caller(chains, sample, entry, space);
    if (caller && (i + 1 == count || caller != word_at(sample->callchain, i + 1)))
      push(out, caller);
  }
}

// Each branch is a call that has not returned, and its source is the call instruction itself.
static void add_calls(const PerfSample *sample, Buffer *out) {
  for (size_t i = 0; i < word_count(sample->branches); i += BRANCH_WORDS) {
    push(out, PERF_CONTEXT_USER);
    push(out, word_at(sample->branches, i));
  }
}

static uint64_t context_of(const PerfSample *sample) {
  switch (sample->cpu_mode) {
    case PERF_RECORD_MISC_KERNEL:
      return PERF_CONTEXT_KERNEL;
    case PERF_RECORD_MISC_USER:
    case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
      return PERF_CONTEXT_USER;
    default:
      return PERF_CONTEXT_GUEST;
  }
}

static bool reaches_depth_limit(const PerfSample *sample) {
  size_t limit = sample->attribute->sample_max_stack;
  if (!limit) limit = PERF_MAX_STACK_DEPTH;
  size_t count = word_count(sample->callchain);
  if (count < limit) return false;
  size_t addresses = 0;
  for (size_t i = 0; i < count; i++) addresses += !is_context_mark(word_at(sample->callchain, i));
  return addresses == limit;
}

// Adds what comes before the chain's part in user space, and returns the index of that.
static size_t add_kernel_part(const PerfSample *sample, Buffer *out) {
  size_t count = word_count(sample->callchain);
  if (count && !is_context_mark(word_at(sample->callchain, 0))) push(out, context_of(sample));
  size_t i = 0;
  for (; i < count; i++) {
    uint64_t entry = word_at(sample->callchain, i);
    if (entry == PERF_CONTEXT_USER || entry == CONTEXT_USER_DEFERRED) break;
    push(out, entry);
  }
  return i;
}

bool chains_add(Chains *chains, const PerfSample *sample, const AddressSpace *space, Buffer *out) {
  const Attribute *attribute = sample->attribute;
  size_t start = out->size;
  size_t count = word_count(sample->callchain);
  size_t user = add_kernel_part(sample, out);
  bool has_copy = attribute->sample_type & PERF_SAMPLE_STACK_USER && sample->registers.size;
  const RegisterSet *set = has_copy ? find_register_set(chains, sample) : NULL;
  bool is_whole;
  if (set && (user == count || sample->stack.size)) {
    is_whole = add_unwound(chains, initial_state(set, sample), space, out);
  } else if (user < count && word_at(sample->callchain, user) == CONTEXT_USER_DEFERRED) {
    is_whole = false;
  } else if (attribute->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK &&
             sample->branches.size && user + 1 < count) {
    push(out, PERF_CONTEXT_USER);
    push(out, word_at(sample->callchain, user + 1));
    add_calls(sample, out);
    is_whole = true;
  } else {
    add_user_part(chains, sample, user, space, out);
    is_whole = !(has_copy && user == count) && !reaches_depth_limit(sample);
  }
  if (out->size - start <= WORD && attribute->sample_type & PERF_SAMPLE_IP) {
    push(out, context_of(sample));
    push(out, sample->ip);
  }
  return is_whole;
}

void chains_free(Chains *chains) { unwinder_free(&chains->unwinder); }

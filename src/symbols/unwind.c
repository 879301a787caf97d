#include "symbols/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/numbers.h"

const Architecture ARCHITECTURE_X86_64 = {.stack_pointer = 7,
                                          .frame_pointer = 6,
                                          .return_address = 16,
                                          .register_count = 17,
                                          .address_mask = UINT64_MAX};

const Architecture ARCHITECTURE_ARM64 = {.stack_pointer = 31,
                                         .frame_pointer = 29,
                                         .return_address = 30,
                                         .register_count = 32,
                                         .address_mask = (1ULL << 48) - 1};

// The rules that compilers and hand-written assembly have are far shorter.
enum { MAX_OPERATIONS = 32 };

// The canonical frame address: the stack pointer before the call. Other rules count from it.
enum { CFA = MAX_REGISTERS };

// An expression for the CFA, or for where the caller's value of a register is.
typedef struct {
  uint32_t target;
  uint32_t count;
  size_t first;  // in Unwinder.operations
} Rule;

// A register that has no rule keeps its value.
typedef struct {
  size_t first;  // in Unwinder.rules; the rule for the CFA
  size_t count;  // 0 if the module has none for this address
  bool is_signal_frame;
  bool is_outermost;
} RuleSet;

static void add_rule(Unwinder *unwinder, unsigned target, const Dwarf_Op *operations,
                     size_t count) {
  Rule rule = {target, count > MAX_OPERATIONS ? 0 : (uint32_t)count,
               BUFFER_COUNT(Dwarf_Op, &unwinder->operations)};
  buffer_append(&unwinder->operations, operations, rule.count * sizeof *operations);
  BUFFER_PUSH(&unwinder->rules, rule);
}

static RuleSet copy_rules(Unwinder *unwinder, Dwarf_Frame *frame,
                          const Architecture *architecture) {
  RuleSet set = {.first = BUFFER_COUNT(Rule, &unwinder->rules)};
  Dwarf_Op *operations;
  size_t count;
  int return_address = dwarf_frame_info(frame, NULL, NULL, &set.is_signal_frame);
  if (return_address != (int)architecture->return_address ||
      dwarf_frame_cfa(frame, &operations, &count) != 0) {
    return (RuleSet){0};
  }
  add_rule(unwinder, CFA, operations, count);
  for (unsigned number = 0; number < architecture->register_count; number++) {
    Dwarf_Op storage[3];
    if (dwarf_frame_register(frame, (int)number, storage, &operations, &count) != 0) {
      add_rule(unwinder, number, NULL, 0);
    } else if (count) {
      add_rule(unwinder, number, operations, count);
    } else if (operations && number == architecture->return_address) {
      set.is_outermost = true;  // it is "undefined", as opposed to "same value"
    }
  }
  set.count = BUFFER_COUNT(Rule, &unwinder->rules) - set.first;
  return set;
}

// Returns NULL on failure.
static const RuleSet *find_rules(Unwinder *unwinder, Module *module, uint64_t address,
                                 const Architecture *architecture, Error *error) {
  const uint64_t place[] = {(uintptr_t)module, (uintptr_t)architecture, address};
  uint32_t id = interner_add(&unwinder->places, KEY_OF(place), error);
  if (id > BUFFER_COUNT(RuleSet, &unwinder->rule_sets)) {
    Dwarf_Frame *frame = module_call_frame(module, address, error);
    RuleSet set = frame ? copy_rules(unwinder, frame, architecture) : (RuleSet){0};
    free(frame);
    BUFFER_PUSH(&unwinder->rule_sets, set);
  }
  bool ok = id && buffer_check(&unwinder->rule_sets, error) &&
            buffer_check(&unwinder->rules, error) && buffer_check(&unwinder->operations, error);
  return ok ? BUFFER_ITEMS(RuleSet, &unwinder->rule_sets) + (id - 1) : NULL;
}

static bool read_register(const UnwindState *state, uint64_t number, uint64_t *value) {
  if (number >= MAX_REGISTERS || !(state->registers.known >> number & 1)) return false;
  *value = state->registers.values[number];
  return true;
}

static bool read_stack(const UnwindState *state, uint64_t address, uint64_t *value) {
  uint64_t offset = address - state->stack_start;
  if (state->stack.size < sizeof *value || offset > state->stack.size - sizeof *value) return false;
  *value = load_le64(state->stack.data + offset);
  return true;
}

// For an operation that takes no operand. `cfa` is NULL if unknown.
static bool load(const Dwarf_Op *operation, const UnwindState *state, const uint64_t *cfa,
                 uint64_t *value) {
  unsigned atom = operation->atom;
  if (atom == DW_OP_call_frame_cfa && cfa) {
    *value = *cfa;
  } else if (atom == DW_OP_bregx && read_register(state, operation->number, value)) {
    *value += operation->number2;
  } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31 &&
             read_register(state, atom - DW_OP_breg0, value)) {
    *value += operation->number;
  } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    *value = atom - DW_OP_lit0;
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    *value = operation->number;
  } else {
    return false;
  }
  return true;
}

// For an operation that takes two.
static bool combine(unsigned atom, uint64_t *left, uint64_t right) {
  switch (atom) {
    case DW_OP_plus:
      *left += right;
      return true;
    case DW_OP_minus:
      *left -= right;
      return true;
    case DW_OP_mul:
      *left *= right;
      return true;
    case DW_OP_and:
      *left &= right;
      return true;
    case DW_OP_shl:
      *left = right < 64 ? *left << right : 0;
      return true;
    case DW_OP_ge:
      *left = (int64_t)*left >= (int64_t)right;
      return true;
    default:
      return atom == DW_OP_drop;
  }
}

// Gives the CFA, or the caller's value of the register. It knows the operations that are found in
// PLTs, signal trampolines and functions that realign their stack.
static bool evaluate(const Unwinder *unwinder, const Rule *rule, const UnwindState *state,
                     const uint64_t *cfa, uint64_t *result) {
  uint64_t values[MAX_OPERATIONS];
  size_t depth = 0;
  bool is_location = rule->target != CFA;
  for (size_t i = 0; i < rule->count; i++) {
    const Dwarf_Op *operation = BUFFER_ITEMS(Dwarf_Op, &unwinder->operations) + rule->first + i;
    if (operation->atom == DW_OP_regx) return read_register(state, operation->number, result);
    if (operation->atom == DW_OP_stack_value) {
      is_location = false;
    } else if (depth && operation->atom == DW_OP_plus_uconst) {
      values[depth - 1] += operation->number;
    } else if (depth && operation->atom == DW_OP_deref) {
      if (!read_stack(state, values[depth - 1], &values[depth - 1])) return false;
    } else if (load(operation, state, cfa, &values[depth])) {
      depth++;
    } else if (depth >= 2 && combine(operation->atom, &values[depth - 2], values[depth - 1])) {
      depth--;
    } else {
      return false;
    }
  }
  if (!depth) return false;
  *result = values[depth - 1];
  if (!is_location) return true;
  // After an epilogue has popped a register, gcc's rules still name its slot. That is below the
  // stack pointer, and so not in the copy.
  bool was_popped = state->stack.size && *result < state->stack_start &&
                    rule->target != state->architecture->return_address;
  return was_popped ? read_register(state, rule->target, result)
                    : read_stack(state, *result, result);
}

static void apply_rules(const Unwinder *unwinder, const RuleSet *set, UnwindState *state) {
  const Rule *rules = BUFFER_ITEMS(Rule, &unwinder->rules) + set->first;
  unsigned stack_pointer = state->architecture->stack_pointer;
  Registers caller = state->registers;
  uint64_t cfa;
  bool has_cfa = evaluate(unwinder, rules, state, NULL, &cfa);
  caller.known &= ~(1U << stack_pointer);
  if (has_cfa) registers_set(&caller, stack_pointer, cfa);
  for (size_t i = 1; i < set->count; i++) {
    uint64_t value;
    if (evaluate(unwinder, &rules[i], state, has_cfa ? &cfa : NULL, &value)) {
      registers_set(&caller, rules[i].target, value);
    } else {
      caller.known &= ~(1U << rules[i].target);
    }
  }
  state->registers = caller;
}

// On both architectures, a frame pointer points to that of the caller and then the return address.
static UnwindResult follow_frame_pointer(UnwindState *state) {
  const Architecture *architecture = state->architecture;
  uint64_t frame;
  uint64_t outer_frame;
  uint64_t return_address;
  if (!read_register(state, architecture->frame_pointer, &frame)) return UNWIND_FAILED;
  if (!frame) return UNWOUND_ALL;
  if (!read_stack(state, frame, &outer_frame) ||
      !read_stack(state, frame + sizeof frame, &return_address)) {
    return UNWIND_FAILED;
  }
  state->registers.known = 0;
  registers_set(&state->registers, architecture->frame_pointer, outer_frame);
  registers_set(&state->registers, architecture->stack_pointer, frame + 2 * sizeof frame);
  registers_set(&state->registers, architecture->return_address, return_address);
  return UNWOUND_TO_CALLER;
}

UnwindResult unwind_frame(Unwinder *unwinder, Module *module, uint64_t address, UnwindState *state,
                          Error *error) {
  const Architecture *architecture = state->architecture;
  const RuleSet *set = module ? find_rules(unwinder, module, address, architecture, error) : NULL;
  if (set && set->is_outermost) return UNWOUND_ALL;
  const uint64_t *stack_pointer = &state->registers.values[architecture->stack_pointer];
  uint64_t callee_stack_pointer = *stack_pointer;
  uint64_t callee_pc = state->pc;
  UnwindResult result;
  if (set && set->count) {
    apply_rules(unwinder, set, state);
    result = set->is_signal_frame ? UNWOUND_TO_INTERRUPTED : UNWOUND_TO_CALLER;
  } else {
    result = follow_frame_pointer(state);
  }
  if (result == UNWOUND_ALL || result == UNWIND_FAILED) return result;
  if (!read_register(state, architecture->return_address, &state->pc)) return UNWIND_FAILED;
  state->pc &= architecture->address_mask;
  if (!state->pc) return UNWOUND_ALL;
  bool has_advanced = *stack_pointer > callee_stack_pointer ||
                      (*stack_pointer == callee_stack_pointer && state->pc != callee_pc);
  return has_advanced ? result : UNWIND_FAILED;
}

void unwinder_free(Unwinder *unwinder) {
  interner_free(&unwinder->places);
  BUFFERS_FREE(&unwinder->rule_sets, &unwinder->rules, &unwinder->operations);
}

#include "symbols/unwind.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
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

// Each session has one made-up thread, whose innermost frame is the one to unwind.
enum { THREAD_ID = 1 };

// One call of libdwfl.
typedef struct {
  const UnwindState *callee;
  uint64_t address;  // of the callee, in the session
  unsigned frame_count;
  bool has_read;
  bool has_missed;  // a read was outside the copy of the stack
  Registers caller;
} Step;

typedef struct {
  Dwfl *dwfl;
  Elf *file;
  Dwarf_Addr bias;  // from the file's addresses to the session's
  Step step;
} Session;

// What the rules at an address say and libdwfl does not pass on. It ends a stack that is whole and
// one that is cut in the same way.
typedef struct {
  Session *session;  // NULL if libdwfl cannot follow the rules
  bool has_rules;
  bool is_signal_frame;
  bool is_outermost;
} Place;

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

// Shares the open file. With a reference, elf_begin only counts one more user of it.
static int lend_file(Dwfl_Module *module, void **session, const char *name, Dwarf_Addr base,
                     char **path, Elf **file) {
  (void)module, (void)name, (void)base;
  *path = NULL;
  *file = elf_begin(-1, ELF_C_READ, ((Session *)*session)->file);
  return -1;
}

static int find_no_file(Dwfl_Module *module, void **session, const char *name, Dwarf_Addr base,
                        const char *path, const char *link, GElf_Word crc, char **found_path) {
  (void)module, (void)session, (void)name, (void)base, (void)path, (void)link, (void)crc;
  *found_path = NULL;
  return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *step, void **thread) {
  (void)dwfl;
  if (*thread) return 0;
  *thread = step;
  return THREAD_ID;
}

static bool give_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *context) {
  (void)dwfl;
  Step *step = context;
  bool ok = read_stack(step->callee, address, value);
  step->has_read = true;
  step->has_missed |= !ok;
  return ok;
}

static bool give_registers(Dwfl_Thread *thread, void *context) {
  const Step *step = context;
  dwfl_thread_state_register_pc(thread, step->address);
  for (unsigned number = 0; number < step->callee->architecture->register_count; number++) {
    uint64_t value;
    if (read_register(step->callee, number, &value) &&
        !dwfl_thread_state_registers(thread, (int)number, 1, &value))
      return false;
  }
  return true;
}

// A register that libdwfl has no value for keeps the callee's. After an epilogue has popped one,
// gcc's rules still name its slot, which is below the stack pointer and so not in the copy.
static int take_frame(Dwfl_Frame *frame, void *context) {
  Step *step = context;
  if (++step->frame_count == 1) return DWARF_CB_OK;
  const Architecture *architecture = step->callee->architecture;
  step->caller = step->callee->registers;
  step->caller.known &= ~(1U << architecture->stack_pointer | 1U << architecture->return_address);
  for (unsigned number = 0; number < architecture->register_count; number++) {
    Dwarf_Word value;
    if (dwfl_frame_reg(frame, number, &value) == 0) registers_set(&step->caller, number, value);
  }
  return DWARF_CB_ABORT;
}

static void session_close(Session *session) {
  if (session) dwfl_end(session->dwfl);
  free(session);
}

// Returns NULL on failure, and without an error if libdwfl cannot use the file.
static Session *session_open(Elf *file, Error *error) {
  static const Dwfl_Callbacks FILE_CALLBACKS = {.find_elf = lend_file,
                                                .find_debuginfo = find_no_file};
  static const Dwfl_Thread_Callbacks THREAD_CALLBACKS = {.next_thread = next_thread,
                                                         .memory_read = give_memory,
                                                         .set_initial_registers = give_registers};
  Session *session = allocate(sizeof *session, error);
  if (!session) return NULL;
  *session = (Session){.dwfl = dwfl_begin(&FILE_CALLBACKS), .file = file};
  Dwfl_Module *module = session->dwfl ? dwfl_report_module(session->dwfl, "", 0, UINT64_MAX) : NULL;
  if (module || FAIL_MEMORY(error)) {
    void **context;
    dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
    *context = session;
    if (dwfl_report_end(session->dwfl, NULL, NULL) == 0 &&
        dwfl_module_getelf(module, &session->bias) &&
        dwfl_attach_state(session->dwfl, file, THREAD_ID, &THREAD_CALLBACKS, &session->step))
      return session;
  }
  session_close(session);
  return NULL;
}

static Session *find_session(Unwinder *unwinder, Elf *file, Error *error) {
  uintptr_t key = (uintptr_t)file;
  uint32_t id = interner_add(&unwinder->files, KEY_OF(key), error);
  buffer_zero_extend(&unwinder->sessions, id * sizeof(Session *));
  if (!id || !buffer_check(&unwinder->sessions, error)) return NULL;
  Session **session = BUFFER_ITEMS(Session *, &unwinder->sessions) + (id - 1);
  if (!*session) *session = session_open(file, error);
  return *session;
}

// libdwfl can crash on DW_OP_div and DW_OP_deref_size, and it leaks memory on an operation that it
// does not know and on an endless loop. Uploaded binaries may hold anything, so it gets only these.
static bool is_safe_operation(unsigned atom) {
  return atom == DW_OP_deref || (atom >= DW_OP_const1u && atom <= DW_OP_rot) ||
         (atom >= DW_OP_abs && atom <= DW_OP_ne && atom != DW_OP_div && atom != DW_OP_bra) ||
         (atom >= DW_OP_lit0 && atom <= DW_OP_regx) || atom == DW_OP_bregx ||
         atom == DW_OP_call_frame_cfa || atom == DW_OP_stack_value;
}

static bool is_safe_expression(const Dwarf_Op *operations, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!is_safe_operation(operations[i].atom)) return false;
  return true;
}

static bool are_safe(Dwarf_Frame *rules) {
  enum { LIBDWFL_REGISTER_LIMIT = 192 };
  Dwarf_Op storage[3];
  Dwarf_Op *operations;
  size_t count;
  if (dwarf_frame_cfa(rules, &operations, &count) == 0 && !is_safe_expression(operations, count))
    return false;
  for (int number = 0; number < LIBDWFL_REGISTER_LIMIT; number++) {
    if (dwarf_frame_register(rules, number, storage, &operations, &count) == 0 &&
        !is_safe_expression(operations, count))
      return false;
  }
  return true;
}

static bool is_undefined(Dwarf_Frame *rules, int number) {
  Dwarf_Op storage[3];
  Dwarf_Op *operations;
  size_t count;
  return dwarf_frame_register(rules, number, storage, &operations, &count) == 0 && !count &&
         operations;
}

static Place describe_place(Unwinder *unwinder, Module *module, uint64_t address,
                            const Architecture *architecture, Error *error) {
  Place place = {0};
  Elf *file;
  Dwarf_Frame *rules = module_call_frame(module, address, &file, error);
  int return_address = (int)architecture->return_address;
  if (rules && dwarf_frame_info(rules, NULL, NULL, &place.is_signal_frame) == return_address) {
    place.has_rules = true;
    if (are_safe(rules)) place.session = find_session(unwinder, file, error);
    place.is_outermost = is_undefined(rules, return_address);
  }
  free(rules);
  return place;
}

static Place find_place(Unwinder *unwinder, Module *module, uint64_t address,
                        const Architecture *architecture, Error *error) {
  const uint64_t key[] = {(uintptr_t)module, (uintptr_t)architecture, address};
  uint32_t id = interner_add(&unwinder->place_keys, KEY_OF(key), error);
  if (id > BUFFER_COUNT(Place, &unwinder->places)) {
    Place place = describe_place(unwinder, module, address, architecture, error);
    BUFFER_PUSH(&unwinder->places, place);
  }
  bool ok = id && buffer_check(&unwinder->places, error);
  return ok ? BUFFER_ITEMS(Place, &unwinder->places)[id - 1] : (Place){0};
}

static UnwindResult follow_rules(Place place, uint64_t address, UnwindState *state) {
  if (!place.session) return UNWIND_FAILED;
  Step *step = &place.session->step;
  *step = (Step){.callee = state, .address = address + place.session->bias};
  int status = dwfl_getthread_frames(place.session->dwfl, THREAD_ID, take_frame, step);
  if (step->frame_count < 2) {
    // libdwfl gives no frame for a return address of 0, nor for one that it could not read.
    return status == 0 && step->has_read && !step->has_missed ? UNWOUND_ALL : UNWIND_FAILED;
  }
  state->registers = step->caller;
  return place.is_signal_frame ? UNWOUND_TO_INTERRUPTED : UNWOUND_TO_CALLER;
}

// On both architectures, a frame pointer points to that of the caller and then the return address.
// libdwfl has this fallback too, but only once it has a file, and code from a JIT has none.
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
  Place place = module ? find_place(unwinder, module, address, architecture, error) : (Place){0};
  if (place.is_outermost) return UNWOUND_ALL;
  const uint64_t *stack_pointer = &state->registers.values[architecture->stack_pointer];
  uint64_t callee_stack_pointer = *stack_pointer;
  uint64_t callee_pc = state->pc;
  UnwindResult result =
      place.has_rules ? follow_rules(place, address, state) : follow_frame_pointer(state);
  if (result == UNWOUND_ALL || result == UNWIND_FAILED) return result;
  if (!read_register(state, architecture->return_address, &state->pc)) return UNWIND_FAILED;
  state->pc &= architecture->address_mask;
  if (!state->pc) return UNWOUND_ALL;
  bool has_advanced = *stack_pointer > callee_stack_pointer ||
                      (*stack_pointer == callee_stack_pointer && state->pc != callee_pc);
  return has_advanced ? result : UNWIND_FAILED;
}

void unwinder_free(Unwinder *unwinder) {
  for (size_t i = 0; i < BUFFER_COUNT(Session *, &unwinder->sessions); i++)
    session_close(BUFFER_ITEMS(Session *, &unwinder->sessions)[i]);
  interner_free(&unwinder->place_keys);
  interner_free(&unwinder->files);
  BUFFERS_FREE(&unwinder->places, &unwinder->sessions);
}

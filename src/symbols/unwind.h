// Finds a frame's caller from its registers and a copy of its stack, with the unwinder of libdwfl.
// That is given one frame at a time, at the addresses of its file. So there is one session for each
// file, however many processes map it and wherever they do, and libdwfl opens nothing itself. A
// zeroed Unwinder is empty, and its owner calls unwinder_free. The modules must outlive it.
#ifndef TRACED_SYMBOLS_UNWIND_H
#define TRACED_SYMBOLS_UNWIND_H

#include "base/interner.h"
#include "symbols/module.h"

// Registers have their numbers in DWARF.
typedef struct {
  unsigned stack_pointer;
  unsigned frame_pointer;
  unsigned return_address;
  unsigned register_count;
  uint64_t address_mask;  // clears the signature that a return address may have
} Architecture;

extern const Architecture ARCHITECTURE_X86_64;
extern const Architecture ARCHITECTURE_ARM64;

enum { MAX_REGISTERS = 32 };

typedef struct {
  uint64_t values[MAX_REGISTERS];
  uint32_t known;  // a bit for each
} Registers;

static inline void registers_set(Registers *registers, unsigned number, uint64_t value) {
  registers->values[number] = value;
  registers->known |= 1U << number;
}

typedef struct {
  const Architecture *architecture;
  Text stack;  // borrowed
  uint64_t stack_start;
  uint64_t pc;
  Registers registers;
} UnwindState;

typedef enum {
  UNWOUND_TO_CALLER,       // `pc` is now a return address
  UNWOUND_TO_INTERRUPTED,  // the frame was a signal's, and `pc` is the instruction that it stopped
  UNWOUND_ALL,             // the frame is the outermost
  UNWIND_FAILED,           // usually because the copy of the stack ends
} UnwindResult;

typedef struct {
  Interner place_keys;  // a module and an address
  Buffer places;        // Place, by id in `place_keys`
  Interner files;       // Elf *
  Buffer sessions;      // Session *, by id in `files`
} Unwinder;

// Turns `state` into that of the caller. `address` is its `pc` within `module`, less 1 if that is a
// return address. Where there are no rules, or `module` is NULL, it follows the frame pointer.
UnwindResult unwind_frame(Unwinder *unwinder, Module *module, uint64_t address, UnwindState *state,
                          Error *error);

void unwinder_free(Unwinder *unwinder);

#endif

// A stack frame, as readers pass it to the builder and as it is read from a stored trace. It
// borrows its texts.
//
// An address does not depend on where the module was loaded, so that runs compare. It is the offset
// in the module's file wherever a recording tells that; AddressKind has the exceptions.
//
// It is stored as recorded. A leaf has the instruction that was interrupted, and so has the frame
// that entered the kernel. Any other caller has its return address, or that minus 1, depending on
// the unwinder. Either way `address - 1` is inside the call, so that is where its symbol is looked
// up. Inlined frames share the address of the frame that holds them.
#ifndef TRACED_STORE_TRACEFILE_FRAME_H
#define TRACED_STORE_TRACEFILE_FRAME_H

#include "base/buffer.h"
#include "store/db/db.h"

typedef enum {
  // `pc - mapping start + mapping offset`, with or without PIE. It needs no binary to be known.
  ADDRESS_OFFSET,
  // The distance from the first loaded segment, which is all that samply records. It equals the
  // offset in most files that GNU ld links, but not in those of lld.
  ADDRESS_RELATIVE,
  // The address at run time: in the kernel or a JIT's code, which are in no file, or where the
  // recording does not say where the module was loaded. Of binaries, it fits only one without PIE.
  ADDRESS_ABSOLUTE,
} AddressKind;

// The binary that an address is in.
typedef struct {
  Text file;      // its path as recorded, or a name such as "[kernel.kallsyms]"
  Text build_id;  // hexadecimal, and stored in lowercase; empty if unknown
  AddressKind kind;
} Mapping;

// Unknown members are NO_TEXT or 0. Lines and columns count from 1.
typedef struct {
  Text name;
  Text file;    // empty also means unknown
  Text module;  // the library or program
  Text category;
  int64_t line;        // the line being executed
  int64_t start_line;  // where the function is defined
  int64_t start_column;
  Text line_file;   // the file of `line`, if that is not `file`
  Mapping mapping;  // without a `file`, the frame has no address
  uint64_t address;
} Frame;

// Converts to and from `mappings.address_kind`. An unknown name reads as ADDRESS_ABSOLUTE.
const char *address_kind_name(AddressKind kind);
AddressKind address_kind_named(Text name);

// Whether a mapping's file stands for the kernel, or for code that a JIT generated.
bool is_kernel_file(Text file);
bool is_jit_file(Text file);

// Returns the name of code that has no symbol, such as "libc.so.6+0x1327". That is the text of
// `out`, which it empties first and the caller checks.
Text address_name(Text file, uint64_t address, Buffer *out);

// Whether the frame has an address, and is named after it.
bool frame_lacks_symbol(const Frame *frame);

// The columns that frame_in_row reads, for a query that joins `frames f` and `functions fn`.
#define FRAME_COLUMNS                                                               \
  "f.name, fn.file, fn.module, f.category, f.line, fn.start_line, fn.start_column," \
  " nullif(f.file, fn.file)"

enum { FRAME_COLUMN_COUNT = 8 };

// `first` is the index of the first of FRAME_COLUMNS. The texts are valid until the next step.
static inline Frame frame_in_row(sqlite3_stmt *row, int first) {
  return (Frame){.name = db_column_text(row, first),
                 .file = db_column_text(row, first + 1),
                 .module = db_column_text(row, first + 2),
                 .category = db_column_text(row, first + 3),
                 .line = sqlite3_column_int64(row, first + 4),
                 .start_line = sqlite3_column_int64(row, first + 5),
                 .start_column = sqlite3_column_int64(row, first + 6),
                 .line_file = db_column_text(row, first + 7)};
}

#endif

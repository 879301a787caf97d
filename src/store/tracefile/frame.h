// A stack frame, as readers pass it to the builder and as it is read from a stored trace. It
// borrows its texts.
//
// An address does not depend on where the module was loaded, so that runs compare:
//
// - It is the offset in the module's file, `pc - mapping start + mapping offset`, with or without
//   PIE. That is all that a recording can tell without the binary.
// - Where a profiler has only the distance from the module's first loaded segment, as samply does,
//   it is that, and the mapping says so. The two are equal in most files that GNU ld links.
// - Code that is in no file, that of the kernel or a JIT, has its address at run time.
//
// It is stored as recorded. A leaf has the instruction that was interrupted, and so has the frame
// that entered the kernel. Any other caller has its return address, or that minus 1, depending on
// the unwinder. Either way `address - 1` is inside the call, so that is where its symbol is looked
// up. Inlined frames share the address of the frame that holds them.
#ifndef TRACED_STORE_TRACEFILE_FRAME_H
#define TRACED_STORE_TRACEFILE_FRAME_H

#include "store/db/db.h"

// The binary that an address is in.
typedef struct {
  Text file;        // its path as recorded, or a name such as "[kernel.kallsyms]"
  Text build_id;    // in lowercase hexadecimal; empty if unknown
  bool is_virtual;  // addresses count from its first loaded segment, not from the start of the file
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

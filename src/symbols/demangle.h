// Demangles the symbols of C++ (the Itanium ABI) and Rust (legacy and v0) with libiberty. Names
// come out as perf prints them: with template arguments, but without return type, parameters,
// qualifiers, Rust's hash or a clone's suffix such as ".isra.0". The caller owns the buffer, and
// checks it.
#ifndef TRACED_SYMBOLS_DEMANGLE_H
#define TRACED_SYMBOLS_DEMANGLE_H

#include "base/buffer.h"

// A quick test that every name passes which demangle would change.
static inline bool may_be_mangled(Text name) {
  size_t at = name.size > 2 && name.data[1] == '_' ? 2 : 1;  // macOS adds an underscore
  return name.size > 2 && name.data[0] == '_' && (name.data[at] == 'Z' || name.data[at] == 'R');
}

// Returns the text of `out`, which it empties first, or else `name` itself: if that is not mangled,
// is malformed, or would take unreasonable time or space. What follows the symbol, such as "@plt"
// or " (a.cc:7)", is kept. `name` must not point into `out`.
Text demangle(Text name, Buffer *out);

#endif

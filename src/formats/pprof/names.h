// The rules by which pprof names a function. The caller owns the buffers, and checks them.
#ifndef TRACED_FORMATS_PPROF_NAMES_H
#define TRACED_FORMATS_PPROF_NAMES_H

#include "base/buffer.h"

// Returns the name of code without a symbol: "[libc.so.6]", or "<unknown>" without a module.
Text pprof_name_after_module(Text module, Buffer *out);

// Returns what pprof shows for a system name that is not mangled. If it looks like C++, that is the
// name without its parameters and template arguments.
Text pprof_shorten_system_name(Text name, Buffer *out);

// Whether a system name starts like a symbol of C++ or Rust, which pprof would demangle.
bool pprof_is_mangled(Text name);

// Returns the part of a name that drop_frames and keep_frames are matched against.
Text pprof_name_before_parameters(Text name);

#endif

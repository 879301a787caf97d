// The name of code that has no symbol: its module's base name and its address, "libc.so.6+0x1327".
// A stored frame lacks a symbol exactly if it has this name. The caller owns and checks the buffer.
#ifndef TRACED_BUILDER_ADDRESS_NAME_H
#define TRACED_BUILDER_ADDRESS_NAME_H

#include "base/buffer.h"
#include "store/tracefile/frame.h"

// Returns the text of `out`, which it empties first.
Text address_name(Text file, uint64_t address, Buffer *out);

// Whether the frame has an address, and is named after it.
bool frame_lacks_symbol(const Frame *frame);

#endif

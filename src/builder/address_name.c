#include "builder/address_name.h"

#include <inttypes.h>
#include <stdio.h>

static Text base_name(Text path) {
  size_t start = path.size;
  while (start && path.data[start - 1] != '/') start--;
  return text_after(path, start);
}

Text address_name(Text file, uint64_t address, Buffer *out) {
  out->size = 0;
  buffer_add(out, base_name(file));
  buffer_printf(out, "+0x%" PRIx64, address);
  return buffer_text(out);
}

bool frame_lacks_symbol(const Frame *frame) {
  if (!frame->mapping.file.size) return false;
  Text module = base_name(frame->mapping.file);
  if (!frame->name.size || !text_starts_with(frame->name, module)) return false;
  char offset[sizeof "+0x" + 2 * sizeof frame->address];
  snprintf(offset, sizeof offset, "+0x%" PRIx64, frame->address);
  return text_equal(text_after(frame->name, module.size), text_of(offset));
}

#include "store/tracefile/frame.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const ADDRESS_KIND_NAMES[] = {"offset", "relative", "absolute"};

const char *address_kind_name(AddressKind kind) { return ADDRESS_KIND_NAMES[kind]; }

AddressKind address_kind_named(Text name) {
  AddressKind kind = ADDRESS_OFFSET;
  while (kind < ADDRESS_ABSOLUTE && !text_equal(name, text_of(ADDRESS_KIND_NAMES[kind]))) kind++;
  return kind;
}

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

static bool has_suffix(Text text, Text suffix) {
  return text.size >= suffix.size && text_equal(text_after(text, text.size - suffix.size), suffix);
}

bool is_kernel_file(Text file) {
  return text_starts_with(file, TEXT("[kernel")) || text_starts_with(file, TEXT("[guest.kernel")) ||
         (file.size && text_starts_with(base_name(file), TEXT("vmlinux")));
}

bool is_jit_file(Text file) {
  return text_starts_with(file, TEXT("//anon")) || text_starts_with(file, TEXT("[JIT]")) ||
         (has_suffix(file, TEXT(".map")) && text_starts_with(base_name(file), TEXT("perf-")));
}

// The GNU build id of a binary, as lowercase hexadecimal text. It owns no memory.
#ifndef TRACED_SYMBOLS_BUILD_ID_H
#define TRACED_SYMBOLS_BUILD_ID_H

#include "base/text.h"

enum { MAX_BUILD_ID_SIZE = 64 };

typedef struct {
  char text[2 * MAX_BUILD_ID_SIZE + 1];  // empty if there is none
} BuildId;

// Both give an empty id for what is too long, and the second also for what is not hexadecimal.
BuildId build_id_of_bytes(const void *bytes, size_t size);
BuildId build_id_of_text(Text text);

// Whether a recording that gives `recorded` means the binary that has `actual`. perf keeps 20
// bytes: it pads a shorter id with zeros, and cuts a longer one. An empty id matches nothing.
bool build_id_matches(const BuildId *recorded, const BuildId *actual);

// Finds the build id among ELF notes in this machine's byte order.
BuildId build_id_in_notes(Text notes);

#endif

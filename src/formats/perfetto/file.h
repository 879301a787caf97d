// What all parts of the Perfetto reader share: the place in the input, and the tally of what is not
// read. A PerfettoFile starts zeroed except for `reading`, and its owner calls perfetto_file_free.
#ifndef TRACED_FORMATS_PERFETTO_FILE_H
#define TRACED_FORMATS_PERFETTO_FILE_H

#include "formats/reader.h"
#include "input/protobuf.h"

typedef struct {
  Reading reading;
  // Of the current packet, as if all compressed packets before it were unpacked in place. The
  // offsets next to it are free for the second event that a packet may give.
  int64_t offset;
  Interner unread_kinds;
  Buffer unread;  // by kind
} PerfettoFile;

// Where something that is not read was found. The first two come with a field's number.
typedef enum {
  UNREAD_PACKET,
  UNREAD_EVENT_FIELD,
  UNREAD_PROTO_ANNOTATION,
  UNREAD_MACHINE,
  UNREAD_FOLLOWERS,
} UnreadPlace;

static inline void perfetto_warn(const PerfettoFile *file, WarningKind kind) {
  warnings_add(file->reading.warnings, kind, file->offset);
}

// Protobuf's strings need not be UTF-8. Returns `text`, or a repaired copy in `scratch`, which the
// caller frees.
Text perfetto_valid_text(const PerfettoFile *file, Text text, Buffer *scratch);

// Repairs the text likewise.
StringId perfetto_string(const PerfettoFile *file, Text text);

// The text is valid until another string is added.
static inline Text perfetto_text(const PerfettoFile *file, StringId id) {
  return interner_key(&builder_dictionary(file->reading.builder)->strings, id);
}

// Finds or adds `key`, and makes sure that `items` has a zeroed or earlier item of `size` bytes for
// it. Returns the key's id, which is the item's index plus 1, or 0 on failure.
uint32_t perfetto_find_item(const PerfettoFile *file, Interner *keys, Text key, Buffer *items,
                            size_t size);

void perfetto_count_unread(PerfettoFile *file, UnreadPlace place, uint32_t number);

// Adds the warning that lists them, the most frequent first. Call it once, at the end.
void perfetto_report_unread(PerfettoFile *file);

void perfetto_file_free(PerfettoFile *file);

#endif

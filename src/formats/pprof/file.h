// A pprof file, split into its top-level fields. Fields may come in any order and usually refer to
// later ones, so all messages are spooled until the string table is known.
// A PprofFile borrows the Reading. Its owner calls pprof_file_free, even if pprof_file_read fails.
#ifndef TRACED_FORMATS_PPROF_FILE_H
#define TRACED_FORMATS_PPROF_FILE_H

#include "formats/pprof/fields.h"
#include "formats/reader.h"
#include "input/protobuf.h"

typedef struct {
  const Reading *reading;
  Spool lists[PPROF_FIELDS];        // messages and comments, by field number
  int64_t list_ends[PPROF_FIELDS];  // where the first profile ends in each list
  uint64_t integers[PPROF_FIELDS];  // integer fields, by field number
  Interner texts;                   // the distinct strings, as valid UTF-8
  Buffer strings;                   // uint32_t: the id in `texts`, by string table index
  int64_t offset;                   // in the input, of the current message
  Buffer scratch;
} PprofFile;

// Whether a field of the Profile message has the wire type that its number requires.
bool pprof_has_valid_wire_type(const ProtobufField *field);

// Reads the whole input or, with a warning, the first of several concatenated profiles.
bool pprof_file_read(PprofFile *file, const Reading *reading);

// Returns a cursor over the messages with this field number. The caller frees it.
SpoolCursor pprof_list(const PprofFile *file, int field);

// The message is valid until the cursor's next use.
bool pprof_next_message(PprofFile *file, SpoolCursor *list, Text *message);

// Like pprof_next_message, but also decodes the message's integer fields with protobuf_integers.
// Skips damaged messages with a warning.
bool pprof_next_record(PprofFile *file, SpoolCursor *list, Text *message, uint64_t *integers,
                       size_t count);

// Returns the id in `texts` of a string table entry. A missing entry gives a placeholder and a
// warning. Ids stay valid, unlike the results of pprof_text.
uint32_t pprof_string(PprofFile *file, uint64_t index);

// The text is valid until the next call of pprof_string.
static inline Text pprof_text(const PprofFile *file, uint32_t id) {
  return id ? interner_key(&file->texts, id) : TEXT("");
}

// Records a warning at the current message.
void pprof_warn(const PprofFile *file, WarningKind kind);

void pprof_add_metadata(const PprofFile *file, const char *key, Value value);

void pprof_file_free(PprofFile *file);

#endif

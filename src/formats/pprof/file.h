// A pprof file, taken apart. Its fields may come in any order, and usually refer to later ones, so
// all messages wait in spools until the strings are known. A PprofFile borrows the Reading, and its
// owner calls pprof_file_free, also after a failure.
#ifndef TRACED_FORMATS_PPROF_FILE_H
#define TRACED_FORMATS_PPROF_FILE_H

#include "formats/pprof/fields.h"
#include "formats/reader.h"
#include "input/protobuf.h"

typedef struct {
  const Reading *reading;
  Spool lists[PPROF_FIELDS];        // the messages and comments, by field
  uint64_t integers[PPROF_FIELDS];  // the other fields
  Interner texts;                   // UTF-8
  Buffer strings;                   // uint32_t: each one's id in `texts`
  int64_t offset;                   // of the message being looked at
  Buffer scratch;
} PprofFile;

// Whether a field of a profile has the wire type that its number calls for.
bool pprof_field_fits(const ProtobufField *field);

// Reads the whole input.
bool pprof_file_read(PprofFile *file, const Reading *reading);

// The caller frees the cursor.
SpoolCursor pprof_list(const PprofFile *file, int field);

// The message is valid until the cursor's next use.
bool pprof_next_message(PprofFile *file, SpoolCursor *list, Text *message);

// The same, with its integers as by protobuf_integers. It drops damaged ones with a warning.
bool pprof_next_record(PprofFile *file, SpoolCursor *list, Text *message, uint64_t *integers,
                       size_t count);

// The id in `texts` of a string, or of a stand-in with a warning. Ids stay valid, unlike texts.
uint32_t pprof_string(PprofFile *file, uint64_t index);

// Valid until the next pprof_string.
static inline Text pprof_text(const PprofFile *file, uint32_t id) {
  return id ? interner_key(&file->texts, id) : TEXT("");
}

// Records a warning at the message being looked at.
void pprof_warn(const PprofFile *file, WarningKind kind);

void pprof_file_free(PprofFile *file);

#endif

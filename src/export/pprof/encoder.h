// Streams the fields of a Profile message. A string is written when it is first used, so the string
// table is never whole in memory. The owner sets `output` and `error`, which are borrowed, zeroes
// the rest, and calls encoder_free. A failure is left in `error`.
#ifndef TRACED_EXPORT_PPROF_ENCODER_H
#define TRACED_EXPORT_PPROF_ENCODER_H

#include "base/id_cache.h"
#include "export/output.h"
#include "export/protobuf_writer.h"
#include "formats/pprof/fields.h"

typedef struct {
  Output *output;
  Error *error;
  Buffer message;  // the field of Profile that is being encoded
  Buffer inner;    // a nested message or packed array within `message`
  IdCache strings;
  uint32_t last_string;
} Encoder;

// Starts the compressed stream and the string table.
bool encoder_begin(Encoder *encoder);

// Returns the index of a string. It may be called while a message is being encoded.
uint32_t encoder_string(Encoder *encoder, Text text);

// Write a field of Profile: `message`, which is then empty, or a number.
bool encoder_send_message(Encoder *encoder, unsigned field);
void encoder_send_number(Encoder *encoder, unsigned field, uint64_t number);

// Writes a ValueType message.
bool encoder_send_type(Encoder *encoder, unsigned field, Text name, Text unit);

void encoder_free(Encoder *encoder);

#endif

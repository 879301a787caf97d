// Decodes a chunk's values by their types, and looks up the constants that they refer to. A value
// is only a view of its bytes, and is decoded when it is asked for.
//
// The owner of a JfrDecoder calls jfr_decoder_open, which borrows its arguments, and then
// jfr_decoder_close. Failures are stored in the reading's error.
#ifndef TRACED_FORMATS_JFR_VALUES_H
#define TRACED_FORMATS_JFR_VALUES_H

#include "formats/jfr/chunk.h"
#include "formats/jfr/metadata.h"

// How deep structs may nest. The JDK's nest three deep.
enum { JFR_MAX_NESTING = 16 };

typedef struct {
  const Reading *reading;
  const JfrChunk *chunk;
  const JfrTypes *types;
  int64_t start_ts;  // the trace's time at the chunk's start
  double ticks_per_ns;
  int64_t offset;  // of the current event, for warnings
  Interner keys;   // the type and key of each constant
  Buffer constants;
  Interner names;  // of constants
  Buffer scratch;
} JfrDecoder;

// A zeroed value is null.
typedef struct {
  const JfrField *field;  // that holds it
  const JfrType *type;    // NULL for null, and for a constant that is missing
  bool is_array;          // of `type`
  uint32_t constant;      // which one it is, counting from 1, or 0
  uint64_t key;           // of a constant; 0 mostly stands for null
  Text bytes;
} JfrValue;

// `clock_base` is the Unix time of the trace's time 0.
JfrDecoder jfr_decoder_open(const Reading *reading, const JfrChunk *chunk, const JfrTypes *types,
                            int64_t clock_base);
void jfr_decoder_close(JfrDecoder *decoder);

static inline void jfr_warn(const JfrDecoder *decoder, WarningKind kind) {
  warnings_add(decoder->reading->warnings, kind, decoder->offset);
}

// These two consume a whole field, and one element of an array.
JfrValue jfr_take_field(const JfrDecoder *decoder, const JfrField *field, JfrCursor *cursor);
JfrValue jfr_take_element(const JfrDecoder *decoder, const JfrField *field, JfrCursor *cursor);

// Null unless `value` is a struct that has such a field.
JfrValue jfr_member(const JfrDecoder *decoder, const JfrValue *value, Text name);

static inline bool jfr_is(const JfrValue *value, JfrKind kind) {
  return value->type && value->type->kind == kind && !value->is_array;
}

// 0 unless the value is an integer or a boolean.
int64_t jfr_integer(const JfrValue *value);

// An integer or a real, or else NULL_VALUE. Spans of time are converted to nanoseconds, and times
// in ticks to the trace's.
Value jfr_number(const JfrDecoder *decoder, const JfrValue *value);

// Convert ticks to nanoseconds, and to the trace's time. Both give NO_TIME if that is out of range.
int64_t jfr_span(const JfrDecoder *decoder, int64_t ticks);
int64_t jfr_time(const JfrDecoder *decoder, int64_t ticks);

// Appends a string, or a struct that only wraps one, as a symbol does. False if the value is none.
bool jfr_add_text(const JfrDecoder *decoder, const JfrValue *value, Buffer *out);

// Replaces the contents of `out` with a member's text, and returns that, or else NO_TEXT.
Text jfr_member_text(const JfrDecoder *decoder, const JfrValue *value, Text name, Buffer *out);

// The name of a thread, of a class ("java.util.Map$Entry", "byte[]") or of a method
// ("java.util.Map$Entry.getKey"), or NO_TEXT. It is valid until the next call.
Text jfr_name(JfrDecoder *decoder, const JfrValue *value);

// A place for what a constant was turned into, such as a stack's id. It holds 0 at first.
uint32_t *jfr_cached_id(const JfrDecoder *decoder, const JfrValue *constant);

#endif

// The types that a chunk's metadata describes. Zeroed JfrTypes are empty, and their owner calls
// jfr_types_free. All texts and pointers in them are valid until then.
#ifndef TRACED_FORMATS_JFR_METADATA_H
#define TRACED_FORMATS_JFR_METADATA_H

#include "base/interner.h"

typedef enum {
  JFR_STRUCT,
  JFR_BOOLEAN,
  JFR_BYTE,
  JFR_CHAR,
  JFR_SHORT,
  JFR_INT,
  JFR_LONG,
  JFR_FLOAT,
  JFR_DOUBLE,
  JFR_STRING,
  // Structs that the reader looks into.
  JFR_THREAD,
  JFR_CLASS,
  JFR_METHOD,
  JFR_STACK_TRACE,
} JfrKind;

typedef enum {
  JFR_NO_UNIT,
  JFR_TIME_IN_TICKS,
  JFR_TICKS,  // this and the rest are spans of time
  JFR_NANOSECONDS,
  JFR_MICROSECONDS,
  JFR_MILLISECONDS,
  JFR_SECONDS,
} JfrUnit;

typedef struct JfrType JfrType;

typedef struct {
  Text name;
  const JfrType *type;  // NULL if it is not defined
  bool is_constant;     // it holds a key into the pool of its type
  bool is_array;
  bool is_unsigned;
  bool is_varint;  // or an array of them
  JfrUnit unit;
} JfrField;

struct JfrType {
  Text name;
  JfrKind kind;
  bool is_event;
  uint32_t number;    // its position among the types
  uint32_t category;  // in `categories`, or 0
  const JfrField *fields;
  size_t field_count;
  size_t varint_count;  // how many of its fields are single varints
};

typedef struct {
  Interner ids;  // uint64_t, in the order of `types`
  Buffer types;
  Buffer fields;
  Interner strings;
  Interner categories;  // such as "Java Virtual Machine / GC"
} JfrTypes;

// Fills empty `types` from a metadata record. False if that is damaged, and on failure.
bool jfr_read_types(JfrTypes *types, Text record, Error *error);

// NULL if there is none.
const JfrType *jfr_find_type(const JfrTypes *types, uint64_t id);

static inline size_t jfr_type_count(const JfrTypes *types) {
  return BUFFER_COUNT(JfrType, &types->types);
}

// Leaves the types empty and usable.
void jfr_types_free(JfrTypes *types);

#endif

// Reads those objects of Python's marshal format, of any version, that a pstats file is made of.
// Nothing is run. Damage is recorded as a warning and stops the reader, as does any failure in the
// Reading's error: every object is then PY_NOTHING.
//
// The owner sets `reading`, zeroes the rest, and calls py_reader_free.
#ifndef TRACED_FORMATS_PSTATS_OBJECTS_H
#define TRACED_FORMATS_PSTATS_OBJECTS_H

#include "formats/reader.h"

typedef enum {
  PY_NOTHING,
  PY_INTEGER,
  PY_FLOAT,
  PY_STRING,
  PY_TUPLE,  // its items follow
  PY_DICT,   // keys and values follow, up to PY_END
  PY_END,
  // The caller makes these of tuples, and gets them back when the file refers to those again.
  PY_FUNCTION,
  PY_CALLS,
} PyKind;

typedef struct {
  PyKind kind;
  uint32_t slot;  // for py_remember; 0 if nothing refers to the object later
  union {
    int64_t integer;  // also the size of a tuple
    double real;
    uint32_t id;  // the caller's own, for its kinds
    Pair string;  // its start in `strings`, and its size
  };
} PyObject;

typedef struct {
  const Reading *reading;
  bool stopped;
  Buffer strings;
  size_t kept_size;   // of `strings`, up to the last one that may be referred to
  Buffer remembered;  // PyObject, by slot, minus 1
  Buffer interned;    // PyObject: the strings that Python 2 refers to by a numbering of their own
  Buffer repaired;
} PyReader;

PyObject py_read(PyReader *reader);

// The text is valid until the next py_read.
static inline Text py_text(const PyReader *reader, PyObject string) {
  return (Text){buffer_text(&reader->strings).data + string.string.first, string.string.second};
}

// Frees the strings that were read so far, unless the file may refer to them again.
static inline void py_drop_strings(PyReader *reader) { reader->strings.size = reader->kept_size; }

// A hint that a reference may start `distance` bytes ahead.
void py_prefetch(const PyReader *reader, size_t distance);

// Sets what references to `tuple` yield from now on.
static inline void py_remember(PyReader *reader, PyObject tuple, PyObject made) {
  if (tuple.slot) BUFFER_ITEMS(PyObject, &reader->remembered)[tuple.slot - 1] = made;
}

// Stops at an object that does not belong here. Returns false.
bool py_reject(PyReader *reader);

void py_reader_free(PyReader *reader);

#endif

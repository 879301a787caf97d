#include "formats/pstats/pstats.h"

#include <math.h>

#include "formats/pstats/objects.h"

enum { KEY_SIZE = 3, CALLER_SIZE = 4, ENTRY_SIZE = 5 };

// Callers come in no order, so their lookups are prefetched. A caller usually takes this many
// bytes.
enum { USUAL_CALLER_BYTES = 35, CALLERS_AHEAD = 2, EDGES_IN_BATCH = 32 };

// Times are in nanoseconds.
typedef struct {
  int64_t count;
  int64_t total;
} Calls;

typedef struct {
  FrameId caller;
  FrameId callee;
  Calls calls;
} Edge;

typedef struct {
  const Reading *reading;
  PyReader objects;
  MetricId time;
  MetricId calls;
  Buffer shared_calls;  // Calls, by the id of a PY_CALLS
  Edge batch[EDGES_IN_BATCH];
  size_t batch_size;
} Reader;

// There is no signature: a file starts with a dictionary whose first key is a tuple of three. The
// high bit of a type marks an object that is referred to later.
bool pstats_recognise(const Head *head) {
  Text bytes = head->bytes;
  if (bytes.size < 3 || (bytes.data[0] & 0x7F) != '{') return false;
  Text size = text_after(bytes, 2);
  return ((bytes.data[1] & 0x7F) == ')' && text_starts_with(size, TEXT("\3"))) ||
         ((bytes.data[1] & 0x7F) == '(' && text_starts_with(size, TEXT("\3\0\0\0")));
}

static bool is_tuple(PyObject object, int64_t size) {
  return object.kind == PY_TUPLE && object.integer == size;
}

// Returns the frame of the key that starts with `key`, or 0 if the reader has stopped.
static FrameId read_function(Reader *reader, PyObject key) {
  PyReader *objects = &reader->objects;
  if (key.kind == PY_FUNCTION) return key.id;
  if (!is_tuple(key, KEY_SIZE)) return py_reject(objects);
  PyObject file = py_read(objects);
  PyObject line = py_read(objects);
  PyObject name = py_read(objects);
  if (file.kind != PY_STRING || line.kind != PY_INTEGER || name.kind != PY_STRING) {
    return py_reject(objects);
  }
  Frame frame = {
      .name = py_text(objects, name), .file = py_text(objects, file), .start_line = line.integer};
  if (text_equal(frame.file, TEXT("~"))) frame.file = NO_TEXT;  // a builtin
  FrameId id = reading_frame(reader->reading, &frame);
  py_drop_strings(objects);
  py_remember(objects, key, (PyObject){PY_FUNCTION, .id = id});
  return id;
}

static bool read_count(Reader *reader, int64_t *count) {
  PyObject object = py_read(&reader->objects);
  *count = object.integer;
  return (object.kind == PY_INTEGER && *count >= 0) || py_reject(&reader->objects);
}

// A time may be negative, if the profiler was calibrated to subtract its own overhead.
static bool read_time(Reader *reader, int64_t *time) {
  PyObject object = py_read(&reader->objects);
  double seconds = object.kind == PY_FLOAT     ? object.real
                   : object.kind == PY_INTEGER ? (double)object.integer
                                               : NAN;
  bool ok = fabs(seconds * 1e9) < 0x1p63;
  *time = ok ? (int64_t)(seconds * 1e9 + copysign(0.5, seconds)) : 0;
  return ok || py_reject(&reader->objects);
}

static bool read_calls(Reader *reader, Calls *calls) {
  PyReader *objects = &reader->objects;
  PyObject value = py_read(objects);
  if (value.kind == PY_INTEGER && value.integer >= 0) {
    *calls = (Calls){.count = value.integer};
    return true;
  }
  if (value.kind == PY_CALLS) {
    *calls = BUFFER_ITEMS(Calls, &reader->shared_calls)[value.id];
    return true;
  }
  int64_t unused;
  if (!is_tuple(value, CALLER_SIZE) || !read_count(reader, &calls->count) ||
      !read_count(reader, &unused) || !read_time(reader, &unused) ||
      !read_time(reader, &calls->total)) {
    return py_reject(objects);
  }
  if (!value.slot) return true;
  uint32_t id = (uint32_t)BUFFER_COUNT(Calls, &reader->shared_calls);
  py_remember(objects, value, (PyObject){PY_CALLS, .id = id});
  return BUFFER_PUSH(&reader->shared_calls, *calls) || FAIL_MEMORY(reader->reading->error);
}

static bool store_batch(Reader *reader) {
  Builder *builder = reader->reading->builder;
  Error *error = reader->reading->error;
  for (size_t i = 0; i < reader->batch_size; i++) {
    Edge edge = reader->batch[i];
    if (edge.calls.total) {
      builder_call_edge(builder, edge.caller, edge.callee, reader->time, edge.calls.total, error);
    }
    if (edge.calls.count) {
      builder_call_edge(builder, edge.caller, edge.callee, reader->calls, edge.calls.count, error);
    }
  }
  reader->batch_size = 0;
  return !error_occurred(error);
}

static bool read_callers(Reader *reader, FrameId callee) {
  PyReader *objects = &reader->objects;
  const PairTable *frames = &builder_dictionary(reader->reading->builder)->frames;
  if (py_read(objects).kind != PY_DICT) return py_reject(objects);
  py_prefetch(objects, USUAL_CALLER_BYTES);
  for (;;) {
    py_prefetch(objects, (size_t)CALLERS_AHEAD * USUAL_CALLER_BYTES);
    PyObject key = py_read(objects);
    if (key.kind == PY_END) return true;
    Edge edge = {read_function(reader, key), .callee = callee};
    if (!edge.caller || !read_calls(reader, &edge.calls)) return false;
    __builtin_prefetch(BUFFER_ITEMS(Pair, &frames->pairs) + edge.caller - 1);
    reader->batch[reader->batch_size++] = edge;
    if (reader->batch_size == EDGES_IN_BATCH && !store_batch(reader)) return false;
  }
}

// The cumulative time counts recursion once already.
static bool read_entry(Reader *reader, PyObject key) {
  Builder *builder = reader->reading->builder;
  Error *error = reader->reading->error;
  FrameId function = read_function(reader, key);
  int64_t primitive_count;
  int64_t count;
  int64_t self;
  int64_t total;
  return function &&
         (is_tuple(py_read(&reader->objects), ENTRY_SIZE) || py_reject(&reader->objects)) &&
         read_count(reader, &primitive_count) && read_count(reader, &count) &&
         read_time(reader, &self) && read_time(reader, &total) &&
         builder_function_total(builder, function, reader->time, self, total, error) &&
         builder_function_count(builder, function, reader->calls, count, error) &&
         read_callers(reader, function);
}

static void read_entries(Reader *reader) {
  const Reading *reading = reader->reading;
  py_read(&reader->objects);  // the dictionary, which pstats_recognise has seen
  for (PyObject key; (key = py_read(&reader->objects)).kind != PY_END;) {
    if (!read_entry(reader, key)) return;
  }
  if (window_skip_zeros(reading->input, reading->error) &&
      window_fill(reading->input, sizeof "{(size", reading->error) && window_size(reading->input)) {
    Head rest = {.bytes = window_text(reading->input)};
    warnings_add(reading->warnings,
                 pstats_recognise(&rest) ? WARNING_JOINED_PROFILES : WARNING_TRAILING_DATA,
                 window_offset(reading->input));
  }
}

bool pstats_read(const Reading *reading) {
  Reader reader = {reading, .objects = {.reading = reading}};
  reader.time = reading_metric(reading, "time", "ns");
  reader.calls = reading_metric(reading, "calls", "count");
  read_entries(&reader);
  store_batch(&reader);
  py_reader_free(&reader.objects);
  buffer_free(&reader.shared_calls);
  return !error_occurred(reading->error);
}

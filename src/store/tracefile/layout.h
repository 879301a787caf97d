// The numbers of the stored format: kinds of events and their columns. Stored files depend on every
// value here, so only ever add to them. docs/store.md has the whole format.
#ifndef TRACED_STORE_TRACEFILE_LAYOUT_H
#define TRACED_STORE_TRACEFILE_LAYOUT_H

#include <math.h>

#include "base/value.h"

enum {
  TRACE_APPLICATION_ID = 0x54524344,  // "TRCD"
  TRACE_FORMAT_VERSION = 1,           // stored as user_version
  BLOCK_ROWS = 4096,                  // at most
  BLOCK_COLUMNS = 16,
};

typedef enum {
  EVENTS_SLICES,
  EVENTS_COUNTERS,
  EVENTS_SAMPLES,
  EVENTS_ALLOCATIONS,
  EVENTS_FLOWS,
  EVENTS_FLOWS_BY_END,  // the same flows again, to find them from their other end
  EVENT_KIND_COUNT,
} EventKind;

// Every kind ascends by its first column, and may have a summary for zoomed-out views.
enum { KEY_COLUMN = 0, SUMMARY_COLUMN = BLOCK_COLUMNS - 1 };

enum {
  SLICE_TS,
  SLICE_DUR,
  SLICE_STACK,
  SLICE_UNFINISHED,
  SLICE_DETAILS,       // the record of the event that began it, or 0
  SLICE_END_DETAILS,   // and of the one that ended it
  SLICE_OUTER_PARENT,  // the parent's id if it lies in an earlier block, else 0
  SLICE_STORED_COLUMNS,
  // Not stored, since they follow from the others.
  SLICE_DEPTH = SLICE_STORED_COLUMNS,
  SLICE_PARENT,
  SLICE_SELF_DUR,
};

enum { COUNTER_TS, COUNTER_VALUE, COUNTER_IS_REAL, COUNTER_COLUMNS };

enum {
  SAMPLE_TS,  // NO_TIME if unrecorded
  SAMPLE_VALUE,
  SAMPLE_IS_REAL,
  SAMPLE_STACK,
  SAMPLE_METRIC,
  SAMPLE_LABELS,  // a record of details, or 0
  SAMPLE_COLUMNS,
};

enum {
  ALLOCATION_TS,  // NO_TIME if unrecorded
  ALLOCATION_STACK,
  ALLOCATION_BYTES,
  ALLOCATION_ADDRESS,  // 0 if unrecorded
  ALLOCATION_HEAP,
  ALLOCATION_ORIGIN,  // of a free: 1 + the stack that allocated it, or 0 if that was not recorded
  ALLOCATION_ORIGIN_THREAD,  // of a free whose origin is recorded: the thread that allocated it
  ALLOCATION_LIFETIME,       // and how long before
  ALLOCATION_COLUMNS,
};

enum { MAX_ROW_COLUMNS = SLICE_DEPTH + 1 };  // of those that a writer is given

enum { FLOW_OUT, FLOW_IN, FLOW_COLUMNS };
enum { FLOW_BY_END_IN, FLOW_BY_END_OUT, FLOW_BY_END_ID, FLOW_BY_END_COLUMNS };

// Slices are summed up as they would be drawn at this width, from the first start to the last: each
// that is a pixel long stands alone, and the others are joined into runs. A track's summaries have
// levels. One of level N is of 4^N blocks, and is column SUMMARY_COLUMN - N of the last of them.
enum { SUMMARY_PIXELS = 16, MAX_RUN_PIXELS = 8, SUMMARY_LEVELS = 6 };

static inline size_t blocks_in_summary(int level) { return (size_t)1 << 2 * level; }

// One slice, or a run of neighbours at one depth. Rows count from the summary's first.
typedef struct {
  int64_t start;  // from the summary's first start
  int64_t dur;    // to the end of the last
  int64_t count;
  int64_t longest_row;
  int64_t longest_dur;
  int64_t longest_stack;
} SliceSummary;

// Whether something narrow, which starts `offset` after a run does, becomes part of it. A run ends
// at a gap of a pixel; and at a width, so that a busy stretch still shows what it is mostly made
// of.
static inline bool joins_run(uint64_t offset, int64_t run_dur, int64_t dur, uint64_t pixel) {
  return offset - (uint64_t)run_dur < pixel && (offset + (uint64_t)dur) / MAX_RUN_PIXELS < pixel;
}

// A block of counter values is summed up by one of these: rows' numbers, as the bits of doubles.
typedef struct {
  int64_t lowest;
  int64_t highest;
  int64_t last;
} CounterSummary;

// An integer or a double's bits. Unlike a Value, it is passed in registers.
typedef struct {
  int64_t bits;
  bool is_real;
} Number;

// A number takes two columns: an integer or a double's bits, and which of the two. NaN is NULL.
static inline void number_to_columns(Value number, int64_t *bits, int64_t *is_real) {
  double real = number.type == VALUE_REAL ? number.real : NAN;
  *is_real = number.type != VALUE_INTEGER;
  memcpy(bits, *is_real ? (const void *)&real : &number.integer, sizeof *bits);
}

static inline Number number_of(Value value) {
  int64_t bits;
  int64_t is_real;
  number_to_columns(value, &bits, &is_real);
  return (Number){bits, is_real};
}

static inline double real_from_bits(int64_t bits) {
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

static inline Value number_from_columns(int64_t bits, int64_t is_real) {
  if (!is_real) return integer_value(bits);
  return isnan(real_from_bits(bits)) ? NULL_VALUE : real_value(real_from_bits(bits));
}

static inline double real_from_columns(int64_t bits, int64_t is_real) {
  return is_real ? real_from_bits(bits) : (double)bits;
}

#endif

// The constants of the stored format: the kinds of events and their columns. Stored files depend on
// every value here, so values may be added but never changed. schema.h has the tables, and
// docs/store.md the whole format.
#ifndef TRACED_STORE_TRACEFILE_LAYOUT_H
#define TRACED_STORE_TRACEFILE_LAYOUT_H

#include <math.h>

#include "base/value.h"

enum {
  TRACE_APPLICATION_ID = 0x54524344,  // "TRCD"
  TRACE_FORMAT_VERSION = 2,           // stored as user_version
  BLOCK_ROWS = 4096,                  // at most
  BLOCK_COLUMNS = 16,
};

// Every page of a packed table but the last has PAGE_ROWS rows.
enum { PAGE_ROWS = 4096, MAX_PACKED_COLUMNS = 16 };

// The id of a row of _pages. `table` is an id of _packed_tables, and pages count from 0.
static inline int64_t page_column_id(int64_t table, size_t page, int column) {
  return table << 40 | (int64_t)page << 8 | column;
}

typedef enum {
  EVENTS_SLICES,
  EVENTS_COUNTERS,
  EVENTS_SAMPLES,
  EVENTS_ALLOCATIONS,
  EVENTS_FLOWS,
  EVENTS_FLOWS_BY_END,  // a second copy of the flows, sorted by the slice where they end
  EVENT_KIND_COUNT,
} EventKind;

// An owner's events are sorted by their first column. A block may have summaries for zoomed-out
// views, which take the last column numbers.
enum { KEY_COLUMN = 0, SUMMARY_COLUMN = BLOCK_COLUMNS - 1 };

enum {
  SLICE_TS,
  SLICE_DUR,
  SLICE_STACK,
  SLICE_UNFINISHED,
  SLICE_DETAILS,       // the details of the begin event, or 0
  SLICE_END_DETAILS,   // the details of the end event, or 0
  SLICE_OUTER_PARENT,  // the parent's id if it lies in an earlier block, else 0
  SLICE_STORED_COLUMNS,
  // These are not stored, but computed from the others.
  SLICE_DEPTH = SLICE_STORED_COLUMNS,
  SLICE_PARENT,
  SLICE_SELF_DUR,
  SLICE_HAS_ARGS,  // no stored block has this: use slice_has_args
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
  ALLOCATION_ORIGIN_THREAD,  // of a free with an origin: the thread that allocated it
  ALLOCATION_LIFETIME,       // of a free with an origin: the time since the allocation
  ALLOCATION_COLUMNS,
};

enum { MAX_ROW_COLUMNS = SLICE_DEPTH + 1 };  // the most columns that trace_writer_add takes

enum { FLOW_OUT, FLOW_IN, FLOW_COLUMNS };
enum { FLOW_BY_END_IN, FLOW_BY_END_OUT, FLOW_BY_END_ID, FLOW_BY_END_COLUMNS };

// A summary shows slices as they would be drawn SUMMARY_PIXELS wide, from the first start to the
// last. A slice at least one pixel long stays separate, and shorter ones are joined into runs. A
// summary of level N covers 4^N blocks of a track, and is stored as column SUMMARY_COLUMN - N of
// the last of those blocks.
enum { SUMMARY_PIXELS = 16, MAX_RUN_PIXELS = 8, SUMMARY_LEVELS = 6 };

static inline size_t blocks_in_summary(int level) { return (size_t)1 << 2 * level; }

// One slice, or a run of neighbouring slices at one depth. Rows count from the summary's first.
typedef struct {
  int64_t start;  // relative to the summary's first start
  int64_t dur;    // up to the end of the run's last slice
  int64_t count;
  int64_t longest_row;
  int64_t longest_dur;
  int64_t longest_stack;
} SliceSummary;

// Returns whether a narrow slice or run, which starts `offset` after a run starts, joins that run.
// A run ends at a gap of one pixel. It also ends at MAX_RUN_PIXELS, so that a busy stretch still
// shows which slices dominate it.
static inline bool joins_run(uint64_t offset, int64_t run_dur, int64_t dur, uint64_t pixel) {
  return offset - (uint64_t)run_dur < pixel && (offset + (uint64_t)dur) / MAX_RUN_PIXELS < pixel;
}

// The summary of a block of counter values. Each member holds the bits of a double.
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

// A number is stored in two columns: an integer or a double's bits, and a flag that says which.
// NULL is stored as NaN.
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

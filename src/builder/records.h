// The ids and records that the builder's stages pass to each other through sorters. These records
// are not the stored format. Nothing here owns memory.
#ifndef TRACED_BUILDER_RECORDS_H
#define TRACED_BUILDER_RECORDS_H

#include "store/tracefile/details.h"

// Ids count from 1, and 0 is none.
typedef uint32_t StringId;
typedef uint32_t FunctionId;
typedef uint32_t FrameId;
typedef uint32_t StackId;
typedef uint32_t ProcessId;
typedef uint32_t ThreadId;
typedef uint32_t TrackId;
typedef uint32_t MetricId;

// Matches the events of one async operation or flow: a 128-bit hash of the fields that identify it.
typedef struct {
  int64_t words[2];
} MatchKey;

static inline bool match_key_equal(MatchKey a, MatchKey b) {
  return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

enum { GLOBAL_SCOPE = 0 };

// The id of an async or flow event. Processes may each use the same key for something of their own,
// so events match within their scope first.
typedef struct {
  MatchKey key;
  ProcessId scope;  // the event's process, or GLOBAL_SCOPE if the file says that the id is global
} MatchId;

// The flags of a SliceRecord.
enum {
  IS_UNFINISHED = 1 << 0,
  IS_INSTANT = 1 << 1,
  IS_PAIRED = 1 << 2,       // made of a begin and an end, so `level` is known
  IS_ZERO_LENGTH = 1 << 3,  // `order` may be borrowed from a sibling
  CARRIES_FLOW = 1 << 4,    // the flow point with the same offset belongs to this slice
  CARRIES_ALLOCATION = 1 << 5,
  BINDS_TO_ENCLOSING = 1 << 6,  // not a slice, but a flow point that binds to the slice around it
  BINDS_TO_NEXT = 1 << 7,       // not a slice, but a flow point that binds to the next slice
  IS_LAUNCH_POINT = 1 << 8,     // such a flow point belongs to a launch
};

// The most frames that a stack may have. The depth of each fits SliceRecord's `level`.
enum { MAX_STACK_FRAMES = 1 << 23 };

// A slice that has not been nested yet. Sorting these puts parents before their children.
typedef struct {
  int64_t track;
  int64_t ts;
  int64_t order;   // minus the duration, so that the longest comes first
  int64_t offset;  // position in the input: breaks ties, and identifies the event
  FrameId frame;
  uint32_t flags : 9;
  uint32_t level : 23;  // how many pairs were open when it began
  DetailsId details;
  DetailsId end_details;
} SliceRecord;

enum { SLICE_RECORD_KEY_WORDS = 4 };

static inline int64_t slice_record_dur(const SliceRecord *slice) {
  return slice->flags & IS_ZERO_LENGTH ? 0 : -slice->order;
}

typedef enum {
  BOUNDARY_BEGIN,
  BOUNDARY_END,
  BOUNDARY_INSTANT,
  BOUNDARY_ENDLESS,  // begins a slice that no end event will close
} BoundaryKind;

// A begin, end or instant event, before pairing.
typedef struct {
  int64_t ts;
  int64_t offset;
  StringId name;  // an end without a name or category matches any
  StringId category;
  DetailsId details;
  uint16_t kind;  // BoundaryKind
  uint16_t flags;
} SliceBoundary;

static inline bool boundary_closes(const SliceBoundary *end, const SliceBoundary *begin) {
  return (!end->name || end->name == begin->name) &&
         (!end->category || end->category == begin->category);
}

#endif

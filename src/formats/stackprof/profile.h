// A parsed stackprof file, and its replay to the builder: as samples, or as a call graph if it has
// no stacks. stackprof_read owns and frees the profile.
#ifndef TRACED_FORMATS_STACKPROF_PROFILE_H
#define TRACED_FORMATS_STACKPROF_PROFILE_H

#include "formats/reader.h"

enum { NS_PER_MICROSECOND = 1000 };

typedef enum { MODE_UNKNOWN, MODE_WALL, MODE_CPU, MODE_OBJECT, MODE_CUSTOM } StackprofMode;

// `self` and `total` count samples. Each is negative if the file lacks it.
typedef struct {
  FrameId frame;
  int64_t self;
  int64_t total;
} StackprofFrame;

// A frame's samples at one line.
typedef struct {
  uint32_t frame;  // its index in `frames`
  int64_t line;
  int64_t self;
  int64_t total;  // counts a sample once for each level of a recursion
} StackprofLine;

// A list of integers in the profile's spool.
typedef struct {
  SpoolPart part;
  int64_t offset;  // in the input
} StackprofList;

typedef struct {
  StackprofMode mode;
  int64_t interval;    // microseconds or allocations; not positive if the file lacks it
  Interner frame_ids;  // int64_t
  Buffer frames;       // StackprofFrame, in the order of `frame_ids`
  Buffer line_counts;  // StackprofLine
  Spool spool;
  StackprofList edges;       // for each edge: the caller's id, the callee's id, a count
  StackprofList stacks;      // for each run of equal samples: a depth, ids from the root, a count
  StackprofList lines;       // laid out like `stacks`, with line numbers instead of ids
  StackprofList timestamps;  // microseconds, for each sample
  StackprofList deltas;      // microseconds since the previous sample
} StackprofProfile;

// Returns NO_TIME if `microseconds` is not a usable time.
static inline int64_t stackprof_nanoseconds(int64_t microseconds) {
  bool is_usable = microseconds >= 0 && microseconds <= INT64_MAX / NS_PER_MICROSECOND;
  return is_usable ? microseconds * NS_PER_MICROSECOND : NO_TIME;
}

bool stackprof_add_profile(const Reading *reading, const StackprofProfile *profile);

#endif

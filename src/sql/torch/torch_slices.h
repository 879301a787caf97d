// Finds the slices of a PyTorch trace by their role: operators, launches, GPU work and so on. The
// owner of a SourceScan calls source_scan_free.
#ifndef TRACED_SQL_TORCH_TORCH_SLICES_H
#define TRACED_SQL_TORCH_TORCH_SLICES_H

#include "sql/session.h"

// Bits, so that a set of roles is their sum. A slice may have several.
typedef enum {
  ROLE_OTHER = 1,
  ROLE_PYTHON = 2,
  ROLE_OPERATOR = 4,
  ROLE_LAUNCH = 8,
  ROLE_WORK = 16,  // kernels, copies and fills, which keep a GPU busy
  // Work has exactly one of these three as well.
  ROLE_COMPUTE = 32,
  ROLE_COMMUNICATION = 64,
  ROLE_MEMORY = 128,
  ROLE_STEP = 256,
  ROLE_HOST_COLLECTIVE = 512,  // one that the CPU carries out, such as gloo:all_reduce
} TorchRole;

typedef struct {
  const char *name;
  unsigned roles;
} TorchCategory;

// An entry without a name ends the list.
extern const TorchCategory TORCH_CATEGORIES[];

unsigned torch_roles(Text category, Text name);

// The N of "ProfilerStep#N", or -1 for any other name.
int64_t torch_step_number(Text name);

// The track of a thread, or of a GPU's stream.
typedef struct {
  int64_t id;
  int64_t source;
  int64_t process;
  int64_t device;  // numbers the distinct pairs of source and pid, in ascending order
  int64_t thread;
  int64_t tid;  // 0 if it is text
  int64_t clock_shift;
} TorchTrack;

typedef struct {
  EventScan event;
  unsigned roles;
  int64_t stack;
  const TorchTrack *track;  // set only by source_scan_visit
} TorchSlice;

// Returns false on failure.
typedef bool (*TorchVisitor)(void *context, const TorchSlice *slice, Error *error);

// Visits the slices that have one of `roles`, in order of id. Failures go to the session's error.
bool torch_visit_all(SqlSession *session, unsigned roles, TorchVisitor visit, void *context);

// Goes through a trace one source at a time. Whatever reads a source's slices or args several
// times then finds them cached. Start with (SourceScan){.session = session}. Failures go to its
// error.
typedef struct {
  SqlSession *session;
  int64_t source;
  const TorchTrack *tracks;  // those of the source, in order of device
  size_t track_count;

  Buffer all_tracks;
  Buffer blocks;
  Buffer stack_roles;
} SourceScan;

// Moves to the next source that has threads. Returns false at the end, and on failure.
bool source_scan_next(SourceScan *scan);

// Like torch_visit_all, for the slices of the source's threads, which include a GPU's streams, in
// no fixed order. It leaves out the empty work at a file's time 0 that stands for work whose times
// were lost.
bool source_scan_visit(SourceScan *scan, unsigned roles, TorchVisitor visit, void *context);

void source_scan_free(SourceScan *scan);

// Lets a loop over records be cancelled. `count` counts the calls.
static inline bool torch_may_continue(SqlSession *session, size_t *count) {
  return ++*count % BLOCK_ROWS || progress_update(&session->progress, 0, &session->error);
}

// Mixes a value into a hash.
static inline uint64_t torch_hash(uint64_t hash, int64_t value) {
  hash = (hash * 0x9E3779B97F4A7C15 + (uint64_t)value + 1) * 0xBF58476D1CE4E5B9;
  return hash ^ hash >> 31;
}

// Adds to a sum, and fails on overflow as SQL's sum() does.
static inline bool add_to_sum(int64_t *sum, int64_t value, Error *error) {
  return !__builtin_add_overflow(*sum, value, sum) || FAIL(error, ERROR_SQL, "integer overflow");
}

#endif

// Finds the slices of a PyTorch trace by their role: operators, launches and GPU work. Nothing here
// owns memory.
#ifndef TRACED_SQL_TORCH_TORCH_SLICES_H
#define TRACED_SQL_TORCH_TORCH_SLICES_H

#include "sql/session.h"

// Bits, so that a set of roles is their sum.
typedef enum {
  ROLE_OTHER = 1,
  ROLE_PYTHON = 2,
  ROLE_OPERATOR = 4,
  ROLE_LAUNCH = 8,
  ROLE_WORK = 16,  // kernels, copies and fills, which keep a GPU busy
} TorchRole;

typedef struct {
  const char *name;
  TorchRole role;
} TorchCategory;

// An entry without a name ends the list.
extern const TorchCategory TORCH_CATEGORIES[];

TorchRole torch_role(Text category, Text name);

typedef struct {
  EventScan event;
  TorchRole role;
  int64_t stack;

  // These are set only by torch_visit_threads.
  int64_t source;
  int64_t process;
  int64_t device;  // numbers the distinct pairs of source and pid, in ascending order
} TorchSlice;

// Returns false on failure.
typedef bool (*TorchVisitor)(void *context, const TorchSlice *slice, Error *error);

// Visits the slices that have one of `roles`, in order of id. Failures go to the session's error.
bool torch_visit_all(SqlSession *session, unsigned roles, TorchVisitor visit, void *context);

// Like torch_visit_all, for the slices of threads, which include a GPU's streams, in no fixed
// order. It leaves out the empty work at a file's time 0 that stands for work whose times were
// lost.
bool torch_visit_threads(SqlSession *session, unsigned roles, TorchVisitor visit, void *context);

// Adds to a sum, and fails on overflow as SQL's sum() does.
static inline bool add_to_sum(int64_t *sum, int64_t value, Error *error) {
  return !__builtin_add_overflow(*sum, value, sum) || FAIL(error, ERROR_SQL, "integer overflow");
}

#endif

// Limits the memory, temporary disk space and time of one import or query. The limits on memory and
// disk come from base/limits.h.
//
//     Budget budget;
//     budget_begin(&budget, BUDGET_QUERY);
//     bool ok = do_work(error);               // its Buffers charge the budget
//     ok = budget_end(&budget, error) && ok;  // reports an exceeded limit
//
// Each thread has at most one current budget, and passes it on to its helper threads. Buffers,
// SQLite and scratch files charge the current budget. A charge over the limit looks like a failed
// allocation or write to the code that made it, and fails the whole import or query. budget_check
// then replaces that error with one that names the limit.
//
// In the daemon, an allocation may also wait for its turn in base/memory_pool.h.
//
// A Budget must not be moved, and must outlive the helper threads. Memory may outlive its budget,
// as a trace's caches do. An allocation therefore records the id of the budget that it charged, and
// is refunded only if that budget is current when it is freed.
#ifndef TRACED_BASE_BUDGET_H
#define TRACED_BASE_BUDGET_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory_pool.h"

typedef enum { BUDGET_IMPORT, BUDGET_QUERY } BudgetKind;

typedef enum {
  EXCEEDED_NONE,
  EXCEEDED_MEMORY,
  EXCEEDED_DISK,
  EXCEEDED_TIME,
  EXCEEDED_SYSTEM,    // the system refused a file to spill to
  EXCEEDED_PATIENCE,  // the work was cancelled while it waited for memory
} ExceededLimit;

// Identifies a budget. 0 means none.
typedef uint32_t BudgetId;

typedef struct {
  int64_t limit;  // 0 for none
  _Atomic int64_t used;
} ResourceUsage;

typedef struct Budget {
  BudgetKind kind;
  BudgetId id;
  ResourceUsage memory;
  ResourceUsage disk;
  MemoryAccount account;
  _Atomic int64_t child_memory;    // what a child process uses for this work
  double time_limit;               // 0 for none
  _Atomic double deadline;         // in seconds of processor time
  _Atomic double next_time_check;  // in monotonic_seconds()
  _Atomic ExceededLimit exceeded;  // the first limit that was exceeded
  _Atomic int spill_errno;         // for EXCEEDED_SYSTEM
  struct Budget *outer;            // the budget that budget_end restores
} Budget;

// Makes `budget` the thread's current budget until budget_end.
void budget_begin(Budget *budget, BudgetKind kind);

// For work that the daemon does: call this right after budget_begin. It waits while too much other
// work has begun. `progress` cancels this wait and later ones, and must last as long as the budget.
void budget_admit(Progress *progress);

// Calls budget_check and budget_release, and restores the previous budget. Returns false if `error`
// is set, whether by the work or by that check.
bool budget_end(Budget *budget, Error *error);

// Instead of budget_end, for a budget that is not current.
void budget_release(Budget *budget);

// Sets the thread's current budget and returns the previous one; NULL means no budget. This is for
// helper threads, and for work that pauses and resumes.
Budget *budget_switch(Budget *budget);
Budget *budget_current(void);

// The functions below act on the thread's current budget, and succeed if there is none.

// Returns false once any limit has been exceeded. An error that is only a symptom of that, such as
// "out of memory", is replaced by one that names the limit.
bool budget_check(Error *error);

// Limits the processor time from now on. That of the whole process counts, so this is for a process
// that does nothing else. Large allocations call budget_has_time, which also stops code that never
// checks the time itself.
void budget_limit_time(double seconds);
bool budget_has_time(void);

// The error of budget_check for such a limit. Always returns false.
bool budget_fail_time_limit(double seconds, Error *error);

// Call this before an allocation changes size. `old_size` is 0 for a new allocation, and `new_size`
// is 0 for one that is being freed. The first argument, which is kept with the allocation, records
// which budget was charged. Shrinking always succeeds.
bool budget_resize(BudgetId *budget_id, size_t old_size, size_t new_size);

// Waits until a child process may use `size` bytes. Its own budget keeps it within the limit.
bool budget_lend(int64_t size);

// Whether other work is waiting for memory that this work holds.
bool budget_is_in_the_way(void);

// Whether an allocation that is about to grow should move to a file instead. That is so if it is
// large, and would take the budget past half of its memory limit. The other half is left for
// what cannot spill.
bool budget_should_spill(BudgetId budget_id, size_t old_size, size_t new_size);

// budget_resize for an allocation that has spilled, which is charged as disk space.
bool budget_resize_file(BudgetId *budget_id, size_t old_size, size_t new_size);

// Records why a file to spill to could not be made or extended, for budget_check to report.
void budget_fail_spill(int reason);

// realloc and free that charge the budget, for libraries that take a custom allocator.
void *budget_realloc(void *memory, size_t size);
void budget_free(void *memory);
size_t budget_size_of(const void *memory);

// Call this before a temporary file grows. The bytes are charged even if the call fails, and stay
// charged until budget_return_disk.
bool budget_take_disk(int64_t size, Error *error);
void budget_return_disk(int64_t size);

#endif

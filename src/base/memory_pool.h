// Shares the daemon's memory, which is `limits.total_memory`, among its imports and requests. Work
// that wants more than there is waits. Each Budget has an account here, and does the calling.
//
// No deadlock arises, because this is the banker's algorithm. An account declares its claim, which
// is the most that it may ever need. Memory is granted only if the accounts could then still reach
// their claims one after another, each returning its memory for the next.
//
// A sixth of the limit is never granted. It is for what no account sees: the program, connections,
// light requests and caches. So the pool also measures what is really in use, and drops caches when
// that nears the limit.
//
// There is one pool in a process, and any thread may use it. It owns no memory.
#ifndef TRACED_BASE_MEMORY_POOL_H
#define TRACED_BASE_MEMORY_POOL_H

#include <stddef.h>
#include <stdint.h>

#include "base/progress.h"

// Memory is granted in multiples of this.
enum { MEMORY_STEP = 4 << 20, MIN_TOTAL_MEMORY = 128 << 20 };

// The owner sets the first group of members, zeroes the rest, and calls memory_account_close.
typedef struct MemoryAccount {
  int64_t claim;       // at most memory_pool_max_claim
  Progress *progress;  // cancels waiting; may be NULL
  bool never_waits;    // because other work that holds memory is waiting for this

  _Atomic int64_t granted;
  _Atomic int waiters;  // threads
  atomic_bool is_open;
  bool has_finished;  // in the search for an order
  bool has_been_large;
  double waiting_since;
  double patience_end;  // of its wait for memory that no account holds
  struct MemoryAccount *next;
} MemoryAccount;

// Two thirds of the limit, so that smaller work can run beside the largest. 0 without a limit.
int64_t memory_pool_max_claim(void);

// Waits while so many accounts are open that the memory which they use without asking would count.
// This and memory_account_grow return false if they are cancelled.
bool memory_account_admit(MemoryAccount *account);

// Waits until the account has been granted `total` bytes.
bool memory_account_grow(MemoryAccount *account, int64_t total);

void memory_account_shrink(MemoryAccount *account, int64_t total);

// Says that the account's work is advancing, so that its memory is worth waiting for.
void memory_account_note_progress(const MemoryAccount *account);

// Whether other work is waiting for what this account holds.
bool memory_account_is_in_the_way(const MemoryAccount *account);

// Leaves the account usable.
void memory_account_close(MemoryAccount *account);

// Whether this thread is calling a Progress from within one of the waits above.
bool memory_pool_is_awaited(void);

// What the pool needs of the process that it runs in. Each function may be NULL.
typedef struct {
  int64_t (*measure_children)(void *context);
  bool (*drop_cache)(void *context);  // frees some memory, or returns false if there is none left
  // In a child process: waits until the parent has granted `total` bytes.
  bool (*ask_parent)(void *context, int64_t total);
  void *context;
} MemoryHooks;

// Once this returns, the earlier hooks are no longer called.
void memory_pool_set_hooks(MemoryHooks hooks);

// Call this after freeing much memory that was not charged to a budget, or has outlived it.
void memory_pool_note_freed(void);

// Drops caches if memory is short, and returns what has been freed to the system. It is cheap
// enough to call often.
void memory_pool_tidy(void);

typedef struct {
  int64_t in_use;  // as measured, with the child processes
  int64_t granted;
  size_t waiting;
  double waited_seconds;  // in all
} MemoryCounts;

MemoryCounts memory_pool_counts(void);

#endif

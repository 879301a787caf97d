#include "base/budget.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "base/limits.h"
#include "base/numbers.h"
#include "base/quantity.h"

// Filling an allocation of this size takes far longer than reading the clock.
enum { LARGE_ALLOCATION = 64 << 10 };

// Only allocations of this size wait for memory. SQLite makes smaller ones while it holds locks
// that all threads need.
enum { PAGE_ALLOCATION = 4096, MAX_UNASKED = 32 << 20 };

// A limit below MIN_SPILLING_LIMIT is strict, since what cannot spill would soon exceed it anyway.
enum { MIN_SPILLED_SIZE = 16 << 20, MIN_SPILLING_LIMIT = 64 << 20 };

static _Thread_local Budget *current;

Budget *budget_current(void) { return current; }

Budget *budget_switch(Budget *budget) {
  Budget *before = current;
  current = budget;
  return before;
}

static int64_t own_memory_limit(BudgetKind kind) {
  return kind == BUDGET_QUERY ? limits.query_memory : limits.import_memory;
}

void budget_begin(Budget *budget, BudgetKind kind) {
  static _Atomic BudgetId last_id;
  int64_t limit = own_memory_limit(kind);
  if (limits.total_memory && (!limit || limit > memory_pool_max_claim()))
    limit = memory_pool_max_claim();
  *budget = (Budget){.kind = kind,
                     .memory.limit = limit,
                     .disk.limit = kind == BUDGET_QUERY ? limits.query_disk : 0,
                     .account = {limit, .never_waits = current != NULL},
                     .outer = current};
  while (!budget->id) budget->id = ++last_id;
  current = budget;
}

void budget_release(Budget *budget) { memory_account_close(&budget->account); }

bool budget_end(Budget *budget, Error *error) {
  budget_check(error);
  budget_release(budget);
  current = budget->outer;
  return !error_occurred(error);
}

static bool record_exceeded(ExceededLimit exceeded) {
  ExceededLimit none = EXCEEDED_NONE;
  atomic_compare_exchange_strong(&current->exceeded, &none, exceeded);
  return false;
}

void budget_admit(Progress *progress) {
  current->account.progress = progress;
  // The number of imports has a limit of its own.
  if (limits.total_memory && current->kind == BUDGET_QUERY &&
      !memory_account_admit(&current->account))
    record_exceeded(EXCEEDED_PATIENCE);
}

bool budget_fail_time_limit(double seconds, Error *error) {
  return FAIL(error, ERROR_TIME_LIMIT,
              "the query ran past the time limit of %g s; --query-timeout raises it", seconds);
}

bool budget_check(Error *error) {
  ExceededLimit exceeded = current ? current->exceeded : EXCEEDED_NONE;
  if (!exceeded) return true;
  if (error->code == ERROR_OVER_LIMIT || error->code == ERROR_CANCELLED) return false;
  *error = (Error){0};
  if (exceeded == EXCEEDED_TIME) return budget_fail_time_limit(current->time_limit, error);
  if (exceeded == EXCEEDED_PATIENCE) return FAIL(error, ERROR_CANCELLED, "cancelled");
  if (exceeded == EXCEEDED_SYSTEM) {
    errno = current->spill_errno;
    return FAIL_ERRNO(error, "cannot write a scratch file in %s", limits.spill_directory);
  }
  const char *work = current->kind == BUDGET_QUERY ? "query" : "import";
  bool is_disk = exceeded == EXCEEDED_DISK;
  if (!is_disk && current->memory.limit != own_memory_limit(current->kind)) {
    return FAIL(error, ERROR_OVER_LIMIT,
                "the %s needs more memory than %s, which is two thirds of the daemon's limit; "
                "--max-memory raises it",
                work, format_size(current->memory.limit).text);
  }
  return FAIL(error, ERROR_OVER_LIMIT,
              "the %s needs more %s than the limit of %s; --max-%s-%s raises it", work,
              is_disk ? "temporary disk space" : "memory",
              format_size(is_disk ? current->disk.limit : current->memory.limit).text, work,
              is_disk ? "disk" : "memory");
}

static double processor_seconds(void) {
  struct timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

void budget_limit_time(double seconds) {
  if (!current) return;
  current->time_limit = seconds;
  current->deadline = seconds ? processor_seconds() + seconds : 0;
  current->next_time_check = 0;
}

bool budget_has_time(void) {
  // Unlike the monotonic clock, that of the processor takes a system call.
  static const double SECONDS_BETWEEN_CHECKS = 1e-3;
  if (!current || !current->time_limit) return true;
  double now = monotonic_seconds();
  if (now < current->next_time_check) return true;
  if (processor_seconds() > current->deadline) return record_exceeded(EXCEEDED_TIME);
  current->next_time_check = now + SECONDS_BETWEEN_CHECKS;
  return true;
}

// Adds `size` to the usage, and returns false if that exceeds the limit.
static bool charge(ResourceUsage *usage, int64_t size) {
  return !usage->limit || atomic_fetch_add(&usage->used, size) + size <= usage->limit;
}

// What the account must have been granted. Small work never asks, and so never waits. Imports are
// few, so theirs may be larger.
static int64_t needed_grant(const Budget *budget) {
  int64_t unasked = budget->kind == BUDGET_IMPORT ? limits.total_memory / 32 : 0;
  int64_t used = budget->memory.used + budget->child_memory - min_int64(unasked, MAX_UNASKED);
  return max_int64(used - 1, 0) / MEMORY_STEP * MEMORY_STEP;
}

static bool await_memory(Budget *budget) {
  int64_t needed = needed_grant(budget);
  return needed <= budget->account.granted || memory_account_grow(&budget->account, needed) ||
         record_exceeded(EXCEEDED_PATIENCE);
}

static void return_memory(Budget *budget) {
  int64_t kept = needed_grant(budget) + MEMORY_STEP;
  if (kept < budget->account.granted) memory_account_shrink(&budget->account, kept);
}

bool budget_lend(int64_t size) {
  if (!current || !limits.total_memory) return true;
  current->child_memory = size;
  return_memory(current);
  return await_memory(current);
}

bool budget_is_in_the_way(void) {
  return current && memory_account_is_in_the_way(&current->account);
}

// `limit` is EXCEEDED_MEMORY or EXCEEDED_DISK, and says which of the two is charged.
static bool resize(ExceededLimit limit, BudgetId *budget_id, size_t old_size, size_t new_size) {
  Budget *budget = current;
  if (!budget) {
    *budget_id = 0;
    return true;
  }
  bool grows = new_size > old_size;
  if (grows && new_size >= LARGE_ALLOCATION && !budget_has_time()) return false;
  int64_t change = (int64_t)new_size - (*budget_id == budget->id ? (int64_t)old_size : 0);
  ResourceUsage *usage = limit == EXCEEDED_DISK ? &budget->disk : &budget->memory;
  if (!charge(usage, change) && grows) {
    charge(usage, -change);
    return record_exceeded(limit);
  }
  if (limits.total_memory && limit == EXCEEDED_MEMORY && new_size + old_size >= PAGE_ALLOCATION) {
    if (!grows) return_memory(budget);
    if (grows && !await_memory(budget)) {
      charge(usage, -change);
      return false;
    }
  }
  *budget_id = budget->id;
  return true;
}

bool budget_resize(BudgetId *budget_id, size_t old_size, size_t new_size) {
  return resize(EXCEEDED_MEMORY, budget_id, old_size, new_size);
}

bool budget_resize_file(BudgetId *budget_id, size_t old_size, size_t new_size) {
  // An import has no limit on disk space, and a small file can unpack to endless names.
  if (current && current->kind == BUDGET_IMPORT && current->memory.limit && new_size > old_size &&
      new_size > (size_t)current->memory.limit) {
    return record_exceeded(EXCEEDED_MEMORY);
  }
  return resize(EXCEEDED_DISK, budget_id, old_size, new_size);
}

bool budget_should_spill(BudgetId budget_id, size_t old_size, size_t new_size) {
  const Budget *budget = current;
  if (new_size < MIN_SPILLED_SIZE || !budget || !limits.spill_directory) return false;
  // Without room on the disk, the other half of the memory may still be enough.
  if (budget->disk.limit && budget->disk.used + (int64_t)new_size > budget->disk.limit)
    return false;
  int64_t growth = (int64_t)(new_size - (budget_id == budget->id ? old_size : 0));
  return budget->memory.limit >= MIN_SPILLING_LIMIT &&
         budget->memory.used + growth > budget->memory.limit / 2;
}

void budget_fail_spill(int reason) {
  if (!current) return;
  current->spill_errno = reason;
  record_exceeded(EXCEEDED_SYSTEM);
}

// Precedes each allocation of budget_realloc.
typedef struct {
  _Alignas(max_align_t) size_t size;  // including this header
  BudgetId budget_id;
} Header;

void *budget_realloc(void *memory, size_t size) {
  Header *old = memory ? (Header *)memory - 1 : NULL;
  Header header = old ? *old : (Header){0};
  size_t total = sizeof header + size;
  if (size > SIZE_MAX / 4 || !budget_resize(&header.budget_id, header.size, total)) {
    errno = ENOMEM;  // as from realloc
    return NULL;
  }
  Header *moved = realloc(old, total);
  if (!moved) {
    budget_resize(&header.budget_id, total, header.size);
    return NULL;
  }
  *moved = (Header){total, header.budget_id};
  return moved + 1;
}

void budget_free(void *memory) {
  if (!memory) return;
  Header *header = (Header *)memory - 1;
  budget_resize(&header->budget_id, header->size, 0);
  free(header);
}

size_t budget_size_of(const void *memory) {
  return memory ? ((const Header *)memory - 1)->size - sizeof(Header) : 0;
}

bool budget_take_disk(int64_t size, Error *error) {
  if (!current || charge(&current->disk, size)) return true;
  record_exceeded(EXCEEDED_DISK);
  return budget_check(error);
}

void budget_return_disk(int64_t size) {
  if (current) charge(&current->disk, -size);
}

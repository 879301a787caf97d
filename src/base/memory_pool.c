#include "base/memory_pool.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>

#include "base/budget.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "base/process_memory.h"
#include "base/timed_wait.h"

enum { PROGRAM_SIZE = 24 << 20, MIN_LARGE_GRANT = 16 << 20, MIN_ADMITTED = 16 };

static const double POLL_SECONDS = 0.1;
// Work that has waited this long is no longer overtaken by work that has no memory yet.
static const double OVERTAKING_SECONDS = 1;
// The result of finished work, such as a reply, is freed soon after its account is closed.
static const double PATIENCE_SECONDS = 2;
// The banker assumes that whoever holds memory will finish. An import that reads an idle pipe does
// not. After this long without progress anywhere, one waiter may exceed the limit.
static const double STALL_SECONDS = 15;

static struct {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  MemoryAccount *accounts;
  size_t open_count;
  size_t unadmitted;  // threads in memory_account_admit
  size_t waiting;
  int64_t granted;
  double waited_seconds;
  _Atomic double last_progress;

  pthread_mutex_t hooks_lock;  // never taken while `lock` is held
  MemoryHooks hooks;
  atomic_bool should_trim;
  _Atomic double next_tidying;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
          .hooks_lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_awaited;

int64_t memory_pool_max_claim(void) { return limits.total_memory / 3 * 2; }

static int64_t capacity(void) { return limits.total_memory / 6 * 5; }

void memory_pool_set_hooks(MemoryHooks hooks) {
  pthread_mutex_lock(&pool.hooks_lock);
  pool.hooks = hooks;
  pthread_mutex_unlock(&pool.hooks_lock);
}

// Called with `hooks_lock` held.
static int64_t measure(void) {
  const MemoryHooks *hooks = &pool.hooks;
  return PROGRAM_SIZE + process_memory().anonymous +
         (hooks->measure_children ? hooks->measure_children(hooks->context) : 0);
}

static void trim(void) {
  pool.should_trim = false;
  malloc_trim(0);
}

// Drops caches until `size` more bytes fit, and returns whether they do.
static bool make_room(int64_t size) {
  int64_t mark = limits.total_memory / 8 * 7 - size;
  Budget *budget = budget_switch(NULL);
  pthread_mutex_lock(&pool.hooks_lock);
  if (pool.should_trim && measure() > mark) trim();
  bool fits;
  while (!(fits = measure() <= mark) && pool.hooks.drop_cache &&
         pool.hooks.drop_cache(pool.hooks.context)) {
    trim();
  }
  pthread_mutex_unlock(&pool.hooks_lock);
  budget_switch(budget);
  return fits;
}

void memory_pool_note_freed(void) { pool.should_trim = true; }

void memory_pool_tidy(void) {
  if (pool.should_trim) trim();
  double now = monotonic_seconds();
  if (!limits.total_memory || now < pool.next_tidying) return;
  pool.next_tidying = now + POLL_SECONDS;
  make_room(0);
}

// The static functions from here on are called with `lock` held.

// Whether the accounts could all finish if `account` had `extra` bytes more.
static bool is_safe(const MemoryAccount *account, int64_t extra) {
  int64_t available = capacity() - pool.granted - extra;
  for (MemoryAccount *each = pool.accounts; each; each = each->next) each->has_finished = false;
  for (bool has_advanced = true; has_advanced && available < memory_pool_max_claim();) {
    has_advanced = false;
    for (MemoryAccount *each = pool.accounts; each; each = each->next) {
      int64_t held = each->granted + (each == account ? extra : 0);
      if (each->has_finished || (held < each->claim && each->claim - held > available)) continue;
      each->has_finished = has_advanced = true;
      available += held;
    }
  }
  if (available >= memory_pool_max_claim()) return true;
  for (const MemoryAccount *each = pool.accounts; each; each = each->next) {
    if (!each->has_finished) return false;
  }
  return true;
}

// Among the accounts that wait for a grant.
static const MemoryAccount *longest_waiter(void) {
  const MemoryAccount *longest = NULL;
  for (const MemoryAccount *each = pool.accounts; each; each = each->next) {
    if (each->waiters && (!longest || each->waiting_since < longest->waiting_since)) longest = each;
  }
  return longest;
}

static bool has_stalled(const MemoryAccount *account) {
  return account->waiters &&
         monotonic_seconds() > fmax(account->waiting_since, pool.last_progress) + STALL_SECONDS;
}

static bool may_grant(MemoryAccount *account, int64_t extra) {
  const MemoryAccount *first = longest_waiter();
  if (account == first && has_stalled(account)) account->never_waits = true;
  if (account->never_waits || extra <= 0) return true;
  if (!account->granted && first && first != account &&
      monotonic_seconds() > first->waiting_since + OVERTAKING_SECONDS) {
    return false;
  }
  // The last step may pass the claim, and so may a query's rows on top of its process's memory.
  int64_t claimed = min_int64(extra, account->claim - account->granted);
  return claimed <= 0 || (pool.granted + claimed <= capacity() && is_safe(account, claimed));
}

static void open_account(MemoryAccount *account) {
  if (account->is_open) return;
  account->is_open = true;
  account->next = pool.accounts;
  pool.accounts = account;
  pool.open_count++;
}

static void set_granted(MemoryAccount *account, int64_t total) {
  if (total < account->granted) pthread_cond_broadcast(&pool.changed);
  pool.granted += total - account->granted;
  account->granted = total;
  account->has_been_large |= total >= MIN_LARGE_GRANT;
  pool.last_progress = monotonic_seconds();
}

static void begin_waiting(MemoryAccount *account) {
  if (account->waiters++) return;
  account->waiting_since = monotonic_seconds();
  pool.waiting++;
}

static void end_waiting(MemoryAccount *account) {
  if (--account->waiters) return;
  pool.waited_seconds += monotonic_seconds() - account->waiting_since;
  pool.waiting--;
  pthread_cond_broadcast(&pool.changed);
}

// Returns false if the work has been cancelled.
static bool wait_a_little(const MemoryAccount *account) {
  wait_for_signal(&pool.changed, &pool.lock, POLL_SECONDS);
  pthread_mutex_unlock(&pool.lock);
  is_awaited = true;
  bool is_wanted = !account->progress || progress_update(account->progress, 0, &(Error){0});
  is_awaited = false;
  pthread_mutex_lock(&pool.lock);
  return is_wanted;
}

bool memory_pool_is_awaited(void) { return is_awaited; }

// An admitted account uses a step without asking, and a query's process takes about another.
static bool is_crowded(void) {
  size_t room = (size_t)((limits.total_memory - capacity()) / MEMORY_STEP / 2);
  return pool.open_count >= max_size(room, MIN_ADMITTED);
}

bool memory_account_admit(MemoryAccount *account) {
  bool is_wanted = true;
  pthread_mutex_lock(&pool.lock);
  if (is_crowded() && !account->never_waits) {
    pool.unadmitted++;
    begin_waiting(account);
    while (is_wanted && is_crowded()) is_wanted = wait_a_little(account);
    end_waiting(account);
    pool.unadmitted--;
  }
  open_account(account);
  pthread_mutex_unlock(&pool.lock);
  return is_wanted;
}

// The grants are in order, but memory that no account holds may still be in the way.
static bool has_room(MemoryAccount *account, int64_t extra) {
  pthread_mutex_unlock(&pool.lock);
  bool fits = make_room(extra);
  pthread_mutex_lock(&pool.lock);
  if (fits || account->never_waits) return true;
  if (!account->patience_end) account->patience_end = monotonic_seconds() + PATIENCE_SECONDS;
  return monotonic_seconds() > account->patience_end;
}

static bool await_grant(MemoryAccount *account, int64_t total) {
  bool is_waiting = false;
  bool is_wanted = true;
  open_account(account);
  // has_room releases the lock, so the first test is repeated.
  while (is_wanted && !(may_grant(account, total - account->granted) &&
                        has_room(account, total - account->granted) &&
                        may_grant(account, total - account->granted))) {
    if (!is_waiting) begin_waiting(account);
    is_waiting = true;
    is_wanted = wait_a_little(account);
  }
  if (is_waiting) end_waiting(account);
  return is_wanted;
}

bool memory_account_grow(MemoryAccount *account, int64_t total) {
  pthread_mutex_lock(&pool.hooks_lock);
  MemoryHooks hooks = pool.hooks;
  pthread_mutex_unlock(&pool.hooks_lock);
  bool ok = !hooks.ask_parent || hooks.ask_parent(hooks.context, total);
  pthread_mutex_lock(&pool.lock);
  if (hooks.ask_parent) {
    open_account(account);
  } else {
    ok = await_grant(account, total);
  }
  if (ok && total > account->granted) set_granted(account, total);
  pthread_mutex_unlock(&pool.lock);
  return ok;
}

void memory_account_shrink(MemoryAccount *account, int64_t total) {
  pthread_mutex_lock(&pool.lock);
  if (total < account->granted) set_granted(account, total);
  pthread_mutex_unlock(&pool.lock);
}

void memory_account_note_progress(const MemoryAccount *account) {
  if (!account->waiters && account->granted) pool.last_progress = monotonic_seconds();
}

bool memory_account_is_in_the_way(const MemoryAccount *account) {
  pthread_mutex_lock(&pool.lock);
  bool is_in_the_way = account->granted ? pool.waiting : account->is_open && pool.unadmitted;
  pthread_mutex_unlock(&pool.lock);
  return is_in_the_way;
}

void memory_account_close(MemoryAccount *account) {
  if (!account->is_open) return;
  pthread_mutex_lock(&pool.lock);
  if (account->granted) set_granted(account, 0);
  MemoryAccount **link = &pool.accounts;
  while (*link != account) link = &(*link)->next;
  *link = account->next;
  account->is_open = false;
  pool.open_count--;
  if (account->has_been_large) pool.should_trim = true;
  pthread_cond_broadcast(&pool.changed);
  pthread_mutex_unlock(&pool.lock);
}

MemoryCounts memory_pool_counts(void) {
  pthread_mutex_lock(&pool.hooks_lock);
  int64_t in_use = measure();
  pthread_mutex_unlock(&pool.hooks_lock);
  pthread_mutex_lock(&pool.lock);
  MemoryCounts counts = {in_use, pool.granted, pool.waiting, pool.waited_seconds};
  pthread_mutex_unlock(&pool.lock);
  return counts;
}

#include <pthread.h>
#include <sched.h>

#include "base/limits.h"
#include "base/memory_pool.h"
#include "support/support.h"

// Far more than the tests really use, so that only the grants decide.
static const int64_t UNIT = 1LL << 32;

static void set_limit(void) { limits.total_memory = 12 * UNIT; }  // a claim is 8, of 10 to grant

static void clear_limit(void) {
  limits.total_memory = 0;
  memory_pool_set_hooks((MemoryHooks){0});
}

static bool refuse(void *context, double done) {
  (void)context, (void)done;
  return false;
}

START_TEST(memory_is_granted_only_while_every_account_can_finish) {
  Progress impatient = {.report = refuse};
  MemoryAccount large = {8 * UNIT, .progress = &impatient};
  MemoryAccount other = {8 * UNIT, .progress = &impatient};
  MemoryAccount small = {2 * UNIT, .progress = &impatient};
  ck_assert(memory_account_grow(&large, 4 * UNIT));
  ck_assert(memory_account_grow(&other, 2 * UNIT));
  ck_assert(!memory_account_grow(&other, 3 * UNIT));  // neither could then reach its claim
  ck_assert(memory_account_grow(&small, 2 * UNIT));   // it can finish first
  memory_account_close(&small);
  ck_assert(memory_account_grow(&large, 8 * UNIT));
  memory_account_close(&large);
  ck_assert(memory_account_grow(&other, 8 * UNIT));
  memory_account_close(&other);
  ck_assert_int_eq(memory_pool_counts().granted, 0);
}
END_TEST

START_TEST(a_budget_waits_only_for_large_work_and_can_be_cancelled) {
  MemoryAccount holder = {.claim = 8 * UNIT};
  MemoryAccount other = {.claim = 8 * UNIT};
  ck_assert(memory_account_grow(&holder, 8 * UNIT) && memory_account_grow(&other, 2 * UNIT));
  Progress impatient = {.report = refuse};
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(&impatient);
  Buffer buffer = {0};
  ck_assert(buffer_reserve(&buffer, MEMORY_STEP / 2));
  ck_assert(!buffer_reserve(&buffer, (size_t)2 * MEMORY_STEP));
  buffer_free(&buffer);
  Error error = {0};
  ck_assert(!budget_end(&budget, &error));
  ck_assert_int_eq(error.code, ERROR_CANCELLED);
  memory_account_close(&holder);
  memory_account_close(&other);
}
END_TEST

static atomic_bool was_exceeded;

static void *grow_repeatedly(void *argument) {
  int64_t units = *(int64_t *)argument;
  for (int round = 0; round < 20; round++) {
    MemoryAccount account = {.claim = units * UNIT};
    memory_account_admit(&account);
    for (int64_t held = 1; held <= units; held++) {
      memory_account_grow(&account, held * UNIT);
      if (memory_pool_counts().granted > 10 * UNIT) was_exceeded = true;
      sched_yield();
    }
    memory_account_close(&account);
  }
  return NULL;
}

START_TEST(accounts_that_grow_side_by_side_all_finish_within_the_limit) {
  static int64_t claims[] = {8, 8, 8, 7, 5, 3, 2, 1};
  pthread_t threads[COUNT_OF(claims)];
  for (size_t i = 0; i < COUNT_OF(claims); i++) {
    ck_assert_int_eq(pthread_create(&threads[i], NULL, grow_repeatedly, &claims[i]), 0);
  }
  for (size_t i = 0; i < COUNT_OF(claims); i++) pthread_join(threads[i], NULL);
  ck_assert(!was_exceeded);
}
END_TEST

static int64_t measure_cache(void *cached) { return *(int64_t *)cached; }

static bool drop_a_unit(void *cached) {
  *(int64_t *)cached -= UNIT;
  return true;
}

START_TEST(caches_give_way_only_as_far_as_needed) {
  int64_t cached = 9 * UNIT;
  memory_pool_set_hooks((MemoryHooks){measure_cache, drop_a_unit, .context = &cached});
  MemoryAccount account = {.claim = 8 * UNIT};
  ck_assert(memory_account_grow(&account, 4 * UNIT));
  ck_assert_int_eq(cached, 6 * UNIT);
  memory_account_close(&account);
}
END_TEST

TEST_FILE(memory_pool) {
  tcase_add_checked_fixture(tests, set_limit, clear_limit);
  tcase_add_test(tests, memory_is_granted_only_while_every_account_can_finish);
  tcase_add_test(tests, a_budget_waits_only_for_large_work_and_can_be_cancelled);
  tcase_add_test(tests, accounts_that_grow_side_by_side_all_finish_within_the_limit);
  tcase_add_test(tests, caches_give_way_only_as_far_as_needed);
}

#include <math.h>

#include "http/slots.h"
#include "support/support.h"

START_TEST(clients_are_served_in_rotation_and_new_requests_first) {
  Slots *slots = slots_create(1, &(Error){0});
  Turn first = {.client = 1};
  Turn second = {.client = 1};
  Turn third = {.client = 1};
  Turn other = {.client = 2};
  ck_assert(slots_work(slots, &first));
  ck_assert(!slots_work(slots, &second));
  slots_pause(slots, &first);
  ck_assert(second.has_slot);
  Turn *const waiters[] = {&first, &third, &other, NULL};
  for (size_t i = 0; waiters[i]; i++) {
    second.loan_end = INFINITY;  // however long this takes
    ck_assert(!slots_work(slots, waiters[i]));
  }
  Turn *const order[] = {&second, &other, &third, &first, NULL};
  for (size_t i = 0; order[i]; i++) {
    ck_assert(order[i]->has_slot);
    slots_leave(slots, order[i]);
  }
  SlotCounts counts = slots_counts(slots);
  ck_assert_uint_eq(counts.running + counts.waiting, 0);
  slots_destroy(slots);
}
END_TEST

TEST_FILE(slots) { tcase_add_test(tests, clients_are_served_in_rotation_and_new_requests_first); }

#include "import/queue.h"
#include "support/support.h"

START_TEST(jobs_that_were_running_in_a_crash_do_not_run_together) {
  static Job first = {.is_crash_suspect = true};
  static Job second = {.is_crash_suspect = true};
  static Job other;
  Queue queue = {.slots = 3};
  queue_add(&queue, &first);
  queue_add(&queue, &second);
  queue_add(&queue, &other);
  ck_assert_ptr_eq(queue_start(&queue, 0), &first);
  ck_assert_ptr_eq(queue_start(&queue, 0), &other);
  ck_assert_ptr_null(queue_start(&queue, 0));
  queue_finish(&queue, &first);
  ck_assert_ptr_eq(queue_start(&queue, 0), &second);
}
END_TEST

START_TEST(a_small_job_passes_long_ones_and_a_flood_of_small_ones) {
  static Job large[3];
  static Job flood[1000];
  static Job small = {.submitter = "other", .is_small = true, .size = 500};
  Queue queue = {.slots = 1};
  for (size_t i = 0; i < COUNT_OF(large); i++) {
    large[i] = (Job){.submitter = "other"};
    queue_add(&queue, &large[i]);
  }
  ck_assert_ptr_eq(queue_start(&queue, 0), &large[0]);
  ck_assert_ptr_null(queue_start(&queue, 0));
  for (size_t i = 0; i < COUNT_OF(flood); i++) {
    flood[i] = (Job){.submitter = "flood", .is_small = true, .size = 10};
    queue_add(&queue, &flood[i]);
  }
  ck_assert_ptr_eq(queue_start(&queue, 0), &flood[0]);
  queue_add(&queue, &small);
  ck_assert_ptr_null(queue_start(&queue, 0));
  queue_finish(&queue, &flood[0]);
  ck_assert_ptr_eq(queue_start(&queue, 0), &small);
  queue_finish(&queue, &small);
  ck_assert_ptr_eq(queue_start(&queue, 0), &flood[1]);
}
END_TEST

START_TEST(a_job_that_outlasts_its_trial_gives_way_and_keeps_its_turn) {
  static Job large;
  static Job slow = {.is_small = true};
  static Job quick = {.is_small = true};
  static Job later;
  Queue queue = {.slots = 1};
  queue_add(&queue, &large);
  queue_add(&queue, &slow);
  queue_add(&queue, &later);
  ck_assert_ptr_eq(queue_start(&queue, 0), &large);
  ck_assert_ptr_eq(queue_start(&queue, 0), &slow);
  queue_add(&queue, &quick);
  ck_assert_ptr_null(queue_start(&queue, TRIAL_SECONDS / 2));
  ck_assert_ptr_eq(queue_start(&queue, TRIAL_SECONDS), &quick);
  ck_assert_int_eq(slow.slot, SLOT_LOST);
  queue_put_back(&queue, &slow);
  queue_finish(&queue, &quick);
  ck_assert_ptr_eq(queue_start(&queue, 1), &slow);
  queue_finish(&queue, &large);
  ck_assert_ptr_null(queue_start(&queue, 1));
  ck_assert_int_eq(slow.slot, SLOT_MAIN);
}
END_TEST

TEST_FILE(queue) {
  tcase_add_test(tests, jobs_that_were_running_in_a_crash_do_not_run_together);
  tcase_add_test(tests, a_small_job_passes_long_ones_and_a_flood_of_small_ones);
  tcase_add_test(tests, a_job_that_outlasts_its_trial_gives_way_and_keeps_its_turn);
}

#include "import/queue.h"
#include "support/support.h"

START_TEST(jobs_that_were_running_in_a_crash_do_not_run_together) {
  static Job first = {.is_crash_suspect = true};
  static Job second = {.is_crash_suspect = true};
  static Job other;
  Queue queue = {0};
  queue_add(&queue, &first);
  queue_add(&queue, &second);
  queue_add(&queue, &other);
  ck_assert_ptr_eq(queue_start(&queue), &first);
  ck_assert_ptr_eq(queue_start(&queue), &other);
  ck_assert_ptr_null(queue_start(&queue));
  queue_finish(&queue, &first);
  ck_assert_ptr_eq(queue_start(&queue), &second);
}
END_TEST

TEST_FILE(queue) { tcase_add_test(tests, jobs_that_were_running_in_a_crash_do_not_run_together); }

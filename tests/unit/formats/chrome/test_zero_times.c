// GPU events at time 0, which either lost their time or start the trace.
#include "support/readers.h"

#define SLICE(category, ts, dur) "{'ph':'X','cat':'" category "','ts':" #ts ",'dur':" #dur "},"
#define FLOW(phase, ts) "{'ph':'" phase "','cat':'ac2g','id':1,'bp':'e','ts':" #ts "},"
#define SUMMARY                                                                               \
  "SELECT (SELECT count(*) FROM slices), (SELECT count(*) FROM flows), start_ts / 1000 FROM " \
  "trace_bounds"

// clang-format off
static const ReaderCase CASES[] = {
    {"[" SLICE("kernel", 0, 0) FLOW("f", 0) SLICE("cuda_runtime", 5e9, 4) FLOW("s", 5e9),
     SUMMARY, "[1,0,5000000000]", "lost_timestamp"},
    // The first kernel gives the pattern that the second fits.
    {"[" SLICE("kernel", 5e9, 4) SLICE("kernel", 0, 0),
     SUMMARY, "[1,0,5000000000]", "lost_timestamp"},
    {"[" SLICE("Kernel", 0, 0) SLICE("Memcpy", 0, 3) SLICE("gpu_memset", 0.000, 0.000)
     SLICE("gpu_user_annotation", -1, 5000000002) SLICE("cpu_op", 5e9, 4),
     SUMMARY, "[1,0,5000000000]", "lost_timestamp"},
    // Only the start is lost.
    {"[" SLICE("kernel", 0, 5000000002) SLICE("cpu_op", 5e9, 4),
     SUMMARY, "[1,0,5000000000]", "lost_timestamp"},
    {"[" SLICE("kernel", 0, 0) SLICE("cpu_op", 9000, 4), SUMMARY, "[1,0,9000]", "lost_timestamp"},
    {"[" SLICE("kernel", 0, 5) SLICE("cpu_op", 2e6, 4), SUMMARY, "[1,0,2000000]", "lost_timestamp"},
    // The launch has lost its time too.
    {"[" SLICE("cuda_runtime", 0, 0) FLOW("s", 0) SLICE("kernel", 0, 0) FLOW("f", 0)
     SLICE("cpu_op", 5e9, 4), SUMMARY, "[1,0,5000000000]", "lost_timestamp"},
    // Other events at 0 are kept, but do not vouch for the kernel.
    {"[" SLICE("kernel", 0, 0) SLICE("cpu_op", 0, 1) SLICE("cpu_op", 5e9, 4),
     SUMMARY, "[2,0,0]", "lost_timestamp"},
    {"[{'ph':'i','s':'g','ts':0}," SLICE("kernel", 0, 3) SLICE("cpu_op", 5e9, 4),
     SUMMARY, "[2,0,0]", "lost_timestamp"},
    {"[" SLICE("Trace", 0, 5000000009) SLICE("kernel", 0, 0) SLICE("cpu_op", 5e9, 4),
     SUMMARY, "[2,0,0]", "lost_timestamp"},

    // Clocks that start at 0.
    {"[" SLICE("kernel", 0, 0), SUMMARY, "[1,0,0]", NULL},
    {"[" SLICE("kernel", 0, 30) SLICE("kernel", 90, 10), SUMMARY, "[2,0,0]", NULL},
    {"[" SLICE("kernel", 0, 3e6) SLICE("kernel", 3000001, 10), SUMMARY, "[2,0,0]", NULL},
    {"[" SLICE("kernel", 0, 0) SLICE("kernel", 5, 10), SUMMARY, "[2,0,0]", NULL},
    {"[" SLICE("kernel", 0, 3) FLOW("f", 0) SLICE("cuda_runtime", 5, 4) FLOW("s", 5),
     SUMMARY, "[2,1,0]", NULL},
    {"[" SLICE("kernel", 0, 0) SLICE("cpu_op", 0, 1) SLICE("cpu_op", 5e6, 4),
     SUMMARY, "[3,0,0]", NULL},
    {"[" SLICE("cuda_runtime", 0, 0) FLOW("s", 0) SLICE("kernel", 20, 3) FLOW("f", 20),
     SUMMARY, "[2,1,0]", NULL},
    {"[" SLICE("cuda_runtime", 0, 9e7) SLICE("kernel", 9e7, 3), SUMMARY, "[2,0,0]", NULL},
    {"[" SLICE("cpu_op", 0, 1) SLICE("kernel", 0, 3) SLICE("kernel", 9e7, 3)
     SLICE("kernel", 2e8, 3), SUMMARY, "[4,0,0]", NULL},
    {"[" SLICE("setup", 0, 0) SLICE("work", 5e9, 4), SUMMARY, "[2,0,0]", NULL},
};
// clang-format on

START_TEST(gpu_events_at_zero_are_dropped_only_if_the_trace_starts_much_later) {
  check_reader_case(&CASES[_i]);
}
END_TEST

TEST_FILE(zero_times) {
  ADD_EACH(tests, gpu_events_at_zero_are_dropped_only_if_the_trace_starts_much_later, CASES);
}

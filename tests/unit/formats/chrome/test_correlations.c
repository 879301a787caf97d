// Links from launches to GPU work, in files without flow events.
#include "support/analyses.h"

#define SLICE(category, pid, ts, args)                                                            \
  "{'ph':'X','cat':'" category "','pid':" #pid ",'tid':1,'ts':" #ts ",'dur':1,'args':{" args "}}" \
  "\n"
#define CALL(ts, id) SLICE("cuda_runtime", 9, ts, "'correlation':" #id)
#define KERNEL(ts, id) SLICE("kernel", 0, ts, "'correlation':" #id)
#define POINT(phase, category, pid, ts) \
  "{'ph':'" phase "','cat':'" category "','id':1,'bp':'e','pid':" #pid ",'tid':1,'ts':" #ts "}\n"
#define ARROWS "FROM flows JOIN slices a ON a.id = slice_out JOIN slices b ON b.id = slice_in"
#define TIMES "SELECT a.ts / 1000, b.ts / 1000 " ARROWS " ORDER BY 1, 2"

static const char *const CASES[][2] = {
    {CALL(1, 7) CALL(3, 8) KERNEL(5, 8) KERNEL(7, 9), "[3,5]"},
    {SLICE("cuda_driver", 9, 1, "'correlation':7") SLICE("gpu_memset", 0, 5, "'correlation':7")
         SLICE("Runtime", 9, 3, "'correlation':8") SLICE("Memcpy", 0, 7, "'correlation':8"),
     "[1,5],[3,7]"},
    // A CUDA graph, of which two kernels seem to start before the launch.
    {KERNEL(1, 7) KERNEL(3, 7) KERNEL(7, 7) CALL(5, 7), "[5,1],[5,3],[5,7]"},
    // A second recording uses the id again.
    {CALL(1, 7) KERNEL(3, 7) CALL(5, 7) KERNEL(7, 7), "[1,3],[5,7]"},
    // MTIA has calls on the device too.
    {CALL(1, 7) SLICE("mtia_runtime", 0, 3, "'correlation':8") CALL(5, 9)
         SLICE("mtia_ccp_events", 0, 7, "'correlation':7"),
     "[1,7]"},
    // No ids, and no work.
    {CALL(1, 0) KERNEL(3, 0) CALL(5, null) KERNEL(7, null), ""},
    {CALL(1, 7) SLICE("cpu_op", 9, 3, "'correlation':7")
         SLICE("cuda_sync", 0, 5, "'correlation':7"),
     ""},
    // Only the arg itself counts, however it is written.
    {CALL(1, 7) CALL(3, 8) SLICE("kernel", 0, 5, "'a':{'correlation':8},'correlation':7")
         SLICE("kernel", 0, 7, "'a\\'correlation':8,'correlation' : 7.0")
             SLICE("kernel", 0, 9, "'a':'correlation','correlation': 7")
                 SLICE("kernel", 0, 11, "'a':[{'correlation':8}]"),
     "[1,5],[1,7],[1,9]"},
    // The file's own flows to its work, under any name and in any order, are not doubled.
    {CALL(1, 7) KERNEL(3, 7) POINT("s", "ac2g", 9, 1) POINT("f", "ac2g", 0, 3), "[1,3]"},
    {POINT("s", "flow", 9, 1) POINT("f", "flow", 0, 3) CALL(1, 7) KERNEL(3, 7), "[1,3]"},
    // Its other flows do not stand in for them.
    {POINT("s", "fwdbwd", 9, 1) POINT("f", "fwdbwd", 9, 5) CALL(1, 7) KERNEL(3, 7) CALL(5, 8),
     "[1,3],[1,5]"},
};

START_TEST(work_is_linked_to_its_launch) {
  check_reader_case(&(ReaderCase){CASES[_i][0], TIMES, CASES[_i][1], NULL});
}
END_TEST

START_TEST(a_flow_passes_over_an_empty_call_at_the_start_of_its_launch) {
  check_reader_case(
      &(ReaderCase){"{'ph':'X','name':'peek','pid':9,'tid':1,'ts':1,'dur':0}\n" KERNEL(3, 7)
                        POINT("f", "ac2g", 0, 3) CALL(1, 7) POINT("s", "ac2g", 9, 1),
                    "SELECT a.category " ARROWS, "['cuda_runtime']", NULL});
}
END_TEST

enum { RANKS = 3, LAUNCHES = 200, FIRST_HOST = 100 };

static void add_slice(Buffer *out, const char *category, int pid, long ts, int id,
                      const char *phase) {
  const char *where = format("'pid':%d,'tid':1,'ts':%ld", pid, ts);
  buffer_add(out, json(format("{'ph':'X','cat':'%s',%s,'dur':0.5,'args':{'correlation':%d}}\n",
                              category, where, id)));
  if (!phase) return;
  buffer_add(out, json(format("{'ph':'%s','cat':'ac2g','id':%d,'bp':'e',%s}\n", phase, id, where)));
}

// Ranks that use the same ids, one after the other. A time modulo RANKS is its rank.
static Trace *joined_ranks(int seed, bool shares_device, bool has_flows, int *kernel_count) {
  random_seed(seed);
  Buffer *text = new_buffer();
  *kernel_count = 0;
  for (int rank = 0; rank < RANKS; rank++) {
    for (int id = 1; id <= LAUNCHES; id++) {
      long ts = RANKS * (1000L * id + 100 * random_below(4)) + rank;
      long kernels = id == 1 || id == LAUNCHES ? 1 : random_below(4);
      for (long i = 0; i < kernels; i++, ++*kernel_count) {
        add_slice(text, "kernel", shares_device ? 0 : rank, ts + RANKS * (i * 10 - 15), id,
                  has_flows ? "f" : NULL);
      }
      add_slice(text, "cuda_runtime", FIRST_HOST + rank, ts, id,
                !has_flows ? NULL
                : kernels  ? "s"
                           : "f");
    }
  }
  return import(buffer_text(text));
}

START_TEST(ranks_in_one_file_get_the_links_that_flows_give) {
  int count;
  Trace *with_flows = joined_ranks(_i, _i, true, &count);
  Trace *without = joined_ranks(_i, _i, false, &count);
  ck_assert_str_eq(
      rows(without, format("SELECT count(*), sum((b.ts - a.ts) / 1000 %% %d <> 0) " ARROWS, RANKS)),
      format("[%d,0]", count));
  REQUIRE(!strcmp(rows(without, TIMES), rows(with_flows, TIMES)));
  REQUIRE(!strcmp(rows(import(exported(without, "chrome", "")), TIMES), rows(without, TIMES)));
  ck_assert_str_eq(warning_kinds(without), "");
}
END_TEST

TEST_FILE(correlations) {
  ADD_EACH(tests, work_is_linked_to_its_launch, CASES);
  tcase_add_test(tests, a_flow_passes_over_an_empty_call_at_the_start_of_its_launch);
  tcase_add_loop_test(tests, ranks_in_one_file_get_the_links_that_flows_give, 0, 2);
}

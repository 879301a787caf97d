// The views of sql/pytorch.sql.
#include "merge/merge.h"
#include "support/model.h"
#include "support/readers.h"

// On the host `pid` and `tid` are a process and a thread; on a GPU, a device and a stream.
typedef struct {
  int pid;
  int tid;
  int ts;
  int dur;
  const char *category;
  const char *name;
  const char *args;
} Event;

static const Event RANK_0[] = {
    {9, 9, 0, 100, "user_annotation", "ProfilerStep#1", ""},
    {9, 9, 1, 90, "python_function", "train", ""},
    {9, 9, 2, 40, "python_function", "forward", ""},
    {9, 9, 3, 30, "cpu_op", "linear", ""},
    {9, 9, 4, 20, "cpu_op", "mm", "'Input Dims':[[2, 3], [3]]"},
    {9, 9, 5, 2, "cuda_runtime", "cudaLaunchKernel", "'correlation':1"},
    {9, 9, 8, 2, "cuda_driver", "cuGraphLaunch", "'correlation':2"},
    {9, 9, 50, 10, "cpu_op", "mm", "'Input Dims':[[2,3],[3]]"},
    {9, 9, 51, 1, "cuda_runtime", "cudaMemsetAsync", "'correlation':3"},
    {9, 9, 70, 5, "cpu_op", "mm", "'Input Dims':[[4]]"},
    {9, 9, 71, 1, "cuda_runtime", "uncorrelated", ""},
    {9, 9, 80, 1, "cuda_runtime", "cudaMemcpyAsync", "'correlation':4"},
    {9, 9, 100, 50, "user_annotation", "ProfilerStep#2", ""},
    {0, 7, 10, 90, "gpu_user_annotation", "ProfilerStep#1", ""},
    {0, 7, 10, 30, "kernel", "long", "'correlation':1"},
    {0, 8, 15, 5, "kernel", "within", "'correlation':2"},
    {0, 8, 30, 15, "kernel", "past", "'correlation':2"},
    {0, 7, 45, 1, "kernel", "touching", "'correlation':99"},
    {0, 7, 47, 10, "cuda_sync", "Stream Sync", "'correlation':3"},
    {0, 7, 60, 4, "gpu_memset", "Memset", "'correlation':3"},
    {0, 8, 90, 8, "gpu_memcpy", "Memcpy", "'correlation':4"},
    {1, 7, 50, 2, "kernel", "uncorrelated", ""},
};

// The same ids mean something else here.
static const Event RANK_1[] = {
    {9, 9, 0, 70, "user_annotation", "ProfilerStep#1", ""},
    {9, 9, 1, 9, "cpu_op", "add", ""},
    {9, 9, 2, 1, "cuda_runtime", "cudaLaunchKernel", "'correlation':1"},
    {9, 9, 4, 1, "cuda_runtime", "cudaLaunchKernel", "'correlation':99"},
    {0, 7, 50, 3, "kernel", "sum", "'correlation':1"},
    {0, 7, 55, 1, "kernel", "orphan", "'correlation':2"},
};

static Trace *import_rank(int rank, const Event *events, size_t count) {
  Buffer *text = new_buffer();
  buffer_printf(text, "{'distributedInfo':{'rank':%d},'traceEvents':[", rank);
  for (const Event *at = events; at < events + count; at++) {
    buffer_printf(
        text, "{'ph':'X','pid':%d,'tid':%d,'ts':%d,'dur':%d,'cat':'%s','name':'%s','args':{%s}},",
        at->pid, at->tid, at->ts, at->dur, at->category, at->name, at->args);
  }
  buffer_printf(text, "]}");
  return import(json(text->data));
}

static Trace *merge_ranks(void) {
  Merge merge = {0};
  Error error = {0};
  const char *path = new_path();
  merge_add(&merge, import_rank(0, RANK_0, COUNT_OF(RANK_0))->path.text, NULL, false, &error);
  merge_add(&merge, import_rank(1, RANK_1, COUNT_OF(RANK_1))->path.text, NULL, false, &error);
  merge_write(&merge, NULL, path, &(Progress){0}, &error);
  merge_free(&merge);
  ASSERT_OK(&error);
  return open_trace(path);
}

static const struct {
  const char *sql;
  const char *rows;
} ANSWERS[] = {
    {"SELECT * FROM torch_operators",
     "['add',null,1,7000,9000],['linear',null,1,10000,30000],"
     "['mm','[[2,3],[3]]',2,25000,30000],['mm','[[4]]',1,4000,5000]"},
    {"SELECT rank, device, stream, count(*) FROM torch_gpu_work GROUP BY 1, 2, 3",
     "['rank 0',0,7,3],['rank 0',0,8,3],['rank 0',1,7,1],['rank 1',0,7,2]"},
    {"SELECT name FROM torch_gpu_launches WHERE launch_id IS NULL ORDER BY 1",
     "['orphan'],['touching'],['uncorrelated']"},
    {"SELECT * FROM torch_gpu_by_stack",
     "[null,null,3,4000],[null,'train',1,8000],['add',null,1,3000],['mm','train',1,4000],"
     "['mm','train;forward',3,50000]"},
    {"SELECT * FROM torch_gpu_by_operator", "[null,4,12000],['add',1,3000],['mm',4,54000]"},
    {"SELECT rank, device, g.ts, g.dur, name FROM torch_gpu_gaps g JOIN slices ON id = next_id"
     " ORDER BY 1, 3",
     "['rank 0',0,46000,14000,'Memset'],['rank 0',0,64000,26000,'Memcpy'],"
     "['rank 1',0,53000,2000,'orphan']"},
    {"SELECT * FROM torch_gpu_idle",
     "[1,'rank 0',0,88000,48000,40000],[1,'rank 0',1,2000,2000,0],[2,'rank 1',0,6000,4000,2000]"},
    {"SELECT rank, step, dur FROM torch_steps ORDER BY 1, 2",
     "['rank 0',1,100000],['rank 0',2,50000],['rank 1',1,70000]"},
    {"SELECT * FROM torch_step_times",
     "['rank 0',2,50000,75000.0,75000.0,100000],['rank 1',1,70000,70000.0,70000.0,70000]"},
};

START_TEST(views_answer) {
  ck_assert_str_eq(rows(merge_ranks(), ANSWERS[_i].sql), ANSWERS[_i].rows);
}
END_TEST

START_TEST(runs_stay_apart) {
  Trace *first = import_rank(0, RANK_0, COUNT_OF(RANK_0));
  Trace *second = import_rank(0, RANK_1, COUNT_OF(RANK_1));
  Trace *merge = MERGE(first, second, import_rank(1, RANK_1, COUNT_OF(RANK_1)));
  ck_assert_str_eq(rows(merge, "SELECT rank, steps, max_dur FROM torch_step_times"),
                   "['rank 0 (part0)',2,100000],['rank 0 (part1)',1,70000],['rank 1',1,70000]");
  ck_assert_str_eq(rows(merge, "SELECT rank, sum(busy) FROM torch_gpu_idle GROUP BY rank"),
                   "['rank 0 (part0)',50000],['rank 0 (part1)',4000],['rank 1',4000]");
}
END_TEST

// What each version and kind of device calls the same things.
static const struct {
  const char *step, *op, *shapes, *launch, *kernel, *copy, *fill;
} SPELLINGS[] = {
    {"Operator", "Operator", "Input dims", "Runtime", "Kernel", "Memcpy", "Memset"},
    {"cpu_op", "cpu_op", "Input Dims", "Runtime", "Kernel", "Memcpy", "Memset"},
    {"user_annotation", "cpu_op", "Input Dims", "xpu_runtime", "kernel", "gpu_memcpy",
     "gpu_memset"},
    {"user_annotation", "cpu_op", "Input Dims", "mtia_runtime", "mtia_ccp_events",
     "mtia_ccp_events", "mtia_ccp_events"},
};

START_TEST(every_spelling_gives_the_same_answers) {
  const Event events[] = {
      {9, 9, 1, 100, SPELLINGS[_i].step, "ProfilerStep#3", ""},
      {9, 9, 2, 20, SPELLINGS[_i].op, "mm", format("'%s':[[2]]", SPELLINGS[_i].shapes)},
      {9, 9, 3, 1, SPELLINGS[_i].launch, "launch", "'correlation':1"},
      {9, 9, 30, 1, SPELLINGS[_i].launch, "copy", "'correlation':2"},
      {0, 7, 10, 30, SPELLINGS[_i].kernel, "gemm", "'correlation':1"},
      {0, 7, 50, 4, SPELLINGS[_i].copy, "copy", "'correlation':2"},
      {0, 7, 54, 2, SPELLINGS[_i].fill, "fill", ""},
      {0, 8, 5, 90, "mtia_ccp_events", "event_wait", "'correlation':1"},
      {0, 8, 96, 1, "mtia_ccp_events", "event_record", ""},
      {0, 7, 0, 0, SPELLINGS[_i].kernel, "without times", ""},
  };
  Trace *trace = import_rank(0, events, COUNT_OF(events));
  ck_assert_str_eq(rows(trace, "SELECT * FROM torch_operators"), "['mm','[[2]]',1,19000,20000]");
  ck_assert_str_eq(rows(trace, "SELECT * FROM torch_gpu_by_operator"),
                   "[null,2,6000],['mm',1,30000]");
  ck_assert_str_eq(rows(trace, "SELECT span, busy, idle FROM torch_gpu_idle"),
                   "[46000,36000,10000]");
  ck_assert_str_eq(rows(trace, "SELECT step, dur FROM torch_steps"), "[3,100000]");
}
END_TEST

START_TEST(busy_time_is_the_union_of_the_streams) {
  enum { KERNELS = 40, MAX_START = 300, MAX_DUR = 20 };
  random_seed(_i);
  Event kernels[KERNELS];
  bool is_busy[MAX_START + MAX_DUR] = {0};
  int busy = 0;
  for (Event *kernel = kernels; kernel < kernels + KERNELS; kernel++) {
    *kernel = (Event){.category = "kernel", .name = "k", .args = ""};
    kernel->tid = (int)random_below(3);
    kernel->ts = (int)random_below(MAX_START);
    kernel->dur = (int)random_below(MAX_DUR);
    for (int moment = kernel->ts; moment < kernel->ts + kernel->dur; moment++) {
      busy += !is_busy[moment];
      is_busy[moment] = true;
    }
  }
  ck_assert_str_eq(rows(import_rank(0, kernels, KERNELS), "SELECT busy / 1000 FROM torch_gpu_idle"),
                   format("[%d]", busy));
}
END_TEST

TEST_FILE(sql_pytorch) {
  ADD_EACH(tests, views_answer, ANSWERS);
  tcase_add_test(tests, runs_stay_apart);
  ADD_EACH(tests, every_spelling_gives_the_same_answers, SPELLINGS);
  tcase_add_loop_test(tests, busy_time_is_the_union_of_the_streams, 0, 10);
}

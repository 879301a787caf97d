// Async and flow ids that several processes use.
#include <stdlib.h>

#include "support/readers.h"

// Events are written as PHASE PID @ TIME, as in "b1@5", and all have the same id.
typedef struct {
  const char *members;
  const char *events;
  const char *rows;
  const char *warnings;
} Case;

#define PLAIN "'id':1"
#define GLOBAL "'id2':{'global':1}"
#define LAUNCH "'id':1,'cat':'ac2g'"

// A row is the pid, start, end and depth of a slice.
static const Case OPERATIONS[] = {
    {PLAIN, "b1@1 e1@7 b2@4 e2@9", "[1,1,7,0],[2,4,9,0]", ""},
    {PLAIN, "S1@1 F1@7 S2@4 T2@5 F2@9", "[1,1,7,0],[2,4,9,0],[2,5,5,1]", ""},
    {PLAIN, "b1@1 b1@2 e1@5 e1@7 b2@3 n1@4 e2@6", "[1,1,7,0],[1,2,5,1],[2,3,6,0],[1,4,4,2]", ""},
    // The recording lost an end or a begin.
    {PLAIN, "b1@1 e1@7 b2@4", "[1,1,7,0],[2,4,7,0]", "unfinished_slice"},
    {PLAIN, "b1@1 e1@7 e2@4", "[1,1,7,0]", "unmatched_end"},
    // Operations that cross processes.
    {PLAIN, "e2@7 b1@1", "[1,1,7,0]", ""},
    {PLAIN, "b1@1 n3@2 b1@3 e1@4 e2@7", "[1,1,7,0],[1,2,2,1],[1,3,4,1]", ""},
    {PLAIN, "S1@1 T2@2 F1@3", "[1,1,3,0],[1,2,2,1]", ""},
    {PLAIN, "b1@1 e2@2 b1@2 e1@4 b2@5 e2@6", "[1,1,2,0],[1,2,4,0],[2,5,6,0]", ""},
    {PLAIN, "b1@1 b3@2 e2@3 e3@4", "[1,1,3,0],[3,2,4,0]", ""},
    {GLOBAL, "b1@1 b2@2 e1@3 e2@4", "[1,1,4,0],[1,2,3,1]", ""},
};

// A row is the times of an arrow's two ends.
static const Case FLOWS[] = {
    {PLAIN, "s1@1 f1@8 s2@2 f2@9", "[1,8],[2,9]", ""},
    {PLAIN, "s1@1 t1@3 f1@8 s2@2 t2@4 f2@7", "[1,3],[2,4],[3,8],[4,7]", ""},
    {PLAIN, "s1@1 s2@2 f1@8", "[1,8]", "unmatched_flow"},
    {PLAIN, "s1@1 f1@8 s2@2 f2@9 f3@5", "[1,8],[2,9]", "unmatched_flow"},
    // Flows that cross processes.
    {PLAIN, "s1@1 f1@4 f2@2 s2@3", "[1,2],[3,4]", ""},
    {PLAIN, "s1@1 t2@2 f1@3", "[1,2],[2,3]", ""},
    {PLAIN, "s1@1 f3@8 s2@2 f2@9", "[1,8],[2,9]", ""},
    {PLAIN, "s1@1 f3@9 s2@2 f4@8", "[1,9],[2,8]", ""},
    {PLAIN, "s2@2 s1@1 f3@3", "[2,3]", "unmatched_flow"},
    {GLOBAL, "s1@1 s2@2 f1@3", "[2,3]", "unmatched_flow"},
    // Ranks, with their own devices or one pid for both.
    {LAUNCH, "f3@9 s1@1 f4@8 s2@2", "[1,9],[2,8]", ""},
    {LAUNCH, "s1@1 f3@8 s2@2 f3@9", "[1,8],[2,9]", ""},
    {LAUNCH, "s1@1 f3@2 f3@5 s2@3 f4@4 f4@6", "[1,2],[1,5],[3,4],[3,6]", ""},
    {LAUNCH, "s1@2 s2@1 f4@8", "[1,8]", ""},
    {LAUNCH, "s1@1 s2@2 s1@3 f3@8 f4@9", "[2,9],[3,8]", "ambiguous_flow"},
    // Kineto's flows with one end.
    {LAUNCH, "f1@1", "", ""},
    {"'id':1,'cat':'async_cpu_to_gpu'", "s1@1", "", ""},
    {"'id':1,'cat':'async','name':'launch'", "s1@1", "", ""},
    {"'id':1,'cat':'async','name':'other'", "s1@1", "", "unmatched_flow"},
};

// A flow point gets a slice to bind to.
static void add_event(Buffer *out, char phase, long pid, long ts, const char *members) {
  const char *place = format("'pid':%ld,'ts':%ld", pid, ts);
  if (strchr("stf", phase)) buffer_add(out, json(format("{'ph':'X',%s,'dur':0.5}\n", place)));
  buffer_add(out, json(format("{'ph':'%c',%s,'bp':'e',%s}\n", phase, place, members)));
}

static void check_case(const Case *test, const char *sql) {
  Buffer *text = new_buffer();
  for (const char *at = test->events; *at; at += strspn(at, " ")) {
    char *end;
    long pid = strtol(at + 1, &end, 10);
    long ts = strtol(end + 1, &end, 10);
    add_event(text, *at, pid, ts, test->members);
    at = end;
  }
  Trace *trace = import(buffer_text(text));
  ck_assert_str_eq(rows(trace, sql), test->rows);
  ck_assert_str_eq(warning_kinds(trace), test->warnings);
}

#define ARROWS "FROM flows JOIN slices a ON a.id = slice_out JOIN slices b ON b.id = slice_in"

START_TEST(operations_pair_in_their_own_process_first) {
  check_case(&OPERATIONS[_i],
             "SELECT pid, ts / 1000, (ts + dur) / 1000, depth FROM slices JOIN tracks t"
             " ON t.id = track_id JOIN processes p ON p.id = t.process_id ORDER BY ts");
}
END_TEST

START_TEST(flows_link_in_their_own_process_first) {
  check_case(&FLOWS[_i], "SELECT a.ts / 1000, b.ts / 1000 " ARROWS " ORDER BY 1, 2");
}
END_TEST

enum { RANKS = 4, LAUNCHES = 300, MARGIN = 2, FIRST_HOST = 100 };

// A time modulo RANKS is its rank. Returns the number of arrows.
static int add_launch(Buffer *text, int rank, int id, int device) {
  const char *members = format("'cat':'ac2g','id':%d", id);
  long ts = RANKS * (100L * id + random_below(40)) + rank;
  bool is_whole = id < MARGIN || id >= LAUNCHES - MARGIN;
  int kernels = is_whole ? 1 : (int)random_below(3);
  bool has_start = is_whole || random_below(4);
  for (long i = 1; i <= kernels; i++) {
    add_event(text, 'f', device, ts + RANKS * (i * 20 + random_below(10)), members);
  }
  if (has_start || !kernels) add_event(text, has_start ? 's' : 'f', FIRST_HOST + rank, ts, members);
  return has_start ? kernels : 0;
}

// In the second round, all devices have the same pid.
START_TEST(concatenated_ranks_keep_their_launches) {
  random_seed(_i);
  Buffer *text = new_buffer();
  int arrows = 0;
  for (int rank = 0; rank < RANKS; rank++) {
    for (int id = 0; id < LAUNCHES; id++) arrows += add_launch(text, rank, id, _i ? 0 : rank);
  }
  Trace *trace = import(buffer_text(text));
  ck_assert_str_eq(
      rows(trace, format("SELECT count(*), sum((b.ts - a.ts) / 1000 %% %d) " ARROWS, RANKS)),
      format("[%d,0]", arrows));
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

START_TEST(a_launch_outside_any_slice_is_damage) {
  check_reader_case(&(ReaderCase){"[{'ph':'X','ts':1,'dur':1},{'ph':'s','ts':5," LAUNCH "}]",
                                  "SELECT count(*) FROM flows", "[0]", "unmatched_flow"});
}
END_TEST

TEST_FILE(scopes) {
  ADD_EACH(tests, operations_pair_in_their_own_process_first, OPERATIONS);
  ADD_EACH(tests, flows_link_in_their_own_process_first, FLOWS);
  tcase_add_loop_test(tests, concatenated_ranks_keep_their_launches, 0, 2);
  tcase_add_test(tests, a_launch_outside_any_slice_is_damage);
}

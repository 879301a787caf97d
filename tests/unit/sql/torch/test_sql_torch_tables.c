// The PyTorch views that src/sql/torch computes, against their definitions in plain SQL.
#include "support/analyses.h"
#include "support/pick.h"

static const char PLAIN_VIEWS[] =
    "CREATE TEMP VIEW plain_operators AS"
    " SELECT name, coalesce(iif(category = 'Operator', json_extract(args, '$.\"Input dims\"'),"
    "   NULL), json_extract(args, '$.\"Input Dims\"')) AS shapes, count(*), sum(self_dur), sum(dur)"
    " FROM slices WHERE category IN ('cpu_op', 'Operator')"
    "   AND (name GLOB 'ProfilerStep#[0-9]*') IS NOT TRUE GROUP BY name, shapes;"

    "CREATE TEMP TABLE gpu_slices AS SELECT s.*, o.rank,"
    "   category IN ('cuda_runtime', 'cuda_driver', 'Runtime', 'mtia_runtime') AS is_launch,"
    "   category IN ('kernel', 'gpu_memcpy', 'Kernel', 'mtia_ccp_events')"
    "     AND (category <> 'mtia_ccp_events' OR name NOT IN ('event_wait', 'event_record'))"
    "     AND (dur > 0 OR ts <> clock_shift) AS is_work"
    " FROM thread_slices s JOIN _torch_sources o ON o.id = s.source_id;"

    "CREATE TEMP VIEW plain_gpu_work AS"
    " SELECT id, ts, dur, name, category, source_id, rank, pid AS device, tid, args"
    " FROM gpu_slices WHERE is_work;"

    "CREATE TEMP VIEW plain_gpu_launches AS SELECT id, ts, dur, name, source_id, launch_id,"
    "   (SELECT max(w.ts - l.ts - l.dur, 0) FROM slices l WHERE l.id = launch_id) FROM ("
    "   SELECT *, min(iif(is_launch AND correlation IS NOT NULL, id, NULL))"
    "     OVER (PARTITION BY source_id, correlation) AS launch_id"
    "   FROM (SELECT *, json_extract(args, '$.correlation') AS correlation FROM gpu_slices)) w"
    " WHERE is_work;"

    "CREATE TEMP VIEW plain_gpu_by_stack AS SELECT"
    "   (SELECT name FROM ancestor_slice(launch_id) WHERE category IN ('cpu_op', 'Operator')"
    "     AND (name GLOB 'ProfilerStep#[0-9]*') IS NOT TRUE ORDER BY depth DESC) AS operator,"
    "   (SELECT group_concat(name, ';') FROM ancestor_slice(launch_id)"
    "     WHERE category = 'python_function') AS python_stack, count(*) AS count, sum(dur) AS dur"
    " FROM plain_gpu_launches GROUP BY operator, python_stack;"

    "CREATE TEMP VIEW plain_gpu_by_operator AS"
    " SELECT operator, sum(count), sum(dur) FROM plain_gpu_by_stack GROUP BY operator;"

    "CREATE TEMP VIEW plain_gpu_gaps AS"
    " SELECT source_id, rank, device, busy_until, ts - busy_until AS dur, id FROM ("
    "   SELECT *, max(ts + dur) OVER (PARTITION BY source_id, device ORDER BY ts, id"
    "     ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS busy_until FROM plain_gpu_work)"
    " WHERE ts > busy_until;"

    "CREATE TEMP VIEW plain_gpu_idle AS"
    " SELECT source_id, rank, device, sum(span), sum(span) - sum(idle), sum(idle) FROM ("
    "   SELECT source_id, rank, device, max(ts + dur) - min(ts) AS span, 0 AS idle"
    "   FROM plain_gpu_work GROUP BY source_id, device"
    "   UNION ALL SELECT source_id, rank, device, 0, dur FROM plain_gpu_gaps)"
    " GROUP BY source_id, device;";

static const char MORE_PLAIN_VIEWS[] =
    "CREATE TEMP TABLE work AS SELECT *, CASE WHEN category = 'gpu_memcpy' THEN 'memory'"
    "   WHEN name GLOB '[nr]ccl*' THEN 'communication' ELSE 'compute' END AS kind"
    " FROM plain_gpu_work;"

    "CREATE TEMP VIEW plain_gpu_kernels AS SELECT name, kind, count(*), sum(dur), min(dur), "
    "max(dur),"
    "   (SELECT id FROM work WHERE name IS w.name AND kind = w.kind ORDER BY dur DESC, id)"
    " FROM work w GROUP BY name, kind;"

    // All work starts and ends at a multiple of 10 microseconds.
    "CREATE TEMP VIEW plain_gpu_breakdown AS"
    " WITH ticks (tick) AS (SELECT 0 UNION ALL SELECT tick + 10000 FROM ticks WHERE tick < 500000),"
    "   devices AS (SELECT source_id, rank, device, min(ts) AS start, max(ts + dur) - min(ts) AS "
    "span"
    "     FROM work GROUP BY source_id, device),"
    "   busy AS (SELECT source_id, device, max(kind = 'compute') * 10000 AS compute,"
    "       max(kind = 'communication') * 10000 AS nccl, max(kind = 'memory') * 10000 AS memory"
    "     FROM work JOIN ticks ON ts <= tick AND tick < ts + dur GROUP BY source_id, device, tick)"
    " SELECT source_id, rank, device, start, span, sum(compute), sum(nccl), sum(min(compute, "
    "nccl)),"
    "   sum(memory), span - count(*) * 10000"
    " FROM devices JOIN busy USING (source_id, device) GROUP BY source_id, device;";

static const char *random_member(const char *name) {
  if (!random_below(4)) return "";
  const char *value = random_below(2) ? format("%d", (int)random_below(12))
                                      : PICK("-3", "2.0", "2.5", "25e-1", "'2'", "'x'", "'\\u0078'",
                                             "true", "null", "[[2, 3]]", "[]", "{'a':[1]}", "1e30");
  return format("'%s':%s,", name, value);
}

static const char *random_args(void) {
  if (!random_below(20)) return PICK("{}", "[1]", "{'correlation':1,'correlation':2}");
  return format("{%s%s%s'n':1}", random_member("correlation"),
                PICK("", "'Input Dims':[[2]],", "'Input Dims':{'b':2},", "'Input Dims':7,"),
                PICK("", "'Input dims':[[3]],", "'Input dims':null,", "'Input dims':'x',"));
}

static void add_event(Buffer *text, const char *category, const char *place, int ts, int dur) {
  const char *name = PICK("'name':'a',", "'name':'b',", "'name':'',", "", "'name':'event_wait',",
                          "'name':'ProfilerStep#1',", "'name':'ProfilerStep#x',",
                          "'name':'ncclKernel',", "'name':'rccl_main_kernel',");
  const char *event = format("'cat':'%s',%s%s", category, name, place);
  if (random_below(4)) {
    buffer_printf(text, "{'ph':'X',%s,'ts':%d,'dur':%d,'args':%s},", event, ts, dur, random_args());
    return;
  }
  const char *phases = random_below(4) ? "BE" : "be";
  buffer_printf(text, "{'ph':'%c',%s,'id':1,'ts':%d,'args':%s},", phases[0], event, ts,
                random_args());
  buffer_printf(text, "{'ph':'%c',%s,'id':1,'ts':%d,'args':%s},", phases[1], event, ts + dur,
                random_args());
}

static Trace *import_random_rank(int rank) {
  Buffer *text = new_buffer();
  buffer_printf(text, "{'distributedInfo':{'rank':%d},'traceEvents':[", rank);
  for (int ts = 0; ts < 400; ts += 20) {
    const char *host = PICK("'pid':9,'tid':1", "'pid':9,'tid':2");
    int depth = (int)random_below(5);
    for (int i = 0; i < depth; i++) {
      add_event(text, PICK("python_function", "cpu_op", "Operator", "other"), host, ts + i,
                19 - 2 * i);
    }
    add_event(text, PICK("cuda_runtime", "cuda_driver", "Runtime", "mtia_runtime"), host, ts + 6,
              2);
    for (int i = 0; i < 3; i++) {
      add_event(text, PICK("kernel", "gpu_memcpy", "Kernel", "mtia_ccp_events", "cuda_sync"),
                PICK("'pid':1,'tid':7", "'pid':1,'tid':8", "'pid':0,'tid':7", "'pid':'G','tid':7"),
                10 * (int)random_below(40), 10 * (int)random_below(3));
    }
  }
  buffer_printf(text, "{'ph':'X','cat':'kernel','name':'lost','pid':0,'tid':7,'ts':0,'dur':0}]}");
  return import(json(text->data));
}

START_TEST(views_equal_plain_sql) {
  static const char *const VIEWS[] = {"operators",    "gpu_work",        "gpu_launches",
                                      "gpu_by_stack", "gpu_by_operator", "gpu_gaps",
                                      "gpu_idle",     "gpu_kernels",     "gpu_breakdown"};
  random_seed(_i);
  Trace *trace = import_random_rank(0);
  if (_i % 2) trace = MERGE(trace, import_random_rank(1));
  for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
    const char *expected = rows(trace, format("%s %s SELECT * FROM plain_%s ORDER BY 1, 2, 3",
                                              PLAIN_VIEWS, MORE_PLAIN_VIEWS, VIEWS[i]));
    ck_assert_str_ne(expected, "");
    ck_assert_str_eq(rows(trace, format("SELECT * FROM torch_%s ORDER BY 1, 2, 3", VIEWS[i])),
                     expected);
  }
}
END_TEST

START_TEST(joins_compute_a_view_once) {
  random_seed(0);
  const char *plan =
      rows(import_random_rank(0), "EXPLAIN QUERY PLAN SELECT * FROM slices s"
                                  " LEFT JOIN torch_gpu_launches l ON l.launch_id = s.id"
                                  " LEFT JOIN torch_gpu_gaps g ON g.next_id = s.id");
  ck_assert_ptr_nonnull(strstr(plan, "SEARCH l USING AUTOMATIC"));
  ck_assert_ptr_nonnull(strstr(plan, "SEARCH g USING AUTOMATIC"));
}
END_TEST

// With its automatic index, a join on `rank` is not quadratic.
START_TEST(ranks_join_by_index) {
  random_seed(0);
  const char *plan =
      rows(import_random_rank(0), "EXPLAIN QUERY PLAN SELECT * FROM torch_gpu_gaps g"
                                  " LEFT JOIN torch_gpu_breakdown b USING (rank)"
                                  " LEFT JOIN torch_collectives c ON c.rank = g.rank");
  ck_assert_ptr_nonnull(strstr(plan, "SEARCH b USING AUTOMATIC"));
  ck_assert_ptr_nonnull(strstr(plan, "SEARCH c USING AUTOMATIC"));
}
END_TEST

// Sorting and indexes need this of a collation.
START_TEST(natural_order_is_a_total_order) {
  static const char SQL[] =
      "WITH letters (letter) AS (VALUES (' '), ('0'), ('1'), ('9'), ('a')),"
      "  texts (t) AS ("
      "    SELECT '' UNION ALL SELECT t || letter FROM texts, letters WHERE length(t) < 3),"
      "  sorted AS MATERIALIZED (SELECT t COLLATE natural_order AS t,"
      "    row_number() OVER (ORDER BY t COLLATE natural_order) AS n FROM texts)"
      " SELECT count(*), sum((a.t < b.t) <> (a.n < b.n) OR (a.t = b.t) <> (a.n = b.n)),"
      "  'a9a' < 'a10' COLLATE natural_order FROM sorted a, sorted b";
  random_seed(0);
  ck_assert_str_eq(rows(import_random_rank(0), SQL), format("[%d,0,1]", 156 * 156));
}
END_TEST

TEST_FILE(sql_torch_tables) {
  tcase_add_loop_test(tests, views_equal_plain_sql, 0, 6);
  tcase_add_test(tests, joins_compute_a_view_once);
  tcase_add_test(tests, ranks_join_by_index);
  tcase_add_test(tests, natural_order_is_a_total_order);
}

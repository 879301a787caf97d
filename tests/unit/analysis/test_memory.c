#include "analysis/memory.h"
#include "support/model.h"

enum { ALLOCATIONS = 60, NEVER = 1000000 };

// An allocation is made in a slice named after its thread, and may be freed by the other thread.
typedef struct {
  int thread;
  int heap;
  int64_t bytes;
  int64_t ts;
  int64_t freed;
} Made;

static void add_event(Buffer *text, int thread, int64_t ts, int64_t bytes, int heap, int address) {
  buffer_printf(text,
                ",{'ph':'i','name':'[memory]','tid':%d,'ts':0.%03d,'args':{'Bytes':%d,'Addr':%d,"
                "'Device Type':1,'Device Id':%d}}",
                thread, (int)ts, (int)bytes, address, heap);
}

static Trace *random_allocations(Made *made) {
  Buffer *text = new_buffer();
  buffer_add(text, TEXT("[{'ph':'X','name':'t1','tid':1,'ts':0,'dur':0.2},"
                        "{'ph':'X','name':'t2','tid':2,'ts':0,'dur':0.2}"));
  add_event(text, 1, 5, -512, 0, NEVER);  // from before the recording began
  for (int i = 0; i < ALLOCATIONS; i++) {
    Made *one = &made[i];
    one->thread = 1 + (int)random_below(2);
    one->heap = i % 2;
    one->bytes = 1 + random_below(100);
    one->ts = random_below(100);
    one->freed = random_below(4) ? one->ts + random_below(60) : NEVER;
    add_event(text, one->thread, one->ts, one->bytes, one->heap, 1 + i / 2);
    if (one->freed != NEVER) {
      add_event(text, 1 + (int)random_below(2), one->freed, -one->bytes, one->heap, 1 + i / 2);
    }
  }
  buffer_pad(text);
  return import(json(text->data));
}

typedef struct {
  int thread;  // 0 for all
  int heap;    // -1 for all
  int64_t start;
} Part;

// What was allocated from the part's start up to `moment`, and if `is_live`, not freed by then.
static int64_t bytes_at(const Made *made, Part part, int64_t moment, bool is_live) {
  int64_t sum = 0;
  for (const Made *one = made; one < made + ALLOCATIONS; one++) {
    if ((!part.thread || one->thread == part.thread) && (part.heap < 0 || one->heap == part.heap) &&
        one->ts >= part.start && one->ts <= moment && (!is_live || one->freed > moment)) {
      sum += one->bytes;
    }
  }
  return sum;
}

static int64_t peak_between(const Made *made, Part part, int64_t start, int64_t end) {
  int64_t peak = start;
  for (int64_t ts = start; ts < end; ts++) {
    if (bytes_at(made, part, ts, true) > bytes_at(made, part, peak, true)) peak = ts;
  }
  return peak;
}

static const char *rows_at(const Made *made, Part part, int64_t moment, bool is_live) {
  const char *text = "";
  for (int thread = 1; thread <= 2; thread++) {
    int sum = (int)bytes_at(made, (Part){thread, part.heap, part.start}, moment, is_live);
    if (sum && (!part.thread || part.thread == thread)) {
      text = format("%s%st%d %d %d", text, *text ? ", " : "", thread, sum, sum);
    }
  }
  return text;
}

static void check_curve(const AnalysisRequest *analysis, const Made *made, Part part) {
  const Selection *selection = analysis->selection;
  Error error = {0};
  Scope scope;
  Buffer *curve = new_buffer();
  MemoryPeak peak;
  REQUIRE(scope_open(&scope, analysis, analysis->trace, NO_TEXT, &error) &&
          memory_over_time(&scope, true, curve, &peak, &error));
  scope_free(&scope);
  part.start = 0;
  size_t count = BUFFER_COUNT(MemoryPoint, curve);
  REQUIRE(count <= (size_t)selection->width);
  REQUIRE(peak.live ==
          bytes_at(made, part, peak_between(made, part, selection->start, selection->end), true));
  for (size_t i = 0; i < count; i++) {
    const MemoryPoint *point = BUFFER_ITEMS(MemoryPoint, curve) + i;
    int64_t end = i + 1 < count ? point[1].ts : selection->end;
    int64_t lowest = INT64_MAX;
    for (int64_t ts = point->ts; ts < end; ts++)
      lowest = min_int64(lowest, bytes_at(made, part, ts, true));
    REQUIRE(point->ts >= selection->start && point->lowest == lowest);
    REQUIRE(point->highest == bytes_at(made, part, peak_between(made, part, point->ts, end), true));
    REQUIRE(point->live == bytes_at(made, part, end - 1, true));
    REQUIRE(point->allocated == bytes_at(made, part, end - 1, false));
  }
}

START_TEST(agrees_with_a_list_of_allocations) {
  random_seed(_i);
  Made made[ALLOCATIONS];
  Trace *trace = random_allocations(made);
  Part all = {.heap = -1};
  ck_assert_str_eq(top_of(trace, "sort=name metric=alloc_bytes"), rows_at(made, all, NEVER, false));
  ck_assert_str_eq(top_of(trace, "sort=name metric=live_bytes"),
                   rows_at(made, all, NEVER - 1, true));
  for (int round = 0; round < 20; round++) {
    Part part = {.thread = (int)random_below(3)};
    part.heap = (int)random_below(3) - 1;
    part.start = random_below(2) ? random_below(80) : 0;
    int64_t end = part.start + 1 + random_below(120);
    int64_t at = part.start + random_below(end - part.start);
    const char *options =
        format("sort=name width=16 start=%d end=%d thread=%s heap=%s", (int)part.start, (int)end,
               part.thread ? format("^%d$", part.thread) : ".",
               part.heap < 0 ? "." : format("cuda:%d", part.heap));
    ck_assert_str_eq(top_of(trace, format("%s metric=alloc_bytes", options)),
                     rows_at(made, part, end - 1, false));
    ck_assert_str_eq(top_of(trace, format("%s metric=live_bytes", options)),
                     rows_at(made, part, end - 1, true));
    ck_assert_str_eq(top_of(trace, format("%s at=%d", options, (int)at)),
                     rows_at(made, part, at, true));
    ck_assert_str_eq(top_of(trace, format("%s at=peak", options)),
                     rows_at(made, part, peak_between(made, part, part.start, end), true));
    Part from_zero = {part.thread, part.heap, 0};
    ck_assert_str_eq(
        top_of(trace, format("%s at=range-peak", options)),
        rows_at(made, from_zero, peak_between(made, from_zero, part.start, end), true));
    check_curve(analysis_of(trace, NULL, options), made, part);
  }
}
END_TEST

START_TEST(says_what_a_moment_needs) {
  ck_assert_str_eq(top_of(example_trace(), "at=peak metric=duration"),
                   "at is for the metric live_bytes, not duration");
  ck_assert_ptr_nonnull(strstr(top_of(import(fixture("memory-gc-line.Rprof.gz")), "at=peak"),
                               "no metric 'live_bytes'"));
  ck_assert_ptr_nonnull(
      strstr(top_of(import(fixture("app.heapprofile.gz")), "at=5"), "no timestamps"));
}
END_TEST

TEST_FILE(memory) {
  tcase_add_loop_test(tests, agrees_with_a_list_of_allocations, 0, 6);
  tcase_add_test(tests, says_what_a_moment_needs);
}

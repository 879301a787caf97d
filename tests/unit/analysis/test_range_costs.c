#include "support/analyses.h"

enum { MAX_NAMES = 200, MAX_DEPTH = 3, NO_PARENT = MAX_NAMES };

typedef struct {
  int64_t ts;
  int64_t end;
  int name;
  int parent_name;
} MadeSlice;

typedef struct {
  int names;
  int slices[2];  // on each thread
  const char *checkpoints;
} TraceShape;

static const TraceShape SHAPES[] = {
    {3, {100000, 40000}, "[1,32768],[1,65536],[1,98304],[2,32768]"},
    {MAX_NAMES, {36000, 100}, ""},  // nearly as many stacks as slices
};

// Takes a random walk up and down the stack. Roots seldom end, so that they span many blocks.
static void add_thread(int thread, int count, int names, Buffer *slices, Buffer *text) {
  MadeSlice open[MAX_DEPTH];
  int depth = 0;
  for (int64_t now = 0; count || depth; now += 1 + random_below(3)) {
    bool calls = !depth || (depth == 1 ? random_below(5000) : depth < MAX_DEPTH && random_below(3));
    if (count && calls) {
      int parent_name = depth ? open[depth - 1].name : NO_PARENT;
      open[depth++] = (MadeSlice){now * 1000, 0, (int)random_below(names), parent_name};
      count--;
      continue;
    }
    MadeSlice slice = open[--depth];
    slice.end = now * 1000;
    BUFFER_PUSH(slices, slice);
    buffer_printf(text, "%c{'ph':'X','name':'%03d','tid':%d,'ts':%d,'dur':%d}",
                  text->size ? ',' : '[', slice.name, thread, (int)(slice.ts / 1000),
                  (int)(now - slice.ts / 1000));
  }
}

// The self time and count of each name, from a plain scan of `copies` copies of the slices.
static const char *expected_costs(const Buffer *slices, int copies, int64_t start, int64_t end) {
  int64_t selfs[MAX_NAMES + 1] = {0};
  int counts[MAX_NAMES] = {0};
  for (size_t i = 0; i < BUFFER_COUNT(MadeSlice, slices); i++) {
    const MadeSlice *slice = BUFFER_ITEMS(MadeSlice, slices) + i;
    int64_t inside = min_int64(slice->end, end) - max_int64(slice->ts, start);
    if (inside <= 0) continue;
    selfs[slice->name] += copies * inside;
    selfs[slice->parent_name] -= copies * inside;
    counts[slice->name] += copies;
  }
  Buffer *out = new_buffer();
  for (int name = 0; name < MAX_NAMES; name++) {
    if (!counts[name]) continue;
    buffer_printf(out, "%s['%03d',%lld,%d]", out->size ? "," : "", name, (long long)selfs[name],
                  counts[name]);
  }
  buffer_pad(out);
  return out->data;
}

static void check_ranges(Trace *trace, const Buffer *slices, int copies, int count) {
  static const char SQL[] = "SELECT name, self, count FROM top('sort=name'%s)";
  ck_assert_str_eq(rows(trace, format(SQL, "")), expected_costs(slices, copies, 0, INT64_MAX));
  int64_t span = trace->end_ts;
  for (int i = 0; i < count; i++) {
    int64_t start = random_below(i % 2 ? span : span / 2) - span / 16;
    int64_t end =
        start + 1 + (i % 4 == 1 ? random_below(span / 16) : span / 4 + random_below(span));
    const char *range = format(", 'start=%lld', 'end=%lld'", (long long)start, (long long)end);
    ck_assert_str_eq(rows(trace, format(SQL, range)), expected_costs(slices, copies, start, end));
  }
}

START_TEST(ranges_cost_the_same_as_by_a_scan) {
  const TraceShape *shape = &SHAPES[_i];
  random_seed(_i);
  Buffer *slices = new_buffer();
  Buffer *text = new_buffer();
  for (int i = 0; i < 2; i++) add_thread(i + 1, shape->slices[i], shape->names, slices, text);
  buffer_printf(text, "]");
  Trace *trace = import(json(text->data));
  ck_assert_str_eq(rows(trace, "SELECT track_id, slice_count FROM _checkpoints"),
                   shape->checkpoints);
  check_ranges(trace, slices, 1, *shape->checkpoints ? 24 : 6);
  if (!*shape->checkpoints) return;
  check_ranges(MERGE(trace, trace), slices, 2, 6);

  static const char DAMAGE[] =
      "UPDATE _packed_tables SET row_count = row_count - 1 WHERE name = '_checkpoint_totals'";
  sqlite3 *db = db_open(trace->path.text, SQLITE_OPEN_READWRITE, &(Error){0});
  ck_assert(db_exec(db, DAMAGE, &(Error){0}));
  sqlite3_close(db);
  ck_assert_ptr_nonnull(
      strstr(top_of(open_trace(trace->path.text), "start=1"), "a checkpoint lacks"));
}
END_TEST

// All slices have one stack, whose total does not fit in 64 bits.
START_TEST(a_saturated_total_is_not_subtracted_from) {
  enum { COUNT = 3 * BLOCK_ROWS };
  Buffer *text = new_buffer();
  buffer_printf(text, "[{'ph':'X','name':'a','ts':-9e15,'dur':8e15}");
  for (int i = 0; i < COUNT; i++)
    buffer_printf(text, ",{'ph':'X','name':'a','ts':%d,'dur':1}", 2 * i);
  buffer_printf(text, ",{'ph':'X','name':'a','ts':1e15,'dur':8e15}]");
  ck_assert_str_eq(top_of(import(json(text->data)), "start=0 end=99999999"), "a 12288000 12288000");
}
END_TEST

TEST_FILE(range_costs) {
  ADD_EACH(tests, ranges_cost_the_same_as_by_a_scan, SHAPES);
  tcase_add_test(tests, a_saturated_total_is_not_subtracted_from);
}

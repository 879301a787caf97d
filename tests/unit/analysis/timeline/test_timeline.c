#include "analysis/timeline/timeline.h"
#include "analysis/timeline/track_list.h"
#include "support/support.h"
#include "support/trace_files.h"

enum { SLICE_TRACK = 1, COUNTER_TRACK = 2, DEPTHS = 3 };

// Bursts so dense that whole blocks fit a pixel, with pauses between them.
static Trace *import_bursts(void) {
  Buffer *text = new_buffer();
  for (int i = 0, now = 0; i < 15000; i++) {
    int dur = random_below(6000) ? 2 + (int)random_below(5) : 300000;
    buffer_add(text, json(format("{'ph':'X','name':'a','ts':%d,'dur':%d}"
                                 "{'ph':'X','name':'b','ts':%d,'dur':1}{'ph':'i','ts':%d}"
                                 "{'ph':'C','ts':%d,'args':{'v':%d}}\n",
                                 now, dur, now + 1, now + 1, now, (int)random_below(100000))));
    now += dur + (random_below(6000) ? 0 : 1000000);
  }
  return import(buffer_text(text));
}

static TimeWindow random_window(const Trace *trace, int round) {
  int64_t span = trace->end_ts + 1;
  int64_t start = round % 2 ? random_below(span) : 0;
  int64_t width = 1 + random_below(round % 3 ? 40 : 2000);
  return (TimeWindow){start, start + 1 + span / (1 << random_below(round % 2 ? 12 : 1)), width};
}

START_TEST(a_window_counts_each_slice_once_and_shows_the_wide_ones) {
  Trace *trace = import_bursts();
  for (int round = 0; round < 40; round++) {
    TimeWindow window = random_window(trace, round);
    Buffer *visible = new_buffer();
    REQUIRE(timeline_slices(trace, SLICE_TRACK, window, visible, &(Error){0}));
    long long count = 0;
    long long wide_ids = 0;
    int64_t ends[DEPTHS] = {0};
    for (size_t i = 0; i < BUFFER_COUNT(VisibleSlice, visible); i++) {
      const VisibleSlice *slice = BUFFER_ITEMS(VisibleSlice, visible) + i;
      int64_t *end = &ends[stack_entry(&trace->stacks, slice->stack)->depth];
      REQUIRE(slice->ts >= *end);
      *end = slice->ts + slice->dur;
      count += slice->count;
      if (slice->count == 1 && (uint64_t)slice->dur >= time_window_pixel(window))
        wide_ids += slice->id;
    }
    REQUIRE((int64_t)BUFFER_COUNT(VisibleSlice, visible) <= DEPTHS * (2 * window.width + 2));
    ck_assert_str_eq(format("[%lld,%lld]", count, wide_ids),
                     rows(trace, format("SELECT count(*), coalesce(sum(id * (dur >= %lld)), 0) FROM"
                                        " slices WHERE ts < %lld AND max(ts + dur - 1, ts) >= %lld",
                                        (long long)time_window_pixel(window), (long long)window.end,
                                        (long long)window.start)));
  }
}
END_TEST

// The runs that the documented rule makes of a track's slices, which all have depth 0 or 1.
static void join_plainly(const Buffer *slices, const Trace *trace, uint64_t pixel, Buffer *out) {
  size_t open[2] = {0};
  for (size_t i = 0; i < BUFFER_COUNT(VisibleSlice, slices); i++) {
    VisibleSlice next = BUFFER_ITEMS(VisibleSlice, slices)[i];
    size_t *index = &open[stack_entry(&trace->stacks, next.stack)->depth];
    bool is_narrow = (uint64_t)next.dur < pixel;
    VisibleSlice *run = *index && is_narrow ? BUFFER_ITEMS(VisibleSlice, out) + *index - 1 : NULL;
    if (run && joins_run((uint64_t)(next.ts - run->ts), run->dur, next.dur, pixel)) {
      if (next.dur > run->longest_dur) run->id = next.id;
      run->longest_dur = max_int64(run->longest_dur, next.dur);
      run->dur = next.ts + next.dur - run->ts;
      run->count++;
    } else {
      REQUIRE(BUFFER_PUSH(out, next));
      *index = is_narrow ? BUFFER_COUNT(VisibleSlice, out) : 0;
    }
  }
}

START_TEST(many_blocks_decoded_in_parallel_give_the_same_runs) {
  enum { PAIRS = 10 * BLOCK_ROWS };
  Buffer *text = new_buffer();
  for (int i = 0, now = 0; i < PAIRS; i++) {
    int dur = 2 + (int)random_below(random_below(500) ? 9 : 900);
    buffer_printf(text, "{\"ph\":\"X\",\"ts\":%d,\"dur\":%d}{\"ph\":\"X\",\"ts\":%d,\"dur\":1}",
                  now, dur, now + 1);
    now += dur + (int)random_below(random_below(500) ? 3 : 300);
  }
  Trace *trace = import(buffer_text(text));
  for (int round = 0; round < 3; round++) {
    int64_t margin = trace->end_ts / 20;
    TimeWindow window = {random_below(margin), trace->end_ts - random_below(margin),
                         1000 + random_below(3000)};
    Buffer *slices = new_buffer();
    Buffer *expected = new_buffer();
    Buffer *visible = new_buffer();
    REQUIRE(timeline_page(trace, SLICE_TRACK, window, 0, (size_t)2 * PAIRS, slices, &(Error){0}));
    join_plainly(slices, trace, time_window_pixel(window), expected);
    REQUIRE(timeline_slices(trace, SLICE_TRACK, window, visible, &(Error){0}));
    ck_assert_int_eq(visible->size, expected->size);
    for (size_t i = 0; i < BUFFER_COUNT(VisibleSlice, visible); i++) {
      const VisibleSlice *a = BUFFER_ITEMS(VisibleSlice, visible) + i;
      const VisibleSlice *b = BUFFER_ITEMS(VisibleSlice, expected) + i;
      REQUIRE(a->id == b->id && a->ts == b->ts && a->dur == b->dur && a->count == b->count);
    }
  }
  // At these widths some blocks fit their summaries, and others do not.
  for (int64_t width = 300; width < 340; width += 8) {
    Buffer *visible = new_buffer();
    TimeWindow window = {0, trace->end_ts + 1, width};
    REQUIRE(timeline_slices(trace, SLICE_TRACK, window, visible, &(Error){0}));
    int64_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(VisibleSlice, visible); i++) {
      count += BUFFER_ITEMS(VisibleSlice, visible)[i].count;
    }
    ck_assert_int_eq(count, (int64_t)2 * PAIRS);
  }
}
END_TEST

START_TEST(a_distant_view_reads_no_rows) {
  enum { BLOCKS = 21 };
  Buffer *text = new_buffer();
  for (int i = 0; i < BLOCKS * BLOCK_ROWS; i++) {
    buffer_printf(text, "{\"ph\":\"X\",\"ts\":%d,\"dur\":%d}", i + (i > 30000) * 40000,
                  i == 30000 ? 20000 : 1);
  }
  buffer_add(text, json("{'ph':'i','ts':130000,'tid':9}"));
  Trace *whole = import(buffer_text(text));
  sqlite3 *db = db_open(whole->path.text, SQLITE_OPEN_READWRITE, &(Error){0});
  // All that is left are the summaries of 16 blocks, of 4, and of the last.
  REQUIRE(db_exec(db,
                  "DELETE FROM _columns WHERE id NOT IN (16 * 16 + 13, 20 * 16 + 14, 21 * 16 + 15)",
                  &(Error){0}));
  sqlite3_close(db);
  Buffer *visible = new_buffer();
  REQUIRE(timeline_slices(open_trace(whole->path.text), SLICE_TRACK, (TimeWindow){0, 130000001, 16},
                          visible, &(Error){0}));
  const VisibleSlice *slices = BUFFER_ITEMS(VisibleSlice, visible);
  ck_assert_int_eq(BUFFER_COUNT(VisibleSlice, visible), 3);
  ck_assert_int_eq(slices[0].count, 30000);
  ck_assert_int_eq(slices[1].id, 30001);
  ck_assert_int_eq(slices[1].dur, 20000000);
  ck_assert_int_eq(slices[2].ts, 70001000);
  ck_assert_int_eq(slices[2].count, BLOCKS * BLOCK_ROWS - 30001);
}
END_TEST

START_TEST(a_coarse_timer_makes_no_pauses_but_a_long_gap_does) {
  Buffer *times = new_buffer();
  for (int i = 0; i < 100; i++)
    buffer_printf(times, "%s%d", i ? "," : "", i * 20000 + (i >= 60) * 900000);
  Trace *trace = import(json(format("{'mode':'cpu','interval':1000,'frames':{'1':{'name':'f'}},'"
                                    "raw':[1,1,100],'raw_sample_timestamps':[%s]}",
                                    times->data)));
  Buffer *visible = new_buffer();
  REQUIRE(
      timeline_samples(trace, 1, (TimeWindow){0, trace->end_ts + 1, 10000}, visible, &(Error){0}));
  ck_assert_int_eq(BUFFER_COUNT(VisibleSlice, visible), 2);
  ck_assert_int_eq(BUFFER_ITEMS(VisibleSlice, visible)->dur, (59 * 20 + 1) * 1000000);
}
END_TEST

START_TEST(a_long_sample_is_not_skipped_for_a_short_one_in_its_pixel) {
  Trace *trace = import(json("{'$schema':'https://www.speedscope.app/file-format-schema.json',"
                             "'shared':{'frames':[{'name':'short'},{'name':'long'}]},'profiles':[{"
                             "'type':'sampled','unit':'nanoseconds','startValue':0,"
                             "'samples':[[0],[1],[0]],'weights':[1,500,1]}]}"));
  Buffer *visible = new_buffer();
  REQUIRE(timeline_samples(trace, 1, (TimeWindow){0, 1000, 100}, visible, &(Error){0}));
  ck_assert_int_eq(BUFFER_COUNT(VisibleSlice, visible), 3);
  const VisibleSlice *second = BUFFER_ITEMS(VisibleSlice, visible) + 1;
  ck_assert_int_eq(second->dur, 500);
  ck_assert_str_eq(rows(trace, format("SELECT name FROM stacks s JOIN frames f ON f.id = frame_id"
                                      " WHERE s.id = %lld",
                                      (long long)second->stack)),
                   "['long']");
}
END_TEST

enum { CHART_SAMPLES = 5 * BLOCK_ROWS, CHART_DEPTHS = 4, SAMPLE_NS = 10 };

// Deeper frames change more often. Each sample's frame at a depth is 0 or 1.
static Trace *import_chart(int frames[CHART_SAMPLES][CHART_DEPTHS]) {
  static const int CHANGES_ONCE_IN[CHART_DEPTHS] = {9000, 2000, 50, 2};
  Buffer *samples = new_buffer();
  Buffer *weights = new_buffer();
  for (int i = 0; i < CHART_SAMPLES; i++) {
    for (int depth = 0; depth < CHART_DEPTHS; depth++) {
      frames[i][depth] = (i && frames[i - 1][depth]) != !random_below(CHANGES_ONCE_IN[depth]);
      buffer_printf(samples, "%s%d", depth ? "," : i ? "],[" : "[", frames[i][depth]);
    }
    buffer_printf(weights, "%s%d", i ? "," : "", SAMPLE_NS);
  }
  return import(json(format("{'shared':{'frames':[{'name':'a'},{'name':'b'}]},'profiles':[{"
                            "'type':'sampled','unit':'nanoseconds','startValue':0,"
                            "'samples':[%s]],'weights':[%s]}]}",
                            samples->data, weights->data)));
}

START_TEST(a_sampled_frame_has_its_whole_extent_in_any_window) {
  static int frames[CHART_SAMPLES][CHART_DEPTHS];
  Trace *trace = import_chart(frames);
  for (int round = 0; round < 60; round++) {
    TimeWindow window = random_window(trace, round);
    Buffer *visible = new_buffer();
    REQUIRE(timeline_samples(trace, 1, window, visible, &(Error){0}));
    const VisibleSlice *slices = BUFFER_ITEMS(VisibleSlice, visible);
    size_t count = BUFFER_COUNT(VisibleSlice, visible);
    for (size_t depth = 0; depth < CHART_DEPTHS; depth++) {
      size_t at = 0;
      int64_t seen = 0;  // of the frames in slices[at]
      for (int64_t first = 0, next = 1; first < CHART_SAMPLES; first = next++) {
        while (next < CHART_SAMPLES &&
               !memcmp(frames[first], frames[next], (depth + 1) * sizeof(int))) {
          next++;
        }
        if (first * SAMPLE_NS >= window.end || next * SAMPLE_NS <= window.start) continue;
        while (at < count && stack_entry(&trace->stacks, slices[at].stack)->depth != depth) at++;
        REQUIRE(at < count && (seen || slices[at].ts == first * SAMPLE_NS));
        if (slices[at].longest_ts == first * SAMPLE_NS)
          REQUIRE(slices[at].longest_dur == (next - first) * SAMPLE_NS);
        if (++seen < slices[at].count) continue;
        REQUIRE(slices[at].ts + slices[at].dur == next * SAMPLE_NS);
        seen = 0;
        at++;
      }
      for (; at < count; at++)
        REQUIRE(stack_entry(&trace->stacks, slices[at].stack)->depth != depth);
    }
  }
}
END_TEST

START_TEST(a_counter_keeps_its_extremes_and_the_value_before_the_window) {
  Trace *trace = import_bursts();
  for (int round = 0; round < 40; round++) {
    TimeWindow window = random_window(trace, round);
    Buffer *visible = new_buffer();
    REQUIRE(timeline_counter(trace, COUNTER_TRACK, window, visible, &(Error){0}));
    VisibleCounter all = {.lowest = NAN, .highest = NAN};
    for (size_t i = 0; i < BUFFER_COUNT(VisibleCounter, visible); i++) {
      const VisibleCounter *next = BUFFER_ITEMS(VisibleCounter, visible) + i;
      all = (VisibleCounter){.count = all.count + next->count,
                             .lowest = fmin(all.lowest, next->lowest),
                             .highest = fmax(all.highest, next->highest)};
    }
    REQUIRE((int64_t)BUFFER_COUNT(VisibleCounter, visible) <= window.width + 1);
    ck_assert_str_eq(
        format("[%lld,%.0f,%.0f]", (long long)all.count, all.lowest, all.highest),
        rows(trace, format("SELECT count(*), min(value), max(value) FROM counters WHERE"
                           " ts < %lld AND ts >= (SELECT coalesce(max(ts), 0) FROM"
                           " counters WHERE ts < %lld)",
                           (long long)window.end, (long long)window.start)));
  }
}
END_TEST

static void assert_tracks_are_damaged(Text input, const char *damage) {
  Trace *trace = open_trace(change_file(in_format_1(import(input)), damage));
  Error error = {0};
  ck_assert(!track_list_all(trace, new_buffer(), &error));
  ck_assert_int_eq(error.code, ERROR_DAMAGED_STORE);
}

START_TEST(a_huge_id_of_a_track_or_thread_is_damage) {
  assert_tracks_are_damaged(json("{'ph':'X','ts':1,'dur':1}"), "UPDATE tracks SET id = 1000000");
  Text samples = json("{'mode':'cpu','interval':1000,'frames':{'1':{'name':'f'}},"
                      "'raw':[1,1,2],'raw_sample_timestamps':[1000,2000]}");
  assert_tracks_are_damaged(samples, "UPDATE threads SET id = 1000000");
  assert_tracks_are_damaged(
      samples,
      "UPDATE _blocks SET owner_id = 1000000; UPDATE stack_totals SET thread_id = 1000000");
}
END_TEST

TEST_FILE(timeline) {
  tcase_add_test(tests, a_window_counts_each_slice_once_and_shows_the_wide_ones);
  tcase_add_test(tests, many_blocks_decoded_in_parallel_give_the_same_runs);
  tcase_add_test(tests, a_distant_view_reads_no_rows);
  tcase_add_test(tests, a_coarse_timer_makes_no_pauses_but_a_long_gap_does);
  tcase_add_test(tests, a_long_sample_is_not_skipped_for_a_short_one_in_its_pixel);
  tcase_add_test(tests, a_sampled_frame_has_its_whole_extent_in_any_window);
  tcase_add_test(tests, a_counter_keeps_its_extremes_and_the_value_before_the_window);
  tcase_add_test(tests, a_huge_id_of_a_track_or_thread_is_damage);
}

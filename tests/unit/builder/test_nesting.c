// Random traces, held against plain models of the nesting rules.
#include <stdlib.h>

#include "builder/builder.h"
#include "support/support.h"

enum { SMALL_RUN_SIZE = 20000, MAX_LANES = 256 };

typedef struct {
  int name;  // its place in the file
  int ts;
  int dur;
  int self_dur;
  int lane;
  int depth;
  int parent;  // a name, or -1
} Slice;

static int by_start_then_longest(const void *a, const void *b) {
  const Slice *left = a;
  const Slice *right = b;
  if (left->ts != right->ts) return left->ts - right->ts;
  return left->dur != right->dur ? right->dur - left->dur : left->name - right->name;
}

static void expect_slices(const Buffer *text, const Slice *slices, int count) {
  Error error = {0};
  Trace *trace = try_import(buffer_text(text), SMALL_RUN_SIZE, &error);
  ASSERT_OK(&error);
  const char *found = rows(
      trace,
      "SELECT s.name + 0, s.ts / 1000, s.dur / 1000, s.self_dur / 1000, s.track_id - 1, s.depth,"
      " coalesce(p.name + 0, -1) FROM slices s LEFT JOIN slices p ON p.id = s.parent_id ORDER BY "
      "1");
  for (int i = 0; i < count; i++) {
    const Slice *s = &slices[i];
    const char *row = format("[%d,%d,%d,%d,%d,%d,%d]", s->name, s->ts, s->dur, s->self_dur, s->lane,
                             s->depth, s->parent);
    if (strncmp(found, row, strlen(row)) != 0) ck_abort_msg("want %s, got %.60s", row, found);
    found += strlen(row) + (i + 1 < count);
  }
  ck_assert_str_eq(found, "");
  ck_assert(!strcmp(rows(trace, "SELECT * FROM slice_totals ORDER BY 1, 2"),
                    rows(trace, "SELECT track_id, stack_id, count(*), sum(dur), sum(self_dur)"
                                " FROM slices GROUP BY 1, 2")));
}

START_TEST(overlapping_slices_take_the_first_lane_where_they_nest) {
  enum { COUNT = 12000 };
  static Slice slices[COUNT];
  static Slice sorted[COUNT];
  random_seed(_i);
  Buffer *text = new_buffer();
  for (int i = 0; i < COUNT; i++) {
    int dur = 1 + (int)random_below(random_below(50) ? 4 << _i : 20000);
    sorted[i] = slices[i] = (Slice){i, (int)random_below(30000), dur, dur, 0, 0, -1};
    buffer_printf(text, "{\"ph\":\"X\",\"name\":\"%d\",\"ts\":%d,\"dur\":%d}\n", i, slices[i].ts,
                  dur);
  }
  qsort(sorted, COUNT, sizeof *sorted, by_start_then_longest);
  int innermost[MAX_LANES];
  memset(innermost, -1, sizeof innermost);
  for (int i = 0; i < COUNT; i++) {
    Slice *slice = &slices[sorted[i].name];
    for (;; slice->lane++) {
      REQUIRE(slice->lane < MAX_LANES);
      int at = innermost[slice->lane];
      while (at >= 0 && slices[at].ts + slices[at].dur <= slice->ts) at = slices[at].parent;
      if (at >= 0 && slices[at].ts + slices[at].dur < slice->ts + slice->dur) continue;
      slice->parent = at;
      slice->depth = at < 0 ? 0 : slices[at].depth + 1;
      if (at >= 0) slices[at].self_dur -= slice->dur;
      innermost[slice->lane] = slice->name;
      break;
    }
  }
  expect_slices(text, slices, COUNT);
}
END_TEST

// The clock is so coarse that most events tie, and many slices have no length.
START_TEST(begins_and_ends_keep_the_tree_that_was_written) {
  enum { COUNT = 10000 };
  static Slice slices[COUNT];
  random_seed(_i);
  Buffer *text = new_buffer();
  for (int count = 0, open = -1, now = 0; count < COUNT || open >= 0;) {
    now += !random_below(1 + _i * _i);
    if (count < COUNT && (open < 0 || random_below(2))) {
      slices[count] = (Slice){count, now, 0, 0, 0, open < 0 ? 0 : slices[open].depth + 1, open};
      buffer_printf(text, "{\"ph\":\"B\",\"name\":\"%d\",\"ts\":%d}\n", count, now);
      open = count++;
    } else {
      Slice *slice = &slices[open];
      slice->dur = now - slice->ts;
      slice->self_dur += slice->dur;
      open = slice->parent;
      if (open >= 0) slices[open].self_dur -= slice->dur;
      buffer_printf(text, "{\"ph\":\"E\",\"ts\":%d}\n", now);
    }
  }
  expect_slices(text, slices, COUNT);
}
END_TEST

START_TEST(fifty_thousand_levels_or_lanes_work) {
  enum { COUNT = 50000 };
  Buffer *text = new_buffer();
  for (int i = 0; i < COUNT; i++) {
    buffer_printf(text, "{\"ph\":\"X\",\"ts\":%d,\"dur\":%d}\n", i, _i ? COUNT : 2 * (COUNT - i));
  }
  ck_assert_str_eq(rows(import(buffer_text(text)), "SELECT max(depth), max(track_id),"
                                                   " sum(self_dur) / 1000 FROM slices"),
                   _i ? "[0,50000,2500000000]" : "[49999,1,100000]");
}
END_TEST

START_TEST(a_call_beyond_the_depth_limit_is_dropped_with_a_warning) {
  Error error = {0};
  Warnings warnings = WARNINGS_INIT;
  Progress progress = {0};
  const char *path = new_path();
  Builder *builder = builder_create(path, (SortSpace){scratch_directory(), SMALL_RUN_SIZE},
                                    &warnings, &progress, &error);
  ThreadId thread = builder_thread(builder, NULL_VALUE, NULL_VALUE, NO_TEXT, &error);
  TrackId track = topology_thread_track(builder_topology(builder), thread, &error);
  FrameId frame = dictionary_named_frame(builder_dictionary(builder), TEXT("f"), NO_TEXT, &error);
  builder_call(builder, track, &(Call){.dur = 9, .frame = frame}, &error);
  builder_call(builder, track, &(Call){.dur = 5, .depth = MAX_STACK_FRAMES, .frame = frame},
               &error);
  builder_finish(builder, &error);
  builder_destroy(builder);
  ASSERT_OK(&error);
  ck_assert_str_eq(rows(open_trace(path), "SELECT self_dur, kind FROM slices, warnings"),
                   "[9,'deep_stack']");
}
END_TEST

TEST_FILE(nesting) {
  tcase_add_test(tests, a_call_beyond_the_depth_limit_is_dropped_with_a_warning);
  tcase_add_loop_test(tests, overlapping_slices_take_the_first_lane_where_they_nest, 0, 5);
  tcase_add_loop_test(tests, begins_and_ends_keep_the_tree_that_was_written, 0, 5);
  tcase_add_loop_test(tests, fifty_thousand_levels_or_lanes_work, 0, 2);
}

// A trace that a release stored gives the same answers in every later one. Each file is the merge
// of the recordings below, so it is held against a new merge of them.
#include "analysis/timeline/timeline.h"
#include "support/analyses.h"

static const char *const FILES[] = {"format-1.db.gz", "format-2.db.gz"};

static const char *const QUERIES[] = {
    "SELECT format, has_stacks, label, clock_shift FROM sources",
    "SELECT ts, dur, self_dur, name, category, depth, parent_id, unfinished, args FROM slices",
    "SELECT ts, metric, value, labels, stack FROM stack_samples",
    "SELECT ts, bytes, address, heap, stack_text(stack_id) FROM allocations",
    "SELECT stack_text(origin_stack_id) FROM allocations",
    "SELECT ts, name, value FROM counters JOIN tracks t ON t.id = track_id",
    "SELECT * FROM args",
    "SELECT thread_ts, extract_arg(arg_set_id, 'args.Input Dims[0][0]') FROM slice",
    "SELECT * FROM name_totals",
    "SELECT * FROM torch_operators",
    "SELECT slice_out, slice_in FROM flows ORDER BY slice_in",
    "SELECT * FROM top('metric=duration')",
    "SELECT * FROM top('metric=samples')",
    "SELECT * FROM top('at=peak')",
    "SELECT * FROM top('metric=duration', 'rank=0', 'category=cpu_op')",
};

static Trace *merge_recordings(void) {
  return MERGE(import(fixture("go-cpu.pb.gz")), import(fixture("memory-gc-line.Rprof.gz")),
               example_trace(), import(fixture("stackprof-graph.dump.gz")),
               import(fixture("viztracer.json.gz")));
}

START_TEST(a_stored_trace_gives_the_same_answers) {
  Trace *stored = import(fixture(FILES[_i]));
  Trace *fresh = merge_recordings();
  for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
    const char *answer = rows(stored, QUERIES[i]);
    ck_assert_msg(*answer && !strcmp(answer, rows(fresh, QUERIES[i])), "%s", QUERIES[i]);
  }
}
END_TEST

START_TEST(a_stored_trace_has_summaries_that_count_every_slice) {
  Trace *stored = import(fixture(FILES[_i]));
  Buffer *visible = new_buffer();
  for (int64_t track = 1; track <= stored->track_count; track++) {
    TimeWindow whole = {stored->start_ts, stored->end_ts + 1, 100};
    REQUIRE(timeline_slices(stored, track, whole, visible, &(Error){0}));
  }
  int64_t count = 0;
  for (size_t i = 0; i < BUFFER_COUNT(VisibleSlice, visible); i++) {
    count += BUFFER_ITEMS(VisibleSlice, visible)[i].count;
  }
  ck_assert_int_eq(count, stored->indexes[EVENTS_SLICES].event_count);
}
END_TEST

TEST_FILE(released) {
  ADD_EACH(tests, a_stored_trace_gives_the_same_answers, FILES);
  ADD_EACH(tests, a_stored_trace_has_summaries_that_count_every_slice, FILES);
}

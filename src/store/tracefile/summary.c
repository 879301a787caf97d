#include "store/tracefile/summary.h"

#include "base/numbers.h"

enum {
  MIN_ROWS = 256,   // a smaller block is read as quickly as its summary
  MAX_RUNS = 2048,  // a larger summary saves no time either
};

// The start and longest_row are still absolute here, not relative to the summary.
typedef struct {
  SliceSummary sum;
  int64_t depth;
} Run;

// Joins slices, or the runs of a finer level, into runs. At each depth they arrive in time order.
typedef struct {
  Buffer *runs;
  uint32_t *open;  // by depth - shallowest: 1 + the index of the run that may still grow, or 0
  int64_t shallowest;
  uint64_t pixel;
} Joiner;

static inline void join(Joiner *joiner, int64_t depth, SliceSummary next) {
  uint32_t *open = &joiner->open[depth - joiner->shallowest];
  bool is_narrow = (uint64_t)next.longest_dur < joiner->pixel;
  if (is_narrow && *open) {
    SliceSummary *run = &BUFFER_ITEMS(Run, joiner->runs)[*open - 1].sum;
    uint64_t offset = (uint64_t)next.start - (uint64_t)run->start;
    if (joins_run(offset, run->dur, next.dur, joiner->pixel)) {
      run->dur = (int64_t)(offset + (uint64_t)next.dur);
      run->count += next.count;
      if (next.longest_dur > run->longest_dur) {
        run->longest_row = next.longest_row;
        run->longest_dur = next.longest_dur;
        run->longest_stack = next.longest_stack;
      }
      return;
    }
  }
  Run run = {next, depth};
  *open =
      BUFFER_PUSH(joiner->runs, run) && is_narrow ? (uint32_t)BUFFER_COUNT(Run, joiner->runs) : 0;
}

static bool start_joining(Summarizer *summarizer, Joiner *joiner, int64_t deepest, int64_t first_ts,
                          int64_t last_ts) {
  summarizer->open.size = 0;
  bool ok = buffer_zero_extend(&summarizer->open,
                               (size_t)(deepest - joiner->shallowest + 1) * sizeof(uint32_t));
  joiner->open = BUFFER_ITEMS(uint32_t, &summarizer->open);
  joiner->pixel = ((uint64_t)last_ts - (uint64_t)first_ts) / SUMMARY_PIXELS + 1;
  return ok;
}

static bool join_rows(Summarizer *summarizer, BlockRows block, Buffer *runs) {
  const int64_t *starts = block.columns[SLICE_TS];
  const int64_t *durs = block.columns[SLICE_DUR];
  const int64_t *depths = block.columns[SLICE_DEPTH];
  Joiner joiner = {runs, .shallowest = INT64_MAX};
  int64_t deepest = 0;
  for (size_t row = 0; row < block.count; row++) {
    joiner.shallowest = min_int64(joiner.shallowest, depths[row]);
    deepest = max_int64(deepest, depths[row]);
  }
  if (!start_joining(summarizer, &joiner, deepest, starts[0], starts[block.count - 1]))
    return false;
  for (size_t row = 0; row < block.count; row++) {
    join(&joiner, depths[row],
         (SliceSummary){starts[row], durs[row], 1, block.first_id + (int64_t)row, durs[row],
                        block.columns[SLICE_STACK][row]});
  }
  return !runs->failed;
}

static bool join_runs(Summarizer *summarizer, const SummaryLevel *level, int64_t last_ts,
                      Buffer *runs) {
  const Run *finer = BUFFER_ITEMS(Run, &level->runs);
  size_t count = BUFFER_COUNT(Run, &level->runs);
  Joiner joiner = {runs, .shallowest = INT64_MAX};
  int64_t deepest = 0;
  for (size_t i = 0; i < count; i++) {
    joiner.shallowest = min_int64(joiner.shallowest, finer[i].depth);
    deepest = max_int64(deepest, finer[i].depth);
  }
  if (!start_joining(summarizer, &joiner, deepest, level->first_ts, last_ts)) return false;
  for (size_t i = 0; i < count; i++) join(&joiner, finer[i].depth, finer[i].sum);
  return !runs->failed;
}

static void write_runs(const Buffer *runs, const SummaryLevel *level, Buffer *summary) {
  for (size_t i = 0; i < BUFFER_COUNT(Run, runs); i++) {
    SliceSummary sum = BUFFER_ITEMS(Run, runs)[i].sum;
    sum.start = wrapping_subtract(sum.start, level->first_ts);
    sum.longest_row -= level->first_id;
    BUFFER_PUSH(summary, sum);
  }
}

static bool summarize_slices(Summarizer *summarizer, BlockRows block) {
  if (block.owner != summarizer->track) summarizer->block_count = 0;
  summarizer->track = block.owner;
  if (block.count < MIN_ROWS) return true;  // only a track's last block is so small
  for (int i = 0; i < SUMMARY_LEVELS && summarizer->block_count % blocks_in_summary(i) == 0; i++) {
    SummaryLevel *level = &summarizer->levels[i];
    *level = (SummaryLevel){level->runs, block.columns[SLICE_TS][0], block.first_id, false};
    level->runs.size = 0;
  }
  summarizer->block_count++;

  Buffer *runs = &summarizer->levels[0].runs;
  bool ok = true;
  for (int i = 0; ok && i < SUMMARY_LEVELS && summarizer->block_count % blocks_in_summary(i) == 0;
       i++) {
    SummaryLevel *level = &summarizer->levels[i];
    runs->size = 0;
    ok = level->is_too_large ||
         (i ? join_runs(summarizer, level, block.columns[SLICE_TS][block.count - 1], runs)
            : join_rows(summarizer, block, runs));
    level->is_too_large |= BUFFER_COUNT(Run, runs) > MAX_RUNS;
    if (!level->is_too_large) write_runs(runs, level, &summarizer->summaries[i]);
    if (i + 1 == SUMMARY_LEVELS) break;
    level[1].is_too_large |= level->is_too_large;
    ok = ok && (level[1].is_too_large || buffer_add(&level[1].runs, buffer_text(runs)));
  }
  return ok;
}

static void summarize_counters(const BlockColumn *columns, size_t count, Buffer *summary) {
  struct {
    double lowest, highest, last;
  } values = {NAN, NAN, NAN};
  _Static_assert(sizeof values == sizeof(CounterSummary), "the same three numbers");
  for (size_t row = 0; row < count; row++) {
    values.last = real_from_columns(columns[COUNTER_VALUE][row], columns[COUNTER_IS_REAL][row]);
    values.lowest = fmin(values.lowest, values.last);
    values.highest = fmax(values.highest, values.last);
  }
  BUFFER_PUSH(summary, values);
}

bool summarize_block(Summarizer *summarizer, BlockRows block, Error *error) {
  for (int i = 0; i < SUMMARY_LEVELS; i++) summarizer->summaries[i].size = 0;
  if (block.kind == EVENTS_COUNTERS && block.count >= MIN_ROWS) {
    summarize_counters(block.columns, block.count, &summarizer->summaries[0]);
  }
  bool ok = block.kind != EVENTS_SLICES || summarize_slices(summarizer, block);
  for (int i = 0; i < SUMMARY_LEVELS; i++) ok = ok && !summarizer->summaries[i].failed;
  return ok || FAIL_MEMORY(error);
}

void summarizer_free(Summarizer *summarizer) {
  for (int i = 0; i < SUMMARY_LEVELS; i++)
    BUFFERS_FREE(&summarizer->levels[i].runs, &summarizer->summaries[i]);
  buffer_free(&summarizer->open);
}

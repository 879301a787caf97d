#include "builder/slice_totals.h"

// A row of a checkpoint takes about as much space as a slice, so checkpoints add about 1% to a
// file.
enum { MIN_SLICES_PER_CHECKPOINT_ROW = 80, MIN_SLICES_PER_CHECKPOINT = 8 * BLOCK_ROWS };

// The durations of children are added up for a part of the stacks at a time, to save memory.
enum { MAX_PASSES = 8, MIN_WORDS_PER_PASS = 256 };

enum { WORD_BITS = 64 };

// Packed, since there may be tens of millions.
typedef struct __attribute__((packed)) {
  int64_t dur;
  uint64_t count : 40;
} Total;

// The totals of the used stacks in one word of the bitmap, as columns.
typedef struct {
  size_t count;
  int64_t stacks[WORD_BITS];
  int64_t counts[WORD_BITS];
  int64_t durs[WORD_BITS];
} TotalRows;

static inline StackId lowest_stack(size_t word, uint64_t bits) {
  return (StackId)(word * WORD_BITS) + (StackId)__builtin_ctzll(bits);
}

static void read_word(const SliceTotals *totals, size_t word, TotalRows *rows) {
  size_t row = 0;
  for (uint64_t bits = BUFFER_ITEMS(uint64_t, &totals->used_bits)[word]; bits; bits &= bits - 1) {
    StackId stack = lowest_stack(word, bits);
    const Total *total = BUFFER_ITEMS(Total, &totals->totals) + stack;
    rows->stacks[row] = stack;
    rows->counts[row] = total->count;
    rows->durs[row++] = total->dur;
  }
  rows->count = row;
}

static bool is_checkpoint_due(const SliceTotals *totals) {
  int64_t slices = totals->slice_count - totals->last_checkpoint;
  return totals->slice_count % BLOCK_ROWS == 0 && slices >= MIN_SLICES_PER_CHECKPOINT &&
         slices >= totals->used_stacks * MIN_SLICES_PER_CHECKPOINT_ROW;
}

static bool write_checkpoint(SliceTotals *totals, TraceWriter *writer, TrackId track,
                             Error *error) {
  totals->last_checkpoint = totals->slice_count;
  StoredRow checkpoint = STORED_ROW(_checkpoints, .track_id = id_value(track),
                                    .slice_count = integer_value(totals->slice_count),
                                    .row_count = integer_value(totals->used_stacks));
  bool ok = trace_writer_insert(writer, checkpoint, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(uint32_t, &totals->used_words); i++) {
    TotalRows rows;
    read_word(totals, BUFFER_ITEMS(uint32_t, &totals->used_words)[i], &rows);
    const int64_t *columns[] = {rows.stacks, rows.counts, rows.durs};
    ok = trace_writer_insert_integers(writer, TABLE__checkpoint_totals, columns, rows.count, error);
  }
  return ok;
}

static void mark_used(SliceTotals *totals, StackId stack) {
  uint32_t word = stack / WORD_BITS;
  uint64_t *bits = BUFFER_ITEMS(uint64_t, &totals->used_bits) + word;
  if (!*bits) BUFFER_PUSH(&totals->used_words, word);
  *bits |= 1ULL << stack % WORD_BITS;
  totals->used_stacks++;
}

bool slice_totals_add(SliceTotals *totals, const BuildState *state, TrackId track,
                      const EventBatch *slices, Error *error) {
  if (!slices->count) return true;
  if (is_checkpoint_due(totals) && !write_checkpoint(totals, state->writer, track, error))
    return false;
  size_t words = pair_table_count(&state->dictionary.stacks) / WORD_BITS + 1;
  if (!buffer_zero_extend(&totals->used_bits, words * sizeof(uint64_t)) ||
      !buffer_zero_extend(&totals->totals, words * WORD_BITS * sizeof(Total))) {
    return FAIL_MEMORY(error);
  }
  Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  for (size_t row = 0, count = slices->count; row < count; row++) {
    StackId stack = (StackId)slices->columns[SLICE_STACK][row];
    Total *total = sums + stack;
    total->dur = saturating_add(total->dur, slices->columns[SLICE_DUR][row]);
    if (!total->count++) mark_used(totals, stack);
  }
  totals->slice_count += (int64_t)slices->count;
  return buffer_check(&totals->used_words, error);
}

// Writes the totals of the stacks in `word_count` words of the bitmap.
typedef struct {
  SliceTotals *totals;
  BuildState *state;
  TrackId track;
  size_t first_word;
  size_t word_count;
} WritingPass;

// Adds the durations of a word's stacks to those of their parents that the pass writes.
static void add_to_parents(const WritingPass *pass, size_t word) {
  const SliceTotals *totals = pass->totals;
  const Total *sums = BUFFER_ITEMS(Total, &totals->totals);
  int64_t *children = BUFFER_ITEMS(int64_t, &totals->children);
  size_t first = pass->first_word * WORD_BITS;
  size_t count = pass->word_count * WORD_BITS;
  for (uint64_t bits = BUFFER_ITEMS(uint64_t, &totals->used_bits)[word]; bits; bits &= bits - 1) {
    StackId stack = lowest_stack(word, bits);
    StackId parent = dictionary_parent_of(&pass->state->dictionary, stack);
    if (parent - first < count && sums[parent].count) {
      children[parent - first] = saturating_add(children[parent - first], sums[stack].dur);
    }
  }
}

// Also clears what it has written.
static bool write_word(const WritingPass *pass, size_t word, Error *error) {
  SliceTotals *totals = pass->totals;
  TotalRows rows;
  read_word(totals, word, &rows);
  int64_t tracks[WORD_BITS];
  int64_t self_durs[WORD_BITS];
  for (size_t row = 0; row < rows.count; row++) {
    size_t stack = (size_t)rows.stacks[row];
    int64_t *children =
        BUFFER_ITEMS(int64_t, &totals->children) + (stack - pass->first_word * WORD_BITS);
    tracks[row] = pass->track;
    self_durs[row] = saturating_subtract(rows.durs[row], *children);
    *children = 0;
    BUFFER_ITEMS(Total, &totals->totals)[stack] = (Total){0};
  }
  BUFFER_ITEMS(uint64_t, &totals->used_bits)[word] = 0;
  const int64_t *columns[] = {tracks, rows.stacks, rows.counts, rows.durs, self_durs};
  return trace_writer_insert_integers(pass->state->writer, TABLE_slice_totals, columns, rows.count,
                                      error);
}

// Earlier passes have cleared only lower stacks, which are no children of this pass's.
static bool run_pass(const WritingPass *pass, Error *error) {
  const uint32_t *words = BUFFER_ITEMS(uint32_t, &pass->totals->used_words);
  size_t count = BUFFER_COUNT(uint32_t, &pass->totals->used_words);
  for (size_t i = 0; i < count; i++) add_to_parents(pass, words[i]);
  for (size_t i = 0; i < count; i++) {
    if (words[i] - pass->first_word < pass->word_count && !write_word(pass, words[i], error))
      return false;
  }
  return true;
}

bool slice_totals_write(SliceTotals *totals, BuildState *state, TrackId track, Error *error) {
  if (!totals->slice_count) return true;
  topology_track_at(&state->topology, track)->event_count += totals->slice_count;
  size_t words = BUFFER_COUNT(uint64_t, &totals->used_bits);
  WritingPass pass = {totals, state, track,
                      .word_count = max_size(words / MAX_PASSES + 1, MIN_WORDS_PER_PASS)};
  bool ok = buffer_zero_extend(&totals->children, pass.word_count * WORD_BITS * sizeof(int64_t)) ||
            FAIL_MEMORY(error);
  for (; ok && pass.first_word < words; pass.first_word += pass.word_count)
    ok = run_pass(&pass, error);
  totals->used_words.size = 0;
  totals->used_stacks = totals->slice_count = totals->last_checkpoint = 0;
  return ok;
}

void slice_totals_free(SliceTotals *totals) {
  BUFFERS_FREE(&totals->totals, &totals->used_bits, &totals->used_words, &totals->children);
}

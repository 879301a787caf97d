#include "analysis/replay.h"

#include "analysis/costs.h"

// A slice that has begun and not ended.
typedef struct {
  int64_t end;
  uint32_t depth;
  StackMapping mapping;
} RunningSlice;

typedef struct {
  const Replay *replay;
  Buffer running;  // RunningSlice, innermost last
  Buffer visible;  // Span: the running slices that the filters show
  size_t open;     // how many of `visible` the visitor has open
  int64_t now;
  Error *error;
  bool has_stackless;
} Player;

static Span *span_at(const Player *player, size_t index) {
  return BUFFER_ITEMS(Span, &player->visible) + index;
}

// Opens or closes spans at the current time, until exactly the outermost `wanted` are open.
static void set_open_spans(Player *player, size_t wanted) {
  SpanVisitor visitor = player->replay->visitor;
  while (player->open > wanted && !error_occurred(player->error)) {
    Span *span = span_at(player, --player->open);
    visitor.close(visitor.context, span, player->now, player->error);
    span->continues = true;
  }
  while (player->open < wanted && !error_occurred(player->error)) {
    Span *span = span_at(player, player->open++);
    span->ts = player->now;
    if (visitor.open) visitor.open(visitor.context, span, player->error);
  }
}

static size_t depth_shown(const Player *player, StackMapping mapping) {
  size_t depth = mapping.is_kept ? call_tree_depth(player->replay->tree, mapping.node) : 0;
  return min_size(depth, BUFFER_COUNT(Span, &player->visible));
}

// Advances to `until`. The time that passes is self time of the innermost running slice.
static void advance_time(Player *player, int64_t until) {
  if (until <= player->now) return;
  const RunningSlice *innermost = BUFFER_LAST(RunningSlice, &player->running);
  set_open_spans(player, innermost ? depth_shown(player, innermost->mapping) : 0);
  player->now = until;
}

static void drop_visible(Player *player, size_t kept) {
  set_open_spans(player, min_size(player->open, kept));
  player->visible.size = kept * sizeof(Span);
}

static void end_slices(Player *player, uint32_t depth) {
  for (RunningSlice *last;
       (last = BUFFER_LAST(RunningSlice, &player->running)) && last->depth >= depth;) {
    advance_time(player, last->end);
    if (last->mapping.is_visible) drop_visible(player, BUFFER_COUNT(Span, &player->visible) - 1);
    player->running.size -= sizeof *last;
  }
}

// With rounded timestamps, a call can outlast its caller or overlap the next call. It is trimmed to
// fit.
static void begin_slice(Player *player, Span span, RunningSlice slice) {
  end_slices(player, slice.depth);
  const RunningSlice *parent = BUFFER_LAST(RunningSlice, &player->running);
  if (parent) slice.end = min_int64(slice.end, parent->end);
  advance_time(player, min_int64(span.ts, slice.end));
  span.node = slice.mapping.unpruned;
  if ((slice.mapping.is_visible && !BUFFER_PUSH(&player->visible, span)) ||
      !BUFFER_PUSH(&player->running, slice)) {
    (void)FAIL_MEMORY(player->error);
  } else if (slice.end <= player->now && mapping_shows_slice(slice.mapping)) {
    set_open_spans(
        player,
        depth_shown(player, slice.mapping));  // a zero-length slice, which advance_time would skip
  }
}

static void play_block(Player *player, Block *block) {
  const Scope *scope = player->replay->scope;
  const int64_t *starts = block_column(block, SLICE_TS, player->error);
  const int64_t *durs = block_column(block, SLICE_DUR, player->error);
  const int64_t *stacks = block_column(block, SLICE_STACK, player->error);
  const int64_t *unfinished = block_column(block, SLICE_UNFINISHED, player->error);
  if (!starts || !durs || !stacks || !unfinished) return;
  for (size_t row = 0; row < block->info->count && !error_occurred(player->error); row++) {
    Span span = {block->info->first_id + (int64_t)row, .ts = starts[row],
                 .unfinished = unfinished[row]};
    RunningSlice slice = {saturating_add(span.ts, durs[row]),
                          stack_entry(&scope->trace->stacks, stacks[row])->depth,
                          stack_mapping(player->replay->mappings, stacks[row])};
    if (clip_slice(scope->selection, &span.ts, &slice.end)) begin_slice(player, span, slice);
  }
}

bool replay_slices(const Replay *replay, int64_t track, Error *error) {
  const Scope *scope = replay->scope;
  Player player = {.replay = replay, .now = INT64_MIN, .error = error};
  for (BlockRange blocks = block_index_owner(&scope->trace->indexes[EVENTS_SLICES], track);
       blocks.at < blocks.end && !error_occurred(error); blocks.at++) {
    if (!block_may_be_selected(scope->selection, blocks.at)) continue;
    Block *block = block_acquire(scope->trace->blocks, EVENTS_SLICES, blocks.at, error);
    if (block) play_block(&player, block);
    block_release(block);
    progress_update(scope->progress, 0, error);
  }
  if (!error_occurred(error)) end_slices(&player, 0);
  BUFFERS_FREE(&player.running, &player.visible);
  return !error_occurred(error);
}

static bool play_sample(void *context, int64_t ts, int64_t stack, Amount value, Error *error) {
  Player *player = context;
  const CallTree *tree = player->replay->tree;
  StackMapping mapping = stack_mapping(player->replay->mappings, stack);
  if (value < 0) return FAIL(error, ERROR_USAGE, "this format cannot hold negative values");
  if (!amount_as_integer(value)) return true;
  if (ts > player->now || player->now == NO_TIME) {
    drop_visible(player, 0);
    player->now = ts == NO_TIME ? 0 : ts;
  }
  NodeId leaf = mapping.is_kept ? mapping.node : 0;
  player->has_stackless |= mapping.is_kept && !leaf;
  size_t depth = call_tree_depth(tree, leaf);
  size_t shared = depth;
  for (NodeId node = leaf;
       shared && (shared > player->open || span_at(player, shared - 1)->node != node); shared--) {
    node = call_tree_node(tree, node).parent;
  }
  drop_visible(player, shared);
  if (!buffer_zero_extend(&player->visible, depth * sizeof(Span))) return FAIL_MEMORY(error);
  for (size_t i = depth; i > shared; leaf = call_tree_node(tree, leaf).parent) {
    span_at(player, --i)->node = leaf;
  }
  set_open_spans(player, depth);
  player->now = saturating_add(player->now, amount_as_integer(value));
  return !error_occurred(error);
}

bool replay_samples(const Replay *replay, int64_t thread, int64_t metric, bool *has_stackless,
                    Error *error) {
  Player player = {.replay = replay, .now = NO_TIME, .error = error};
  if (visit_samples(replay->scope, thread, metric, play_sample, &player, error))
    set_open_spans(&player, 0);
  *has_stackless |= player.has_stackless;
  buffer_free(&player.visible);
  return !error_occurred(error);
}

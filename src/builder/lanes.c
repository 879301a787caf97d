#include "builder/lanes.h"

#include "base/numbers.h"

// Node 1 is the root, node n has the children 2n and 2n + 1, and the lanes are the leaves.
typedef struct {
  int64_t earliest;
  int64_t latest;
} Node;

static size_t lane_count(const Lanes *lanes) { return BUFFER_COUNT(Buffer, &lanes->stacks); }

static int64_t innermost_end(const Buffer *ends) {
  return ends->size ? *BUFFER_LAST(int64_t, ends) : INT64_MIN;
}

static void update_tree(Lanes *lanes, size_t lane) {
  Node *tree = BUFFER_ITEMS(Node, &lanes->tree);
  int64_t end = innermost_end(BUFFER_ITEMS(Buffer, &lanes->stacks) + lane);
  size_t at = lane_count(lanes) + lane;
  tree[at] = (Node){end, end};
  while (at /= 2) {
    tree[at] = (Node){min_int64(tree[2 * at].earliest, tree[2 * at + 1].earliest),
                      max_int64(tree[2 * at].latest, tree[2 * at + 1].latest)};
  }
}

static bool double_lanes(Lanes *lanes) {
  size_t count = max_size(2 * lane_count(lanes), 1);
  if (!buffer_zero_extend(&lanes->tree, 2 * count * sizeof(Node)) ||
      !buffer_zero_extend(&lanes->stacks, count * sizeof(Buffer))) {
    return false;
  }
  for (size_t lane = 0; lane < count; lane++) update_tree(lanes, lane);
  return true;
}

static bool may_have_room(Node node, int64_t start, int64_t end, bool may_nest) {
  return node.earliest <= start || (may_nest && node.latest >= end);
}

bool lanes_assign(Lanes *lanes, int64_t start, int64_t end, bool may_nest, uint32_t *lane,
                  Error *error) {
  for (;;) {
    const Node *tree = BUFFER_ITEMS(Node, &lanes->tree);
    if (!lane_count(lanes) || !may_have_room(tree[1], start, end, may_nest)) {
      if (!double_lanes(lanes)) return FAIL_MEMORY(error);
      continue;
    }
    size_t at = 1;
    while (at < lane_count(lanes)) at = 2 * at + !may_have_room(tree[2 * at], start, end, may_nest);
    *lane = (uint32_t)(at - lane_count(lanes));

    // Removing the slices that have ended may reveal an outer one that this slice does not fit in.
    Buffer *ends = BUFFER_ITEMS(Buffer, &lanes->stacks) + *lane;
    while (ends->size && innermost_end(ends) <= start) ends->size -= sizeof end;
    bool fits = !ends->size || innermost_end(ends) >= end;
    if (fits && !BUFFER_PUSH(ends, end)) return FAIL_MEMORY(error);
    update_tree(lanes, *lane);
    if (fits) return true;
  }
}

void lanes_free(Lanes *lanes) {
  for (size_t lane = 0; lane < lane_count(lanes); lane++) {
    buffer_free(BUFFER_ITEMS(Buffer, &lanes->stacks) + lane);
  }
  buffer_free(&lanes->stacks);
  buffer_free(&lanes->tree);
}

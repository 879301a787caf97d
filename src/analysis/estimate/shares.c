#include "analysis/estimate/shares.h"

#include <stdlib.h>

#include "analysis/estimate/priority_queue.h"
#include "base/digraph.h"
#include "base/id_array.h"

// A smaller part of a function without a caller is taken for the producer's rounding.
static const double MIN_UNCALLED_SHARE = 0.01;

enum { STEPS_BETWEEN_REPORTS = 4096 };

typedef struct {
  double uncalled;       // the part that the root calls
  double called;         // the sum of the edges that are kept
  double weight;         // the absolute self values in and under it
  uint32_t rank;         // from 1. An edge is kept if it leads to a higher rank
  bool is_within_cycle;  // a kept edge comes from its own cycle
} Standing;

typedef struct {
  const CallGraph *graph;
  Progress *progress;
  Error *error;
  Digraph links;
  Standing *standings;  // by function
  Buffer order;         // uint32_t: the functions, by rank
  Buffer queue;
} Ranking;

static double value_of(const Ranking *ranking, uint32_t edge) {
  return BUFFER_ITEMS(double, &ranking->graph->values)[edge];
}

// Callers come before their callees. Within a cycle, the next function is the one that is best
// accounted for by those before it, which is where the cycle is entered.
static bool enqueue(Ranking *ranking, uint32_t id) {
  const GraphFunction *function = call_graph_function(ranking->graph, id);
  double known = ranking->standings[id].uncalled + ranking->standings[id].called;
  double expected = function->expected > 0 ? function->expected : function->incoming;
  double fraction = known < expected ? known / expected : 1;
  QueueEntry entry = {digraph_component(&ranking->links, id) + fraction / 2, expected, id};
  return queue_push(&ranking->queue, entry, ranking->error);
}

static bool is_in_cycle(const Ranking *ranking, Pair edge) {
  return digraph_component(&ranking->links, edge.first) ==
         digraph_component(&ranking->links, edge.second);
}

static bool give_next_rank(Ranking *ranking, uint32_t id) {
  const Digraph *links = &ranking->links;
  if (!BUFFER_PUSH(&ranking->order, id)) return FAIL_MEMORY(ranking->error);
  ranking->standings[id].rank = (uint32_t)BUFFER_COUNT(uint32_t, &ranking->order);
  for (const uint32_t *at = digraph_edges(links, id); at < digraph_edges(links, id + 1); at++) {
    Pair edge = links->edges[*at];
    if (!is_in_cycle(ranking, edge) || ranking->standings[edge.second].rank) continue;
    ranking->standings[edge.second].called += value_of(ranking, *at);
    ranking->standings[edge.second].is_within_cycle = true;
    if (!enqueue(ranking, edge.second)) return false;
  }
  return true;
}

static bool rank_functions(Ranking *ranking) {
  const CallGraph *graph = ranking->graph;
  for (uint32_t i = 0; i < pair_table_count(&graph->edges); i++) {
    Pair edge = ranking->links.edges[i];
    if (!is_in_cycle(ranking, edge)) ranking->standings[edge.second].called += value_of(ranking, i);
  }
  bool ok = true;
  for (uint32_t id = 1; ok && id < call_graph_size(graph); id++) {
    const GraphFunction *function = call_graph_function(graph, id);
    ranking->standings[id].uncalled = fmax(function->expected - function->incoming, 0);
    ok = enqueue(ranking, id);
  }
  for (size_t step = 0; ok && ranking->queue.size; step++) {
    uint32_t id = queue_pop(&ranking->queue);
    ok = (ranking->standings[id].rank || give_next_rank(ranking, id)) &&
         (step % STEPS_BETWEEN_REPORTS || progress_update(ranking->progress, 0, ranking->error));
  }
  return ok;
}

// Within a cycle, a total may be only an upper bound, so its excess is no sign of a missing caller.
static void settle_uncalled(Standing *standing, const GraphFunction *function) {
  bool is_doubtful =
      standing->is_within_cycle || standing->uncalled < MIN_UNCALLED_SHARE * function->expected;
  if (standing->called == 0) {
    standing->uncalled = 1;
  } else if (!function->is_count && is_doubtful) {
    standing->uncalled = 0;
  }
}

static void add_call(Shares *shares, const Ranking *ranking, uint32_t callee, double value) {
  const Standing *standing = &ranking->standings[callee];
  double share = value / (standing->uncalled + standing->called);
  SharedCall call = {share, share * standing->weight, .callee = callee};
  if (call.weight > 0) BUFFER_PUSH(&shares->calls, call);
}

static int heaviest_first(const void *left, const void *right) {
  const SharedCall *a = left;
  const SharedCall *b = right;
  if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
  return (a->callee > b->callee) - (a->callee < b->callee);
}

// Makes the calls from `first` on those of `caller`, and returns their weight.
static double end_calls(Shares *shares, uint32_t caller, size_t first) {
  size_t count = BUFFER_COUNT(SharedCall, &shares->calls) - first;
  if (!count) return 0;
  SharedCall *calls = BUFFER_ITEMS(SharedCall, &shares->calls) + first;
  qsort(calls, count, sizeof *calls, heaviest_first);
  calls[count - 1].is_last = true;
  double weight = 0;
  while (count--) calls[count].remaining = weight += calls[count].weight;
  id_array_set(&shares->first_calls, caller, (uint32_t)first + 1);
  return weight;
}

// Goes from callees to callers, since a call's weight depends on all that is under it.
static bool list_calls(Shares *shares, const Ranking *ranking) {
  const Digraph *links = &ranking->links;
  for (size_t rank = BUFFER_COUNT(uint32_t, &ranking->order); rank; rank--) {
    uint32_t id = BUFFER_ITEMS(uint32_t, &ranking->order)[rank - 1];
    size_t first = BUFFER_COUNT(SharedCall, &shares->calls);
    for (const uint32_t *at = digraph_edges(links, id); at < digraph_edges(links, id + 1); at++) {
      uint32_t callee = links->edges[*at].second;
      if (ranking->standings[callee].rank > rank) {
        add_call(shares, ranking, callee, value_of(ranking, *at));
      }
    }
    const GraphFunction *function = call_graph_function(ranking->graph, id);
    ranking->standings[id].weight = (double)fabsl(function->self) + end_calls(shares, id, first);
    settle_uncalled(&ranking->standings[id], function);
  }
  size_t first = BUFFER_COUNT(SharedCall, &shares->calls);
  for (uint32_t id = 1; id < call_graph_size(ranking->graph); id++) {
    add_call(shares, ranking, id, ranking->standings[id].uncalled);
  }
  end_calls(shares, 0, first);
  return buffer_check(&shares->calls, ranking->error) &&
         buffer_check(&shares->first_calls, ranking->error);
}

bool shares_build(Shares *shares, const CallGraph *graph, Progress *progress, Error *error) {
  *shares = (Shares){0};
  Buffer standings = {0};
  if (!buffer_zero_extend(&standings, call_graph_size(graph) * sizeof(Standing))) {
    return FAIL_MEMORY(error);
  }
  Ranking ranking = {graph, progress, error, .standings = BUFFER_ITEMS(Standing, &standings)};
  bool ok =
      digraph_build(&ranking.links, call_graph_size(graph), BUFFER_ITEMS(Pair, &graph->edges.pairs),
                    pair_table_count(&graph->edges), error) &&
      rank_functions(&ranking) && list_calls(shares, &ranking);
  digraph_free(&ranking.links);
  BUFFERS_FREE(&standings, &ranking.order, &ranking.queue);
  return ok;
}

const SharedCall *shares_first_call(const Shares *shares, uint32_t function) {
  uint32_t first = id_array_get(&shares->first_calls, function);
  return first ? BUFFER_ITEMS(SharedCall, &shares->calls) + first - 1 : NULL;
}

void shares_free(Shares *shares) { BUFFERS_FREE(&shares->calls, &shares->first_calls); }

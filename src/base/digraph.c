#include "base/digraph.h"

static uint32_t *make_array(Buffer *buffer, size_t count, Error *error) {
  bool ok = buffer_zero_extend(buffer, (count + 1) * sizeof(uint32_t)) || FAIL_MEMORY(error);
  return ok ? BUFFER_ITEMS(uint32_t, buffer) : NULL;
}

static bool group_edges(Digraph *graph, size_t edge_count, Error *error) {
  uint32_t *starts = make_array(&graph->starts, graph->node_count, error);
  uint32_t *outgoing = make_array(&graph->outgoing, edge_count, error);
  if (!starts || !outgoing) return false;
  for (size_t edge = 0; edge < edge_count; edge++) starts[graph->edges[edge].first]++;
  for (size_t node = 0; node < graph->node_count; node++) starts[node + 1] += starts[node];
  for (size_t edge = edge_count; edge-- > 0;) {
    outgoing[--starts[graph->edges[edge].first]] = (uint32_t)edge;
  }
  return true;
}

// A node on the path of Tarjan's depth-first search.
typedef struct {
  uint32_t node;
  uint32_t next;    // in `outgoing`
  uint32_t lowest;  // the lowest place in `open` that the search from here has reached
} Visit;

typedef struct {
  Digraph *graph;
  Buffer path;       // Visit
  Buffer open;       // uint32_t: the nodes that were visited, and have no component yet
  uint32_t *places;  // by node: its place in `open`, from 1; 0 before its visit
  uint32_t component_count;
} Search;

static bool enter(Search *search, uint32_t node) {
  if (!BUFFER_PUSH(&search->open, node)) return false;
  search->places[node] = (uint32_t)BUFFER_COUNT(uint32_t, &search->open);
  Visit visit = {node, BUFFER_ITEMS(uint32_t, &search->graph->starts)[node], search->places[node]};
  return BUFFER_PUSH(&search->path, visit);
}

static void leave(Search *search, Visit visit) {
  search->path.size -= sizeof visit;
  Visit *parent = BUFFER_LAST(Visit, &search->path);
  if (parent && visit.lowest < parent->lowest) parent->lowest = visit.lowest;
  if (visit.lowest < search->places[visit.node]) return;
  search->component_count++;
  while (BUFFER_COUNT(uint32_t, &search->open) >= visit.lowest) {
    search->open.size -= sizeof(uint32_t);
    uint32_t node = BUFFER_ITEMS(uint32_t, &search->open)[BUFFER_COUNT(uint32_t, &search->open)];
    BUFFER_ITEMS(uint32_t, &search->graph->components)[node] = search->component_count;
  }
}

static bool search_from(Search *search, uint32_t root) {
  const Digraph *graph = search->graph;
  if (!enter(search, root)) return false;
  for (Visit *visit; (visit = BUFFER_LAST(Visit, &search->path));) {
    if (visit->next == BUFFER_ITEMS(uint32_t, &graph->starts)[visit->node + 1]) {
      leave(search, *visit);
      continue;
    }
    uint32_t target = graph->edges[BUFFER_ITEMS(uint32_t, &graph->outgoing)[visit->next++]].second;
    if (!search->places[target]) {
      if (!enter(search, target)) return false;
    } else if (!digraph_component(graph, target) && search->places[target] < visit->lowest) {
      visit->lowest = search->places[target];
    }
  }
  return true;
}

static bool find_components(Digraph *graph, Error *error) {
  Buffer places = {0};
  Search search = {graph, .places = make_array(&places, graph->node_count, error)};
  bool ok = search.places && make_array(&graph->components, graph->node_count, error);
  for (uint32_t node = 0; ok && node < graph->node_count; node++) {
    ok = search.places[node] || search_from(&search, node) || FAIL_MEMORY(error);
  }
  BUFFERS_FREE(&places, &search.path, &search.open);
  return ok;
}

bool digraph_build(Digraph *graph, size_t node_count, const Pair *edges, size_t edge_count,
                   Error *error) {
  *graph = (Digraph){edges, .node_count = node_count};
  if (node_count >= UINT32_MAX || edge_count >= UINT32_MAX) return FAIL_MEMORY(error);
  return group_edges(graph, edge_count, error) && find_components(graph, error);
}

void digraph_free(Digraph *graph) {
  BUFFERS_FREE(&graph->starts, &graph->outgoing, &graph->components);
}

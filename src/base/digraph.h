// A directed graph as lists of each node's edges, and its strongly connected components. Nodes
// count from 0, and an edge is an index into the caller's array, which the graph borrows. The owner
// calls digraph_free, even if digraph_build failed.
#ifndef TRACED_BASE_DIGRAPH_H
#define TRACED_BASE_DIGRAPH_H

#include "base/pair_table.h"

typedef struct {
  const Pair *edges;  // from `first` to `second`
  size_t node_count;
  // All are arrays of uint32_t.
  Buffer starts;      // by node, and one more: where its edges start in `outgoing`
  Buffer outgoing;    // the edges, grouped by the node that they leave
  Buffer components;  // by node
} Digraph;

// A node's edges keep the order that they have in `edges`.
bool digraph_build(Digraph *graph, size_t node_count, const Pair *edges, size_t edge_count,
                   Error *error);

// The edges that leave a node are those from digraph_edges(node) up to digraph_edges(node + 1).
static inline const uint32_t *digraph_edges(const Digraph *graph, size_t node) {
  return BUFFER_ITEMS(uint32_t, &graph->outgoing) + BUFFER_ITEMS(uint32_t, &graph->starts)[node];
}

// Nodes that can reach each other have the same component, a number from 1 to the count of nodes.
// An edge between two components leads to the lower one.
static inline uint32_t digraph_component(const Digraph *graph, size_t node) {
  return BUFFER_ITEMS(uint32_t, &graph->components)[node];
}

void digraph_free(Digraph *graph);

#endif

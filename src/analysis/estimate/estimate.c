#include "analysis/estimate/estimate.h"

#include "analysis/estimate/priority_queue.h"
#include "analysis/estimate/shares.h"

// How far a stack has been unfolded.
typedef struct {
  double share;            // of its last function
  const SharedCall *next;  // the first call that has no stack yet, or NULL
  uint32_t depth;
} Branch;

// How much of a function has stacks.
typedef struct {
  Amount charged;
  double share;
  uint32_t first_stack;
} Coverage;

typedef struct {
  Estimate *estimate;
  Error *error;
  CallGraph graph;
  Shares shares;
  Buffer branches;   // Branch, by stack, from the root's 0
  Buffer coverages;  // Coverage, by function
  Buffer queue;      // of the stacks that have a next call
} Unfolder;

static Branch *branch_of(const Unfolder *unfolder, size_t stack) {
  return BUFFER_ITEMS(Branch, &unfolder->branches) + stack;
}

static Coverage *coverage_of(const Unfolder *unfolder, size_t function) {
  return BUFFER_ITEMS(Coverage, &unfolder->coverages) + function;
}

// Returns the new stack, or 0 on failure.
static uint32_t add_stack(Unfolder *unfolder, Pair stack, Amount self) {
  Estimate *estimate = unfolder->estimate;
  if (!BUFFER_PUSH(&estimate->stacks, stack)) return FAIL_MEMORY(unfolder->error);
  uint32_t id = (uint32_t)BUFFER_COUNT(Pair, &estimate->stacks);
  amounts_add(&estimate->self, id, self);
  return id;
}

static bool enqueue(Unfolder *unfolder, uint32_t stack) {
  const Branch *branch = branch_of(unfolder, stack);
  if (!branch->next || branch->depth == MAX_ESTIMATED_DEPTH) return true;
  QueueEntry entry = {branch->share * branch->next->weight, .id = stack};
  return queue_push(&unfolder->queue, entry, unfolder->error);
}

static bool add_branch(Unfolder *unfolder, uint32_t function, double share, uint32_t depth) {
  Branch branch = {share, shares_first_call(&unfolder->shares, function), depth};
  return (BUFFER_PUSH(&unfolder->branches, branch) || FAIL_MEMORY(unfolder->error)) &&
         enqueue(unfolder, (uint32_t)BUFFER_COUNT(Branch, &unfolder->branches) - 1);
}

static bool unfold_next_call(Unfolder *unfolder, uint32_t parent) {
  Branch *branch = branch_of(unfolder, parent);
  const SharedCall *call = branch->next;
  branch->next = call->is_last ? NULL : call + 1;
  double share = branch->share * call->share;

  // Rounding the running sum keeps the errors from adding up.
  const GraphFunction *function = call_graph_function(&unfolder->graph, call->callee);
  Coverage *coverage = coverage_of(unfolder, call->callee);
  coverage->share = fmin(coverage->share + share, 1);
  Amount self = roundl(function->self * coverage->share) - coverage->charged;
  coverage->charged += self;
  uint32_t stack = add_stack(unfolder, (Pair){parent, function->frame}, self);
  if (!coverage->first_stack) coverage->first_stack = stack;
  return stack && add_branch(unfolder, call->callee, share, branch->depth + 1) &&
         enqueue(unfolder, parent);
}

static bool unfold(Unfolder *unfolder) {
  bool ok = add_branch(unfolder, 0, 1, 0);
  for (size_t count = 0; ok && unfolder->queue.size && count < MAX_ESTIMATED_STACKS; count++) {
    ok = unfold_next_call(unfolder, queue_pop(&unfolder->queue));
  }
  return ok;
}

static Amount weight_left(const Unfolder *unfolder, size_t stack) {
  const Branch *branch = branch_of(unfolder, stack);
  return branch->next ? (Amount)branch->share * branch->next->remaining : 0;
}

static Amount uncharged(const Unfolder *unfolder, size_t function) {
  return call_graph_function(&unfolder->graph, function)->self -
         coverage_of(unfolder, function)->charged;
}

static void charge_rest_to_callers(Unfolder *unfolder, Amount all_weight_left) {
  Amount rest = 0;
  for (size_t id = 1; id < call_graph_size(&unfolder->graph); id++) rest += uncharged(unfolder, id);
  Amount weight = 0;
  Amount charged = 0;
  for (uint32_t stack = 0; stack < BUFFER_COUNT(Branch, &unfolder->branches); stack++) {
    weight += weight_left(unfolder, stack);
    Amount self = roundl(rest * (weight / all_weight_left)) - charged;
    if (self != 0) add_stack(unfolder, (Pair){stack, 0}, self);
    charged += self;
  }
}

// If every path has a stack, the rest is only the error of floating-point arithmetic.
static void charge_rest_to_functions(Unfolder *unfolder, bool has_all_paths) {
  uint32_t placeholder = 0;
  for (size_t id = 1; id < call_graph_size(&unfolder->graph); id++) {
    Amount rest = uncharged(unfolder, id);
    if (rest == 0) continue;
    if (has_all_paths) {
      amounts_add(&unfolder->estimate->self, coverage_of(unfolder, id)->first_stack, rest);
      continue;
    }
    if (!placeholder) placeholder = add_stack(unfolder, (Pair){0, 0}, 0);
    add_stack(unfolder, (Pair){placeholder, call_graph_function(&unfolder->graph, id)->frame},
              rest);
  }
}

static bool charge_rest(Unfolder *unfolder, bool is_inverted) {
  Amount weight = 0;
  for (size_t stack = 0; stack < BUFFER_COUNT(Branch, &unfolder->branches); stack++) {
    weight += weight_left(unfolder, stack);
  }
  if (weight == 0 || is_inverted) {
    charge_rest_to_functions(unfolder, weight == 0);
  } else {
    charge_rest_to_callers(unfolder, weight);
  }
  return amounts_check(&unfolder->estimate->self, unfolder->error) &&
         !error_occurred(unfolder->error);
}

bool estimate_stacks(Estimate *estimate, const Scope *scope, Error *error) {
  *estimate = (Estimate){0};
  Unfolder unfolder = {estimate, .error = error};
  CallGraph *graph = &unfolder.graph;
  bool ok = call_graph_load(graph, scope, error) &&
            shares_build(&unfolder.shares, graph, scope->progress, error) &&
            (buffer_zero_extend(&unfolder.coverages, call_graph_size(graph) * sizeof(Coverage)) ||
             FAIL_MEMORY(error)) &&
            unfold(&unfolder) && charge_rest(&unfolder, scope->selection->invert);
  for (size_t id = 1; id < call_graph_size(graph); id++) {
    estimate->whole += call_graph_function(graph, id)->self;
  }
  call_graph_free(graph);
  shares_free(&unfolder.shares);
  BUFFERS_FREE(&unfolder.branches, &unfolder.coverages, &unfolder.queue);
  return ok;
}

void estimate_free(Estimate *estimate) {
  buffer_free(&estimate->stacks);
  amounts_free(&estimate->self);
}

#include "store/tracefile/missing_symbols.h"

#include <math.h>
#include <stdlib.h>

#include "base/id_array.h"
#include "store/tracefile/column_codec.h"

// A stack that ends in a frame without a symbol. These nodes form a tree of their own, whose root
// is node 0. A node comes after its parent.
typedef struct {
  uint32_t stack;
  uint32_t mapping;
  uint32_t parent;
  uint32_t first_child;
  uint32_t next_sibling;
  double total;
} Node;

typedef struct {
  const Trace *trace;
  BareModule *modules;    // by mapping id
  Buffer frame_mappings;  // an id array, by frame: its mapping, if it lacks a symbol
  Buffer stack_nodes;     // an id array, by stack: its own node, or else its nearest caller's
  Buffer nodes;
  Error *error;
} Survey;

static Node *node_at(const Survey *survey, size_t id) {
  return BUFFER_ITEMS(Node, &survey->nodes) + id;
}

static bool find_bare_frames(Survey *survey, MappingTable *mappings) {
  Error *error = survey->error;
  if (!buffer_reserve(&survey->frame_mappings, PAGE_ROWS * sizeof(uint32_t)))
    return FAIL_MEMORY(error);
  PackedPage page = packed_page(survey->trace->packed, TABLE_frames);
  while (packed_page_next(&page) && mapping_table_read_page(mappings, &page, error)) {
    const PackedColumn *names = packed_column(&page, COLUMN_OF(frames, name), error);
    for (size_t row = 0; names && row < page.count; row++) {
      Frame frame = {.name = packed_text(names, row)};
      mapping_table_locate(mappings, row, &frame);
      if (!frame_lacks_symbol(&frame)) continue;
      int64_t mapping = mappings->mapping_ids[row];
      id_array_set(&survey->frame_mappings, page.first_row + row + 1, (uint32_t)mapping);
      survey->modules[mapping].addresses++;
    }
  }
  packed_page_free(&page);
  return buffer_check(&survey->frame_mappings, error) && !error_occurred(error);
}

static bool add_stack(Survey *survey, size_t stack, size_t parent, size_t frame) {
  uint32_t id = id_array_get(&survey->stack_nodes, parent);
  uint32_t mapping = id_array_get(&survey->frame_mappings, frame);
  if (mapping) {
    Node node = {(uint32_t)stack, mapping, id, .next_sibling = node_at(survey, id)->first_child};
    if (!BUFFER_PUSH(&survey->nodes, node)) return FAIL_MEMORY(survey->error);
    id = (uint32_t)BUFFER_COUNT(Node, &survey->nodes) - 1;
    node_at(survey, node.parent)->first_child = id;
  }
  id_array_set(&survey->stack_nodes, stack, id);
  return true;
}

static bool build_tree(Survey *survey) {
  Error *error = survey->error;
  PackedPage page = packed_page(survey->trace->packed, TABLE_stacks);
  bool ok = (buffer_zero_extend(&survey->nodes, sizeof(Node)) &&
             buffer_reserve(&survey->stack_nodes, PAGE_ROWS * sizeof(uint32_t))) ||
            FAIL_MEMORY(error);
  while (ok && packed_page_next(&page)) {
    const int64_t *parents = packed_integers(&page, COLUMN_OF(stacks, parent_id), error);
    const int64_t *frames = packed_integers(&page, COLUMN_OF(stacks, frame_id), error);
    ok = parents && frames;
    for (size_t row = 0; ok && row < page.count; row++) {
      ok = add_stack(survey, page.first_row + row + 1, (size_t)parents[row], (size_t)frames[row]);
    }
  }
  packed_page_free(&page);
  return ok && buffer_check(&survey->stack_nodes, error);
}

// Returns 0 if there is none.
static int64_t choose_metric(const Survey *survey, Buffer *name) {
  sqlite3_stmt *row =
      db_prepare(survey->trace->db,
                 "SELECT id, name FROM metrics m WHERE EXISTS (SELECT 1 FROM"
                 " stack_totals WHERE metric_id = m.id) ORDER BY is_default DESC, id",
                 NO_VALUES, survey->error);
  int64_t id = db_step(row, survey->error) ? sqlite3_column_int64(row, 0) : 0;
  if (id) buffer_add(name, db_column_text(row, 1));
  sqlite3_finalize(row);
  return buffer_check(name, survey->error) ? id : 0;
}

// A profile of differences has negative values, which must not cancel others.
static double magnitude(Value value) {
  return fabs(value.type == VALUE_REAL      ? value.real
              : value.type == VALUE_INTEGER ? (double)value.integer
                                            : 0);
}

static bool add_values(Survey *survey, int64_t metric) {
  Error *error = survey->error;
  PackedPage page = packed_page(survey->trace->packed, TABLE_stack_totals);
  while (!error_occurred(error) && packed_page_next(&page)) {
    const int64_t *stacks = packed_integers(&page, COLUMN_OF(stack_totals, stack_id), error);
    const int64_t *metrics = packed_integers(&page, COLUMN_OF(stack_totals, metric_id), error);
    const PackedColumn *values = packed_column(&page, COLUMN_OF(stack_totals, value), error);
    for (size_t row = 0; stacks && metrics && values && row < page.count; row++) {
      if (metrics[row] != metric) continue;
      Node *node = node_at(survey, id_array_get(&survey->stack_nodes, (size_t)stacks[row]));
      double value = magnitude(packed_value(values, row));
      node->total += value;
      if (node->stack == stacks[row]) survey->modules[node->mapping].self_share += value;
    }
  }
  packed_page_free(&page);
  for (size_t id = BUFFER_COUNT(Node, &survey->nodes); id-- > 1;) {
    node_at(survey, node_at(survey, id)->parent)->total += node_at(survey, id)->total;
  }
  return !error_occurred(error);
}

// Walks the tree depth first. Only a module's outermost frame in a stack counts.
static bool add_totals(Survey *survey) {
  Buffer open = {0};  // an id array, by mapping: how many of its nodes the walk is inside
  if (!buffer_reserve(&open, PAGE_ROWS * sizeof(uint32_t))) return FAIL_MEMORY(survey->error);
  for (uint32_t id = node_at(survey, 0)->first_child; id;) {
    const Node *node = node_at(survey, id);
    uint32_t count = id_array_get(&open, node->mapping);
    if (!count) survey->modules[node->mapping].total_share += node->total;
    id_array_set(&open, node->mapping, count + 1);
    for (id = node->first_child; !id && node->mapping; node = node_at(survey, node->parent)) {
      id_array_set(&open, node->mapping, id_array_get(&open, node->mapping) - 1);
      id = node->next_sibling;
    }
  }
  bool ok = buffer_check(&open, survey->error);
  buffer_free(&open);
  return ok;
}

static int compare_modules(const void *a, const void *b) {
  const BareModule *first = a;
  const BareModule *second = b;
  if (first->self_share != second->self_share)
    return first->self_share < second->self_share ? 1 : -1;
  if (first->total_share != second->total_share)
    return first->total_share < second->total_share ? 1 : -1;
  return first->mapping_id < second->mapping_id ? -1 : 1;
}

// Leaves out the mappings that lack nothing, and turns sums into shares of `whole`.
static void finish_list(Buffer *list, double whole) {
  BareModule *modules = BUFFER_ITEMS(BareModule, list);
  bool has_shares = whole > 0 && isfinite(whole);
  size_t kept = 0;
  for (size_t id = 1; id < BUFFER_COUNT(BareModule, list); id++) {
    BareModule module = modules[id];
    if (!module.addresses) continue;
    modules[kept++] =
        (BareModule){(int64_t)id, module.addresses, has_shares ? module.self_share / whole : 0,
                     has_shares ? module.total_share / whole : 0};
  }
  list->size = kept * sizeof *modules;
  qsort(modules, kept, sizeof *modules, compare_modules);
}

bool missing_symbols_find(MissingSymbols *missing, const Trace *trace, Error *error) {
  *missing = (MissingSymbols){0};
  if (!mapping_table_load(&missing->mappings, trace->packed, error)) return false;
  size_t count = mapping_table_count(&missing->mappings);
  if (!count) return true;
  if (!buffer_zero_extend(&missing->modules, (count + 1) * sizeof(BareModule)))
    return FAIL_MEMORY(error);
  Survey survey = {trace, BUFFER_ITEMS(BareModule, &missing->modules), .error = error};
  bool ok = find_bare_frames(&survey, &missing->mappings);
  bool lacks_any = ok && survey.frame_mappings.size;
  if (lacks_any) {
    ok = build_tree(&survey) && add_values(&survey, choose_metric(&survey, &missing->metric)) &&
         add_totals(&survey);
  }
  finish_list(&missing->modules, ok && lacks_any ? node_at(&survey, 0)->total : 0);
  BUFFERS_FREE(&survey.frame_mappings, &survey.stack_nodes, &survey.nodes);
  return ok;
}

void missing_symbols_free(MissingSymbols *missing) {
  mapping_table_free(&missing->mappings);
  BUFFERS_FREE(&missing->modules, &missing->metric);
}

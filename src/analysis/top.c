#include "analysis/top.h"

#include <stdlib.h>

typedef struct {
  uint32_t open;    // how many of this row's nodes the tree walk is inside
  bool is_pivot;    // the function whose callers or callees are wanted
  bool lacks_self;  // unknown, because a source has only a call graph
  bool lacks_total;
  bool comes_first;
} Row;

static Row *row_of(const Top *top, ItemId item) { return BUFFER_ITEMS(Row, &top->rows) + item; }

// The name of the function whose callers or callees are wanted, or NULL for the plain table.
static const Buffer *pivot_name(const Selection *selection) {
  if (selection->callers_of.data) return &selection->callers_of;
  return selection->callees_of.data ? &selection->callees_of : NULL;
}

// Makes rows for the items added since the last call.
static bool add_rows(Top *top, Error *error) {
  const Selection *selection = top_selection(top);
  const Buffer *name = pivot_name(selection);
  size_t first = max_size(BUFFER_COUNT(Row, &top->rows), 1);
  size_t count = items_count(&top->tree.items);
  if (!buffer_zero_extend(&top->rows, (count + 1) * sizeof(Row))) return FAIL_MEMORY(error);
  for (ItemId item = (ItemId)first; name && item <= count; item++) {
    Frame frame = item_frame(&top->tree.items, item);
    Frame function = item_function(&top->tree.items, item);
    row_of(top, item)->is_pivot =
        (selection->pivot ? identity_matches_frame(selection->pivot, &function)
                          : text_equal(frame.name, buffer_text(name))) &&
        (!selection->in_file.data || text_equal(frame.file, buffer_text(&selection->in_file)));
  }
  return true;
}

// Returns the row that a call counts towards, or 0 for none.
static ItemId row_for_call(const Top *top, ItemId caller, ItemId callee) {
  const Selection *selection = top_selection(top);
  if (selection->callers_of.data) return row_of(top, callee)->is_pivot ? caller : 0;
  return !selection->callees_of.data || row_of(top, caller)->is_pivot ? callee : 0;
}

// A stack counts once in a row's total, however often it passes through that row.
static void add_tree(Top *top) {
  const CallTree *tree = &top->tree;
  bool has_pivot = pivot_name(top_selection(top)) != NULL;
  for (TreeStep step = {0}; call_tree_step(tree, &step);) {
    Node node = call_tree_node(tree, step.node);
    ItemId item = node.item;
    if (has_pivot) item = row_for_call(top, call_tree_node(tree, node.parent).item, item);
    Row *row = row_of(top, item);
    if (step.is_leaving) {
      row->open--;
      continue;
    }
    for (int side = 0; side < top->profile.side_count; side++) {
      const Tallies *nodes = &top->profile.sides[side].tallies;
      Tallies *sums = &top->sums[side];
      amounts_add_from(&sums->self, item, &nodes->self, step.node);
      amounts_add_from(&sums->count, item, &nodes->count, step.node);
      if (!row->open) amounts_add_from(&sums->total, item, &nodes->total, step.node);
    }
    row->open++;
  }
}

// Reads FUNCTION_COLUMNS, starting at column `first`.
static ItemId item_in_row(Top *top, const Scope *scope, sqlite3_stmt *row, int first,
                          Error *error) {
  Frame frame = frame_in_row(row, first);
  if (scope->matching) {
    int64_t function = sqlite3_column_int64(row, first + FRAME_COLUMN_COUNT);
    frame = matching_frame(scope->matching, scope->side, function, frame);
  }
  ItemId item = items_add(&top->tree.items, &frame, frame.name, 0, error);
  return item && add_rows(top, error) ? item : 0;
}

#define CALLEE_COLUMNS FUNCTION_COLUMNS("f")
#define CALLER_COLUMNS FUNCTION_COLUMNS("caller")

static const char FUNCTION_TOTALS[] =
    "SELECT source_id, self, total, " CALLEE_COLUMNS
    " FROM function_totals JOIN functions f ON f.id = function_id WHERE metric_id = ?";

// A source that has no costs by line in the metric counts by function instead.
static const char LINE_TOTALS[] =
    "SELECT source_id, self, self + in_calls, " FRAME_COLUMNS ", fn.id FROM line_totals"
    " JOIN frames f ON f.id = frame_id JOIN functions fn ON fn.id = f.function_id"
    " WHERE metric_id = ?1 AND source_id IN (SELECT id FROM sources WHERE NOT has_stacks) UNION ALL"
    " SELECT source_id, self, total, " CALLEE_COLUMNS
    " FROM function_totals JOIN functions f ON f.id = function_id WHERE metric_id = ?1"
    " AND source_id NOT IN (SELECT source_id FROM line_totals WHERE metric_id = ?1)";

// An edge counts a sample once for each level of a recursion, but a function's total counts it only
// once. So the totals of both its ends limit an edge.
static const char CALL_EDGES[] =
    "WITH totals AS (SELECT source_id, function_id, sum(total) AS total FROM function_totals"
    "  WHERE metric_id = ?1 GROUP BY 1, 2)"
    " SELECT e.source_id, 0, min(value, coalesce(a.total, value), coalesce(b.total, value)),"
    " " CALLEE_COLUMNS ", " CALLER_COLUMNS " FROM call_edges e JOIN functions f ON f.id = callee_id"
    " JOIN functions caller ON caller.id = caller_id"
    " LEFT JOIN totals a ON a.source_id = e.source_id AND a.function_id = caller_id"
    " LEFT JOIN totals b ON b.source_id = e.source_id AND b.function_id = callee_id"
    " WHERE metric_id = ?1";

// The functions of one row may be in the same samples, so their sum may exceed the whole.
static Amount add_totals(Amount a, Amount b, Amount whole) {
  return fmaxl(fminl(a + b, whole), fmaxl(a, b));
}

// Sources without stacks have totals for each function, and for each pair of caller and callee.
static bool add_call_graphs(Top *top, int side, Error *error) {
  enum { SOURCE, SELF, TOTAL, FUNCTION, CALLER = FUNCTION + FRAME_COLUMN_COUNT + 1 };
  const Side *values = &top->profile.sides[side];
  const Scope *scope = &values->scope;
  const Selection *selection = top_selection(top);
  if (!scope->has_call_graphs) return true;
  if (selection_filters_frames(selection)) return scope_check_stacks(scope, error);
  bool of_edges = pivot_name(selection) != NULL;
  Amount whole = profile_tally(&top->profile, side, 0).total;
  const char *sql = of_edges                         ? CALL_EDGES
                    : selection->by == GROUP_BY_LINE ? LINE_TOTALS
                                                     : FUNCTION_TOTALS;
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, sql, VALUES(integer_value(scope->metric.id)), error);
  while (db_step(rows, error)) {
    if (!scope_includes(&scope->sources, sqlite3_column_int64(rows, SOURCE))) continue;
    ItemId function = item_in_row(top, scope, rows, FUNCTION, error);
    ItemId caller = of_edges ? item_in_row(top, scope, rows, CALLER, error) : 0;
    if (error_occurred(error)) break;
    ItemId item = row_for_call(top, caller, function);
    Tallies *sums = &top->sums[side];
    Amount total = values->scale * amount_of(db_column(rows, TOTAL));
    amounts_add(&sums->self, item, values->scale * amount_of(db_column(rows, SELF)));
    amounts_set(&sums->total, item, add_totals(amounts_get(&sums->total, item), total, whole));
    Row *row = row_of(top, item);
    row->lacks_self |= of_edges;
    row->lacks_total |= sqlite3_column_type(rows, TOTAL) == SQLITE_NULL ||
                        selection->by == GROUP_BY_FILE || selection->by == GROUP_BY_MODULE;
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static inline Amount change_in(const Amounts *values, const Amounts *base_values, ItemId item) {
  return amounts_get(values, item) - amounts_get(base_values, item);
}

static inline Tally change(const Top *top, ItemId item) {
  const Tallies *sums = top->sums;
  return (Tally){change_in(&sums[NEW].self, &sums[BASE].self, item),
                 change_in(&sums[NEW].total, &sums[BASE].total, item),
                 wrapping_subtract(amounts_integer(&sums[NEW].count, item),
                                   amounts_integer(&sums[BASE].count, item))};
}

static inline int larger_change_first(const Amounts *values, const Amounts *base_values, ItemId a,
                                      ItemId b) {
  Amount of_a = fabsl(change_in(values, base_values, a));
  Amount of_b = fabsl(change_in(values, base_values, b));
  return (of_a < of_b) - (of_a > of_b);
}

static int compare_rows(const void *left, const void *right, void *context) {
  const Top *top = context;
  ItemId a = *(const ItemId *)left;
  ItemId b = *(const ItemId *)right;
  if (row_of(top, a)->comes_first != row_of(top, b)->comes_first) {
    return row_of(top, a)->comes_first ? -1 : 1;
  }
  const Tallies *sums = &top->sums[NEW];
  const Tallies *base = &top->sums[BASE];
  TopSort sort = top_selection(top)->sort;
  if (sort == SORT_SELF && pivot_name(top_selection(top))) sort = SORT_TOTAL;
  int order = sort == SORT_COUNT ? larger_change_first(&sums->count, &base->count, a, b) : 0;
  if (!order && sort == SORT_TOTAL) order = larger_change_first(&sums->total, &base->total, a, b);
  if (!order && sort != SORT_NAME) order = larger_change_first(&sums->self, &base->self, a, b);
  if (!order && sort != SORT_NAME) order = larger_change_first(&sums->total, &base->total, a, b);
  const Items *items = &top->tree.items;
  if (!order) order = text_compare(item_name(items, a), item_name(items, b));
  return order ? order : (a > b) - (a < b);
}

static bool has_values(const Tallies *sums, ItemId item) {
  return amounts_get(&sums->self, item) != 0 || amounts_get(&sums->total, item) != 0 ||
         amounts_integer(&sums->count, item);
}

bool top_lists(const Top *top, ItemId item, Error *error) {
  if (item == top->tree.items.other_categories && !top_selection(top)->callees_of.data)
    return false;
  if (!has_values(&top->sums[NEW], item) && !has_values(&top->sums[BASE], item)) return false;
  return !selection_has(top_selection(top), MATCH_SEARCH) ||
         item_matches_search(&top->tree.items, item, top_selection(top), error);
}

bool top_knows_total(const Top *top, ItemId item) { return !row_of(top, item)->lacks_total; }

void top_put_first(Top *top, ItemId item) { row_of(top, item)->comes_first = true; }

static void keep_first_rows(Top *top, size_t limit) {
  size_t count = top_row_count(top);
  if (count) qsort_r(top->order.data, count, sizeof(ItemId), compare_rows, top);
  top->order.size = min_size(count, limit) * sizeof(ItemId);
}

// Sorts whenever it has twice the rows that it needs. A later row is then skipped with one
// comparison, unless it beats the last one that was kept.
static bool choose_rows(Top *top, Error *error) {
  size_t limit = top_selection(top)->limit ? (size_t)top_selection(top)->limit : SIZE_MAX;
  ItemId last_kept = 0;
  for (ItemId item = 1; item <= items_count(&top->tree.items); item++) {
    if (!top_lists(top, item, error)) continue;
    top->unlimited++;
    if (last_kept && compare_rows(&item, &last_kept, top) > 0) continue;
    if (!BUFFER_PUSH(&top->order, item)) return FAIL_MEMORY(error);
    if (top_row_count(top) / 2 < limit) continue;
    keep_first_rows(top, limit);
    last_kept = top_item(top, limit - 1);
  }
  keep_first_rows(top, limit);
  return !error_occurred(error);
}

static bool check_pivot(const Top *top, Error *error) {
  const Buffer *name = pivot_name(top_selection(top));
  if (!name) return true;
  for (ItemId item = 1; item <= items_count(&top->tree.items); item++) {
    if (row_of(top, item)->is_pivot) return true;
  }
  return unmatched_check(&top->profile.unmatched, error) &&
         FAIL(error, ERROR_NOT_FOUND, "there is no function '%.200s'; give its exact name",
              name->data);
}

// Reserves room for the longest "file:line", so that top_row cannot fail.
static bool reserve_cell(Top *top, Error *error) {
  size_t longest = 0;
  for (size_t i = 0; i < top_row_count(top); i++) {
    Frame frame = item_frame(&top->tree.items, top_item(top, i));
    longest = max_size(longest, frame.file.size);
  }
  return buffer_reserve(&top->cell, longest + sizeof ":-9223372036854775808") || FAIL_MEMORY(error);
}

bool top_choose_rows(Top *top, Error *error) {
  top->order.size = top->unlimited = 0;
  return choose_rows(top, error) && reserve_cell(top, error);
}

static bool build(Top *top, const AnalysisRequest *analysis, Error *error) {
  const Selection *selection = analysis->selection;
  *top = (Top){.tree = profile_tree(analysis, selection->by)};
  if (!profile_build(&top->profile, analysis, NO_TEXT, &top->tree, error) ||
      !call_tree_link(&top->tree, error) || !add_rows(top, error)) {
    return false;
  }
  add_tree(top);
  return add_call_graphs(top, NEW, error) && add_call_graphs(top, BASE, error) &&
         tallies_check(&top->sums[NEW], error) && tallies_check(&top->sums[BASE], error) &&
         top_choose_rows(top, error) && check_pivot(top, error);
}

bool top_build(Top *top, const AnalysisRequest *analysis, Error *error) {
  if (budget_current()) return build(top, analysis, error);  // within a query
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(analysis->progress);
  bool ok = build(top, analysis, error);
  return budget_end(&budget, error) && ok;
}

void top_describe_limit(const Top *top, Buffer *out) {
  if (top->unlimited > top_row_count(top)) {
    buffer_printf(out, "; %zu of %zu rows shown", top_row_count(top), top->unlimited);
  }
}

// Leaves out the columns that were not asked for.
static size_t pick_columns(const Top *top, const Value *all, Value *cells) {
  const Selection *selection = top_selection(top);
  const struct {
    size_t size;
    bool is_shown;
  } groups[] = {{5, true},
                {4, top->profile.side_count > BASE},
                {2, selection->wide},
                {DEFINITION_COLUMNS, selection->definitions}};
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(groups); all += groups[i++].size) {
    if (!groups[i].is_shown) continue;
    memcpy(cells + count, all, groups[i].size * sizeof *all);
    count += groups[i].size;
  }
  return count;
}

size_t top_header(const Top *top, Value cells[static MAX_TOP_COLUMNS]) {
  static const char *const NAMES[MAX_TOP_COLUMNS] = {
      "name",       "file",      "self",   "total", "count",      "base_self",  "new_self",
      "base_total", "new_total", "module", "line",  "start_file", "start_line", "start_column"};
  Value all[MAX_TOP_COLUMNS];
  for (size_t i = 0; i < MAX_TOP_COLUMNS; i++) all[i] = string_value(NAMES[i]);
  return pick_columns(top, all, cells);
}

static Value file_cell(Top *top, const Frame *frame) {
  if (!frame->line || top_selection(top)->wide) return text_value(frame->file);
  top->cell.size = 0;
  buffer_add(&top->cell, frame->file);
  buffer_printf(&top->cell, ":%lld", (long long)frame->line);
  return text_value(buffer_text(&top->cell));
}

size_t top_row(Top *top, size_t index, Value cells[static MAX_TOP_COLUMNS]) {
  const Profile *profile = &top->profile;
  ItemId item = top_item(top, index);
  const Row *row = row_of(top, item);
  Frame frame = item_frame(&top->tree.items, item);
  Frame function = item_function(&top->tree.items, item);
  const Tally tallies[] = {change(top, item), tallies_get(&top->sums[BASE], item),
                           tallies_get(&top->sums[NEW], item)};
  Value self_values[COUNT_OF(tallies)];
  Value total_values[COUNT_OF(tallies)];
  for (size_t i = 0; i < COUNT_OF(tallies); i++) {
    self_values[i] = row->lacks_self ? NULL_VALUE : profile_value(profile, tallies[i].self);
    total_values[i] = row->lacks_total ? NULL_VALUE : profile_value(profile, tallies[i].total);
  }
  bool has_counts = scope_metric_is(&profile->sides[NEW].scope, "duration");
  const Value all[MAX_TOP_COLUMNS] = {
      text_value(frame.name),
      file_cell(top, &frame),
      self_values[0],
      total_values[0],
      has_counts ? integer_value(tallies[0].count) : NULL_VALUE,
      self_values[1],
      self_values[2],
      total_values[1],
      total_values[2],
      text_value(frame.module),
      id_value(top_selection(top)->by == GROUP_BY_LINE ? frame.line : frame.start_line),
      text_value(function.file),
      id_value(function.start_line),
      id_value(function.start_column)};
  return pick_columns(top, all, cells);
}

void top_free(Top *top) {
  profile_free(&top->profile);
  call_tree_free(&top->tree);
  tallies_free(&top->sums[NEW]);
  tallies_free(&top->sums[BASE]);
  BUFFERS_FREE(&top->rows, &top->order, &top->cell);
}

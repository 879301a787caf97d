#include "sql/tables/event_plan.h"

#include "sql/tables/event_copy.h"

typedef struct {
  const EventTable *table;
  sqlite3_index_info *info;
  ScanPlan *plan;
  bool reads_args;             // or another field that an EventCopy lacks
  bool equal[PUSHDOWN_COUNT];  // the fields that a seek compares with one value
  int seek_ranges;
  bool seek_varies;  // a seek depends on another table's row, so the scan restarts many times
} Planner;

// Column -1 is the rowid.
static const EventField *field_of(const EventTable *table, int column) {
  return column < 0 ? table->schema->fields : table->columns[column];
}

// arg_set_id also finds an id, but may be NULL.
static bool is_row_id(const EventTable *table, const EventField *field) {
  return field->read == table->schema->fields->read;
}

static bool has_collation(const Planner *planner, int constraint, const char *name) {
  return !sqlite3_stricmp(sqlite3_vtab_collation(planner->info, constraint), name);
}

// SQLite does not report the collation of <> and IS NOT reliably, nor any affinity. So most
// operators are taken only with a literal, which has neither.
static bool can_test_frames(const Planner *planner, int constraint, const Condition *condition,
                            sqlite3_value *literal) {
  int op = condition->op;
  bool is_binary = has_collation(planner, constraint, "BINARY");
  if (condition->is_list) return is_binary;
  if (!frame_test_supports(op) || !(is_binary || condition->test.ignores_case)) return false;
  if (condition->is_literal) return frame_test_accepts(op, literal);
  return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS ||
         op == SQLITE_INDEX_CONSTRAINT_LIKE || op == SQLITE_INDEX_CONSTRAINT_GLOB;
}

// Returns false if the scan has no use for the constraint.
static bool read_constraint(const Planner *planner, int constraint, Condition *condition) {
  sqlite3_index_info *info = planner->info;
  int op = info->aConstraint[constraint].op;
  if (op >= SQLITE_INDEX_CONSTRAINT_LIMIT) return false;  // it has no column
  const EventField *field = field_of(planner->table, info->aConstraint[constraint].iColumn);
  bool may_be_text = field_is_of_frame(field) || field->pushdown == PUSHDOWN_NONE;
  const SqlSession *session = planner->table->base.session;
  if (!table_may_filter_by(session, info, constraint, may_be_text)) return false;
  sqlite3_value *literal = NULL;
  sqlite3_vtab_rhs_value(info, constraint, &literal);
  *condition = (Condition){.field = field,
                           .op = op,
                           .is_literal = literal || op == SQLITE_INDEX_CONSTRAINT_ISNULL ||
                                         op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL,
                           .test = {.op = op,
                                    .is_of_category = field->pushdown == PUSHDOWN_CATEGORY,
                                    .ignores_case = has_collation(planner, constraint, "NOCASE")}};
  // For an IN list, SQLite starts a scan for each value, which suits only a seek.
  condition->is_list = !condition_is_seek(condition) && sqlite3_vtab_in(info, constraint, -1);
  condition->is_key =
      !condition->is_literal && !condition->is_list && transient_index_serves(info, constraint);
  if (condition->is_key || condition_is_seek(condition)) return true;
  if (field_is_of_frame(field)) return can_test_frames(planner, constraint, condition, literal);
  return field_is_stored_integer(field) && sql_is_comparison(op);
}

static void add_key(ScanPlan *plan, Condition *condition) {
  TransientIndex *index = &plan->index;
  condition->is_key = index->key_count < MAX_INDEX_KEYS;
  if (!condition->is_key) return;
  if (condition->op == SQLITE_INDEX_CONSTRAINT_IS) index->keys_with_is |= 1U << index->key_count;
  index->key_count++;
  plan->may_index |= condition->field->pushdown != PUSHDOWN_OWNER || !condition_is_seek(condition);
}

static void take_condition(Planner *planner, int constraint, Condition *condition) {
  ScanPlan *plan = planner->plan;
  Pushdown pushdown = condition->field->pushdown;
  if (condition->is_key) add_key(plan, condition);
  if (condition_is_seek(condition)) {
    bool is_equality = condition->op == SQLITE_INDEX_CONSTRAINT_EQ;
    planner->equal[pushdown] |= is_equality;
    planner->seek_ranges += !is_equality;
    planner->seek_varies |= !condition->is_literal;
    plan->has_varying_range |= !is_equality && !condition->is_literal;
  } else if (condition->is_literal) {
    plan->may_index = true;  // even without keys, an index holds only the rows that pass
  }
  if (!BUFFER_PUSH(&plan->conditions, *condition)) return;
  struct sqlite3_index_constraint_usage *usage = &planner->info->aConstraintUsage[constraint];
  usage->argvIndex = (int)plan_condition_count(plan);
  usage->omit = condition->is_literal && field_is_of_frame(condition->field);
  if (condition->is_list) sqlite3_vtab_in(planner->info, constraint, true);
}

static void take_id(Planner *planner) {
  Condition condition;
  for (int i = 0; i < planner->info->nConstraint && !planner->plan->finds_id; i++) {
    if (read_constraint(planner, i, &condition) && condition.field->pushdown == PUSHDOWN_ID &&
        condition.op == SQLITE_INDEX_CONSTRAINT_EQ) {
      take_condition(planner, i, &condition);
      planner->plan->finds_id = true;
      planner->info->aConstraintUsage[i].omit = is_row_id(planner->table, condition.field);
    }
  }
}

// For a single row, only a test of its frame saves work.
static void take_conditions(Planner *planner) {
  ScanPlan *plan = planner->plan;
  take_id(planner);
  Condition condition;
  for (int i = 0; i < planner->info->nConstraint; i++) {
    if (plan_condition_count(plan) < MAX_CONDITIONS && read_constraint(planner, i, &condition) &&
        (!plan->finds_id || (condition.is_literal && field_is_of_frame(condition.field)))) {
      take_condition(planner, i, &condition);
    }
  }
  // A list may come from another table's row too.
  for (size_t i = 0; i < plan_condition_count(plan) && !plan->index.key_count; i++) {
    if (plan_condition(plan, i)->is_list) add_key(plan, plan_condition(plan, i));
  }
  if (planner->equal[PUSHDOWN_FLOW_END]) plan->may_index = false;
}

static void find_columns(Planner *planner) {
  for (int i = 0; i < planner->table->column_count; i++) {
    if (!(planner->info->colUsed >> i & 1)) continue;
    uint32_t columns = field_columns(planner->table->columns[i]);
    planner->reads_args |= columns == NOT_IN_COLUMNS;
    if (columns != NOT_IN_COLUMNS) planner->plan->columns |= columns;
  }
  planner->plan->index.record_words = event_record_words(planner->plan->columns);
}

// Guesses how many distinct values a field has.
static double distinct_values(const Trace *trace, const EventField *field, double rows) {
  enum { FEW_VALUES = 8, ROWS_WITH_RARE_VALUE = 10 };
  switch (field->pushdown) {
    case PUSHDOWN_NAME:
      return fmax((double)frame_count(&trace->stacks), FEW_VALUES);
    case PUSHDOWN_STACK:
      return fmax((double)stack_count(&trace->stacks), FEW_VALUES);
    case PUSHDOWN_CATEGORY:
    case PUSHDOWN_SMALL_INTEGER:
      return FEW_VALUES;
    default:
      return fmax(rows / ROWS_WITH_RARE_VALUE, FEW_VALUES);
  }
}

// Guesses the fraction of rows that pass a condition of the row filter. One that may come from
// another table gains too little to decide the join order.
static double selectivity(const Condition *condition) {
  int op = condition->op;
  if (!condition->is_literal && !condition->is_list) return 1;
  bool passes_few = op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_LIKE ||
                    op == SQLITE_INDEX_CONSTRAINT_GLOB || op == SQLITE_INDEX_CONSTRAINT_REGEXP;
  return passes_few ? 1.0 / 16 : 1.0 / 2;
}

static double rows_after_seeks(const Planner *planner, double rows, double owners) {
  enum { FEW_ROWS = 4, RANGE_DIVISOR = 8 };
  const bool *equal = planner->equal;
  if (equal[PUSHDOWN_ID]) return 1;
  if (equal[PUSHDOWN_OWNER]) rows /= owners;
  for (int i = 0; i < planner->seek_ranges; i++) rows /= RANGE_DIVISOR;
  bool finds_few = equal[PUSHDOWN_PARENT] || equal[PUSHDOWN_FLOW_END] || equal[PUSHDOWN_KEY];
  return finds_few ? fmin(rows, FEW_ROWS) : rows;
}

// The unit of cost is a row that a plain scan returns.
static void estimate(const Planner *planner) {
  enum { SEEK_COST = 10, INDEXED_ROW_COST = 3, UNORDERED_ARGS_COST = 30, SKIPS_IN_ONE_ROW = 4 };
  const Trace *trace = planner->table->base.session->trace;
  const BlockIndex *blocks = &trace->indexes[planner->plan->kind];
  const bool *equal = planner->equal;
  double all = (double)blocks->event_count;
  double owners = (double)max_size(block_index_owner_count(blocks), 1);
  double visited = rows_after_seeks(planner, all, owners);
  double indexed = visited;
  double passing = 1;
  for (size_t i = 0; i < plan_condition_count(planner->plan); i++) {
    const Condition *condition = plan_condition(planner->plan, i);
    if (condition_is_seek(condition)) continue;
    passing *= selectivity(condition);
    if (condition->is_key && !condition->is_list) {
      indexed = fmin(indexed, visited / distinct_values(trace, condition->field, all) + 1);
    }
  }
  bool seeks_once = equal[PUSHDOWN_ID] || equal[PUSHDOWN_OWNER] || equal[PUSHDOWN_PARENT] ||
                    equal[PUSHDOWN_FLOW_END];
  double cost = visited * (passing + (1 - passing) / SKIPS_IN_ONE_ROW) +
                (seeks_once ? 1 : owners) * SEEK_COST;
  if (indexed < visited) {
    double row_cost = planner->reads_args ? UNORDERED_ARGS_COST : INDEXED_ROW_COST;
    cost = fmin(cost / 2, indexed * passing * row_cost + SEEK_COST);
  }
  planner->info->estimatedRows = (sqlite3_int64)(indexed * passing) + 1;
  planner->info->estimatedCost = cost;
}

// Whether a plain scan satisfies ORDER BY. Rows come in order of id, which within one owner (a
// track or thread) is also the order of time.
static bool is_scan_order(const Planner *planner) {
  const sqlite3_index_info *info = planner->info;
  if (info->nOrderBy != 1 || info->aOrderBy[0].desc || planner->equal[PUSHDOWN_FLOW_END]) {
    return false;
  }
  const EventField *field = field_of(planner->table, info->aOrderBy[0].iColumn);
  return is_row_id(planner->table, field) ||
         (field->pushdown == PUSHDOWN_KEY && planner->equal[PUSHDOWN_OWNER]);
}

// Returns LIMIT plus OFFSET, or 0 if that is unknown. This is only a hint of how many rows will be
// read: SQLite 3.40 does not report every condition that may drop rows.
static int64_t row_limit(sqlite3_index_info *info) {
  int64_t rows = 0;
  for (int i = 0; i < info->nConstraint; i++) {
    int op = info->aConstraint[i].op;
    sqlite3_value *count;
    if (op != SQLITE_INDEX_CONSTRAINT_LIMIT && op != SQLITE_INDEX_CONSTRAINT_OFFSET) continue;
    if (sqlite3_vtab_rhs_value(info, i, &count) != SQLITE_OK) return 0;
    rows = saturating_add(rows, sqlite3_value_int64(count));
  }
  return max_int64(rows, 0);
}

// A scan that restarts many times or finds few rows leaves the sort to SQLite.
static bool is_worth_sorting(const Planner *planner) {
  enum { MAX_ROWS_WITH_ARGS = 200 };
  const ScanPlan *plan = planner->plan;
  for (size_t i = 0; i < plan_condition_count(plan); i++) {
    if (plan_condition(plan, i)->is_key && !plan_condition(plan, i)->is_list) return false;
  }
  const bool *equal = planner->equal;
  if (planner->seek_varies || equal[PUSHDOWN_ID] || equal[PUSHDOWN_PARENT] ||
      equal[PUSHDOWN_FLOW_END] || equal[PUSHDOWN_KEY]) {
    return false;
  }
  // Reading args out of stored order is slow, since each slice's come from a different chunk.
  int64_t limit = row_limit(planner->info);
  // An arg_set_id may be joined with `args`, unless there is a limit, which a join never passes on.
  if (!limit && plan->columns & 1U << SLICE_HAS_ARGS) return false;
  return !planner->reads_args ||
         (limit && limit <= MAX_ROWS_WITH_ARGS && planner->table->base.session->lacks_conditions);
}

static void plan_order(const Planner *planner) {
  enum { IS_ORDER_BY = 0, IS_GROUP_BY = 1, USUAL_FIRST_ROWS = 1000, MAX_FIRST_ROWS = 100000 };
  sqlite3_index_info *info = planner->info;
  int purpose = sqlite3_vtab_distinct(info);
  info->orderByConsumed = is_scan_order(planner);
  if (info->orderByConsumed || !info->nOrderBy || info->nOrderBy > MAX_ORDER_TERMS ||
      purpose > IS_GROUP_BY || !is_worth_sorting(planner)) {
    return;
  }
  EventOrder order = {.count = (size_t)info->nOrderBy};
  for (size_t i = 0; i < order.count; i++) {
    order.terms[i].field = field_of(planner->table, info->aOrderBy[i].iColumn);
    order.terms[i].descends = info->aOrderBy[i].desc;
    if (!field_has_rank(order.terms[i].field)) return;
  }
  planner->plan->order = order;
  planner->plan->may_index = false;
  info->orderByConsumed = true;
  // SQLite keeps a LIMIT to itself if there is a join, or a condition such as LIKE.
  int64_t limit = row_limit(info);
  if (purpose == IS_ORDER_BY && limit <= MAX_FIRST_ROWS) {
    planner->plan->first_rows = limit ? (size_t)limit : USUAL_FIRST_ROWS;
  }
}

// For EXPLAIN QUERY PLAN: the fields that the scan handles, such as "track_id,name".
static char *describe(const ScanPlan *plan) {
  char *text = sqlite3_mprintf("");
  for (size_t i = 0; text && i < plan_condition_count(plan); i++) {
    text = sqlite3_mprintf(i ? "%z,%s" : "%z%s", text, plan_condition(plan, i)->field->name);
  }
  return text;
}

int plan_event_scan(const EventTable *table, sqlite3_index_info *info, Buffer *plans) {
  info->idxNum = (int)BUFFER_COUNT(ScanPlan *, plans);
  ScanPlan *plan =
      buffer_reserve(plans, sizeof(ScanPlan *)) ? budget_realloc(NULL, sizeof *plan) : NULL;
  if (!plan) return SQLITE_NOMEM;
  *plan = (ScanPlan){.kind = table->schema->kind};
  buffer_append(plans, &plan, sizeof(ScanPlan *));
  Planner planner = {table, info, .plan = plan};
  find_columns(&planner);
  take_conditions(&planner);
  estimate(&planner);
  plan_order(&planner);
  info->idxStr = describe(plan);
  info->needToFreeIdxStr = true;
  return info->idxStr && !plan->conditions.failed ? SQLITE_OK : SQLITE_NOMEM;
}

void scan_plans_free(Buffer *plans) {
  for (size_t i = 0; i < BUFFER_COUNT(ScanPlan *, plans); i++) {
    ScanPlan *plan = BUFFER_ITEMS(ScanPlan *, plans)[i];
    for (size_t j = 0; j < plan_condition_count(plan); j++) condition_free(plan_condition(plan, j));
    buffer_free(&plan->conditions);
    event_order_free(&plan->order);
    transient_index_free(&plan->index);
    budget_free(plan);
  }
  buffer_free(plans);
}

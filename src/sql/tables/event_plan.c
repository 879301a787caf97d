#include "sql/tables/event_plan.h"

#include "base/numbers.h"

enum { MAX_CONSTRAINTS = 16, MAX_EXPECTED_ROWS = 8000, MAX_ROWS_WITH_ARGS = 200 };

// Column -1 is the rowid.
static Pushdown pushdown_of(const EventTable *table, int column) {
  return column < 0 ? PUSHDOWN_ID : table->columns[column]->pushdown;
}

static bool is_supported(Pushdown pushdown, int op) {
  bool is_lower_bound = op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
  bool is_upper_bound = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
  if (pushdown == PUSHDOWN_DUR) return is_lower_bound;
  return (pushdown && op == SQLITE_INDEX_CONSTRAINT_EQ) ||
         ((is_lower_bound || is_upper_bound) &&
          (pushdown == PUSHDOWN_ID || pushdown == PUSHDOWN_KEY));
}

typedef struct {
  bool equal[PUSHDOWN_COUNT];
  int ranges;
  bool varies;  // a value depends on another table's row, so the scan restarts many times
} Constraints;

static void estimate(const BlockIndex *index, const Constraints *used, sqlite3_index_info *info) {
  enum { FEW_ROWS = 4, SEEK_COST = 10 };
  double owners = (double)max_size(block_index_owner_count(index), 1);
  double rows = (double)index->event_count / (used->equal[PUSHDOWN_OWNER] ? owners : 1);
  for (int i = 0; i < used->ranges; i++) rows /= 8;
  double seeks = 1;
  if (used->equal[PUSHDOWN_ID]) {
    rows = 1;
  } else if (used->equal[PUSHDOWN_PARENT] || used->equal[PUSHDOWN_FLOW_END]) {
    rows = fmin(rows, FEW_ROWS);
  } else {
    if (used->equal[PUSHDOWN_KEY]) rows = fmin(rows, FEW_ROWS);
    if (!used->equal[PUSHDOWN_OWNER]) seeks = owners;
  }
  // A name constraint still visits every row, but rejects rows more cheaply than SQLite would.
  bool skips = used->equal[PUSHDOWN_NAME] && rows > FEW_ROWS;
  info->estimatedRows = (sqlite3_int64)(skips ? rows / 16 : rows) + 1;
  info->estimatedCost = (skips ? rows * 0.9 : rows) + seeks * SEEK_COST;
}

// Whether a plain scan satisfies ORDER BY. Rows come in order of id, which within one owner (a
// track or thread) is also the order of time.
static bool is_scan_order(const EventTable *table, const Constraints *used,
                          const sqlite3_index_info *info) {
  if (info->nOrderBy != 1 || info->aOrderBy[0].desc || used->equal[PUSHDOWN_FLOW_END]) return false;
  int column = info->aOrderBy[0].iColumn;
  const EventField *field = column < 0 ? table->schema->fields : table->columns[column];
  return field->read == table->schema->fields->read ||
         (field->pushdown == PUSHDOWN_KEY && used->equal[PUSHDOWN_OWNER]);
}

// An IN list of names is not pushed down, since it would take one scan for each name.
static bool is_one_exact_name(sqlite3_index_info *info, int constraint) {
  return !sqlite3_stricmp(sqlite3_vtab_collation(info, constraint), "BINARY") &&
         !sqlite3_vtab_in(info, constraint, -1);
}

static bool groups_by_name(const EventTable *table, const Constraints *used,
                           sqlite3_index_info *info) {
  enum { IS_GROUP_BY = 1 };
  return !info->aOrderBy[0].desc && sqlite3_vtab_distinct(info) == IS_GROUP_BY &&
         pushdown_of(table, info->aOrderBy[0].iColumn) == PUSHDOWN_NAME &&
         !used->equal[PUSHDOWN_NAME];
}

// Returns LIMIT plus OFFSET, or 0 if that is unknown or large. This is only a hint of how many rows
// will be read: SQLite 3.40 does not report every condition that may drop rows.
static unsigned expected_rows(sqlite3_index_info *info) {
  int64_t rows = 0;
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraintUsage[i].argvIndex) continue;
    int op = info->aConstraint[i].op;
    sqlite3_value *count;
    if ((op != SQLITE_INDEX_CONSTRAINT_LIMIT && op != SQLITE_INDEX_CONSTRAINT_OFFSET) ||
        sqlite3_vtab_rhs_value(info, i, &count) != SQLITE_OK) {
      return 0;
    }
    rows = saturating_add(rows, sqlite3_value_int64(count));
  }
  return rows > 0 && rows <= MAX_EXPECTED_ROWS ? (unsigned)rows : 0;
}

static ScanPlan plan_sorting(const EventTable *table, const Constraints *used,
                             sqlite3_index_info *info) {
  if (table->schema->kind != EVENTS_SLICES || info->nOrderBy != 1 ||
      info->aOrderBy[0].iColumn < 0 || used->varies) {
    return (ScanPlan){0};
  }
  uint32_t columns = 0;
  for (int i = 0; i < table->column_count; i++) {
    if (info->colUsed >> i & 1) columns |= slice_field_columns(table->columns[i]);
  }
  uint32_t key = slice_field_columns(table->columns[info->aOrderBy[0].iColumn]);
  // Reading args out of stored order is slow, since each slice's come from a different chunk.
  bool reads_args = columns & 1U << SLICE_DETAILS;
  if (groups_by_name(table, used, info) && !reads_args)
    return (ScanPlan){.order = ORDER_BY_NAME, .columns = columns};
  unsigned expected = expected_rows(info);
  bool is_surely_few = expected <= MAX_ROWS_WITH_ARGS && table->base.session->lacks_conditions;
  if (key & 1U << SLICE_DUR && info->aOrderBy[0].desc && expected &&
      (!reads_args || is_surely_few) && !used->equal[PUSHDOWN_ID] &&
      !used->equal[PUSHDOWN_PARENT]) {
    SliceOrder order = key & 1U << SLICE_UNFINISHED ? ORDER_BY_FINISHED_DUR : ORDER_BY_DUR;
    return (ScanPlan){.order = order, .columns = columns, .expected = expected};
  }
  return (ScanPlan){0};
}

int plan_event_scan(sqlite3_vtab *base, sqlite3_index_info *info) {
  const EventTable *table = (EventTable *)base;
  char steps[2 * MAX_CONSTRAINTS + 1] = "";
  size_t count = 0;
  Constraints used = {0};
  for (int i = 0; i < info->nConstraint && count < MAX_CONSTRAINTS; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable || !is_supported(PUSHDOWN_ID, constraint->op)) continue;
    Pushdown pushdown = pushdown_of(table, constraint->iColumn);
    if (!is_supported(pushdown, constraint->op) ||
        (pushdown == PUSHDOWN_NAME && !is_one_exact_name(info, i)))
      continue;
    sqlite3_value *constant;
    bool varies = sqlite3_vtab_rhs_value(info, i, &constant) != SQLITE_OK;
    if (varies && pushdown == PUSHDOWN_DUR) continue;  // gains too little to decide the join order
    used.varies |= varies;
    steps[2 * count] = (char)('0' + pushdown);
    steps[2 * count + 1] = (char)('0' + constraint->op);
    info->aConstraintUsage[i].argvIndex = (int)++count;
    used.equal[pushdown] |= constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
    used.ranges += constraint->op != SQLITE_INDEX_CONSTRAINT_EQ && pushdown != PUSHDOWN_DUR;
  }
  estimate(&table->base.session->trace->indexes[table->schema->kind], &used, info);
  info->idxNum = plan_sorting(table, &used, info).number;
  info->orderByConsumed = info->idxNum || is_scan_order(table, &used, info);
  info->idxStr = sqlite3_mprintf("%s", steps);
  info->needToFreeIdxStr = true;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

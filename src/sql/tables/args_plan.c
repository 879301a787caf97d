#include "sql/tables/args_plan.h"

#include "sql/tables/table.h"
#include "store/db/transient_index.h"

// A step is the members of an ArgConstraint, each added to '0'.
enum { STEP_SIZE = 3 };

ArgConstraint arg_constraint(const char *steps, size_t argument) {
  const char *step = steps + STEP_SIZE * argument;
  return (ArgConstraint){(ArgColumn)(step[0] - '0'), step[1] - '0', (ArgOperand)(step[2] - '0')};
}

static bool is_equality(int op) {
  return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

static bool is_text_column(ArgColumn column) {
  return column > ARG_SET_ID && column != ARG_INT_VALUE && column != ARG_REAL_VALUE;
}

static bool names_slice(const sqlite3_index_info *info) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *given = &info->aConstraint[i];
    if (given->usable && given->iColumn == ARG_SET_ID && is_equality(given->op)) {
      return true;
    }
  }
  return false;
}

static ArgOperand operand_of(sqlite3_index_info *info, int i, bool may_probe) {
  sqlite3_value *constant;
  if (sqlite3_vtab_in(info, i, -1)) return OPERAND_LIST;
  if (sqlite3_vtab_rhs_value(info, i, &constant) == SQLITE_OK) return OPERAND_CONSTANT;
  bool is_probe =
      may_probe && info->aConstraint[i].iColumn != ARG_SET_ID && transient_index_serves(info, i);
  return is_probe ? OPERAND_PROBE : OPERAND_VARYING;
}

static bool is_supported(ArgConstraint constraint, const char *collation) {
  int op = constraint.op;
  bool is_equal = op == SQLITE_INDEX_CONSTRAINT_EQ;
  if (constraint.operand == OPERAND_PROBE) return true;
  if (constraint.column == ARG_SET_ID) return is_equality(op) || sql_is_comparison(op);
  if (op == SQLITE_INDEX_CONSTRAINT_LIKE || op == SQLITE_INDEX_CONSTRAINT_GLOB) {
    return is_key_column(constraint.column) && constraint.operand == OPERAND_CONSTANT;
  }
  if (!sql_is_comparison(op) || sqlite3_stricmp(collation, "BINARY") != 0) return false;
  if (is_key_column(constraint.column)) return is_equal;
  if (constraint.operand == OPERAND_LIST) return false;  // it would take a scan for each value
  if (constraint.column == ARG_STRING_VALUE) {
    // Compared with a numeric column, a string may count as a number and sort elsewhere.
    return is_equal || constraint.operand == OPERAND_CONSTANT;
  }
  return constraint.column == ARG_INT_VALUE || constraint.column == ARG_REAL_VALUE;
}

typedef struct {
  bool names_slice;
  bool names_keys;
  bool probes_value;
  double slices;  // the fraction that is read
  double args;    // the fraction of theirs that is returned
} ArgsEstimate;

static void account_for(ArgsEstimate *estimate, ArgConstraint constraint) {
  bool is_equal = is_equality(constraint.op);
  bool is_probe = constraint.operand == OPERAND_PROBE;
  if (constraint.column == ARG_SET_ID) {
    estimate->slices /= is_equal ? 1 : 8;
  } else if (is_key_column(constraint.column)) {
    estimate->names_keys |= is_equal;
    estimate->args /= is_equal ? 32 : 16;
  } else {
    estimate->probes_value |= is_probe && constraint.column != ARG_VALUE_TYPE;
    estimate->args /= is_equal ? 64 : 4;
  }
}

// The unit of cost is one row of a scan of slices.
static void set_cost(const ArgsEstimate *estimate, int64_t slice_count, sqlite3_index_info *info) {
  enum { USUAL_ARGS = 10, USUAL_MATCHES = 8, SEEK_COST = 10, PROBE_COST = 40 };
  double slices = estimate->names_slice ? 1 : (double)slice_count * estimate->slices;
  double rows = slices * USUAL_ARGS * estimate->args;
  double cost = SEEK_COST + slices * (estimate->names_keys ? 0.25 : 2 * USUAL_ARGS) + 2 * rows;
  if (estimate->probes_value) rows = fmin(rows, USUAL_MATCHES);
  info->estimatedRows = (sqlite3_int64)rows + 1;
  info->estimatedCost = estimate->probes_value ? PROBE_COST + rows * SEEK_COST : cost;
}

// Rows come in order of id. For a list of arg_set_id, SQLite ignores this and sorts.
static bool is_scan_order(const sqlite3_index_info *info) {
  return info->nOrderBy == 1 && !info->aOrderBy[0].desc && info->aOrderBy[0].iColumn <= ARG_SET_ID;
}

int plan_args_scan(sqlite3_index_info *info, const SqlSession *session) {
  char steps[STEP_SIZE * MAX_ARG_CONSTRAINTS + 1] = "";
  ArgsEstimate estimate = {names_slice(info), .slices = 1, .args = 1};
  size_t count = 0;
  for (int i = 0; i < info->nConstraint && count < MAX_ARG_CONSTRAINTS; i++) {
    const struct sqlite3_index_constraint *given = &info->aConstraint[i];
    if (given->op >= SQLITE_INDEX_CONSTRAINT_LIMIT) continue;  // it has no column
    ArgColumn column = given->iColumn < 0 ? ARG_ID : (ArgColumn)given->iColumn;
    if (!table_may_filter_by(session, info, i, is_text_column(column))) continue;
    ArgConstraint constraint = {column, given->op, operand_of(info, i, !estimate.names_slice)};
    if (!is_supported(constraint, sqlite3_vtab_collation(info, i))) continue;
    char *step = steps + STEP_SIZE * count;
    step[0] = (char)('0' + constraint.column);
    step[1] = (char)('0' + constraint.op);
    step[2] = (char)('0' + constraint.operand);
    info->aConstraintUsage[i].argvIndex = (int)++count;
    if (is_key_column(constraint.column) && constraint.operand == OPERAND_LIST) {
      sqlite3_vtab_in(info, i, true);
    } else if (is_key_column(constraint.column)) {
      info->aConstraintUsage[i].omit = constraint.op == SQLITE_INDEX_CONSTRAINT_EQ;
    }
    account_for(&estimate, constraint);
  }
  set_cost(&estimate, session->trace->indexes[EVENTS_SLICES].event_count, info);
  info->orderByConsumed = is_scan_order(info);
  info->idxStr = sqlite3_mprintf("%s", steps);
  info->needToFreeIdxStr = true;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

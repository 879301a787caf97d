#include "fleet/batch.h"

enum { TREE_REPLY = READ_BACK_COUNT, TOTALS_REPLY };

// The uploads of the batch, and how many rows its records promise.
typedef struct {
  Buffer uploads;  // uint64_t
  uint64_t rows[READ_BACK_COUNT + 2];
} Promised;

static void add_promise(Promised *promised, const BatchPlan *plan, const Record *record) {
  BUFFER_PUSH(&promised->uploads, record->upload);
  for (size_t i = 0; i < READ_BACK_COUNT; i++) promised->rows[i] += record->copied_rows[i];
  promised->rows[TREE_REPLY] += record->tree_rows;
  if (plan->at_peak && (!plan->metric.size || text_equal(plan->metric, TEXT("live_bytes"))))
    promised->rows[TOTALS_REPLY] += record->peak_rows;
  RecordMetric metric;
  for (MetricReader in = record_metrics(record); record_next_metric(&in, &metric);) {
    if (!plan->metric.size || text_equal(plan->metric, metric.name))
      promised->rows[TOTALS_REPLY] += metric.total_rows;
  }
}

// Appends the place of the first row of each row's part.
static void add_part_place(Buffer *sql, const Promised *promised) {
  size_t count = BUFFER_COUNT(uint64_t, &promised->uploads);
  buffer_add(sql, TEXT("toUInt64(transform(upload, "));
  sql_add_keys(sql, BUFFER_ITEMS(uint64_t, &promised->uploads), count);
  buffer_printf(sql, ", range(toUInt32(%zu)), toUInt32(0))) * %llu", count,
                1ULL << PLACE_PART_SHIFT);
}

static void add_source(Buffer *sql, const char *table, const Promised *promised) {
  buffer_printf(sql, " FROM stored_%s WHERE ", table);
  sql_add_in(sql, "upload", BUFFER_ITEMS(uint64_t, &promised->uploads),
             BUFFER_COUNT(uint64_t, &promised->uploads));
}

static RowReader ask(Batch *batch, size_t reply, Buffer *sql, Error *error) {
  clickhouse_select(batch->plan->server, sql, &batch->replies[reply], error);
  return row_reader(error_occurred(error) ? TEXT("") : buffer_text(&batch->replies[reply]));
}

static bool check_count(const RowReader *in, uint64_t count, uint64_t promised, Error *error) {
  return !error_occurred(error) && row_reader_check(in, error) &&
         (count == promised || fail_incomplete(error));
}

TreeRow tree_row_read(RowReader *in) {
  TreeRow row = {.kind = place_flag(get_u64(in)) ? DEFINED_STACK : DEFINED_FRAME};
  row.key = get_u64(in);
  row.row_count = get_u64(in);
  return row;
}

static bool fetch_tree(Batch *batch, const Promised *promised, Error *error) {
  const BatchPlan *plan = batch->plan;
  Buffer sql = {0};
  buffer_printf(&sql, "SELECT %s(", plan->is_sum ? "min" : "");
  add_part_place(&sql, promised);
  buffer_printf(&sql, " + is_stack * %llu + id) AS place, key, %s", 1ULL << PLACE_FLAG_BIT,
                plan->is_sum ? "count()" : "toUInt64(1)");
  add_source(&sql, "trees", promised);
  buffer_printf(&sql, "%s ORDER BY place", plan->is_sum ? " GROUP BY key, is_stack" : "");
  RowReader in = batch->tree = ask(batch, TREE_REPLY, &sql, error);
  uint64_t count = 0;
  while (has_more_rows(&in)) {
    TreeRow row = tree_row_read(&in);
    count += row.row_count;
    if (!definitions_want(plan->definitions, row.kind, row.key, error)) return false;
  }
  return check_count(&in, count, promised->rows[TREE_REPLY], error) &&
         definitions_fetch(plan->definitions, plan->server, error);
}

// A sum of Int64 wraps around. The sum of the upper halves does not, and tells how often it did.
TotalRow total_row_read(RowReader *in) {
  TotalRow row = {.owner = get_u64(in)};
  row.is_included = get_u8(in);
  row.metric = get_text(in);
  row.kind = get_u8(in);
  row.stack = get_u64(in);
  int exponent = (int16_t)get_number(in, sizeof(int16_t));
  row.count = get_i64(in);
  uint64_t wrapped = get_u64(in);
  int64_t upper = get_i64(in);
  int64_t lower = (int64_t)(wrapped - ((uint64_t)upper << 32));
  row.value = ldexpl((Amount)upper * 0x1p32L + (Amount)lower, exponent);
  row.row_count = get_u64(in);
  return row;
}

static void add_owner_place(Buffer *sql, const BatchPlan *plan, const Promised *promised) {
  if (plan->is_sum && !plan->has_topology) {
    buffer_add(sql, TEXT("upload * 0"));
    return;
  }
  add_part_place(sql, promised);
  if (plan->has_topology) {
    buffer_printf(sql, " + (kind IN ('slices', 'overflow')) * %llu + owner_id",
                  1ULL << PLACE_FLAG_BIT);
  }
}

// Rows that are not included are counted too, so that a missing one is noticed.
static bool fetch_totals(Batch *batch, const Promised *promised, Error *error) {
  const BatchPlan *plan = batch->plan;
  const Buffer *included = batch->included;
  Buffer sql = {0};
  buffer_printf(&sql, "SELECT %s(", plan->is_sum ? "min" : "");
  add_owner_place(&sql, plan, promised);
  buffer_add(&sql, TEXT(" AS owner) AS place, "));
  if (included) {
    sql_add_in(&sql, "owner", BUFFER_ITEMS(uint64_t, included), BUFFER_COUNT(uint64_t, included));
  } else {
    buffer_add_char(&sql, '1');
  }
  buffer_printf(&sql, " AS is_included, metric, kind, stack, exponent, sum(count), sum(mantissa),"
                      " sum(intDiv(mantissa, toInt64(4294967296))), count()");
  add_source(&sql, "totals", promised);
  if (plan->metric.size) {
    buffer_add(&sql, TEXT(" AND metric = "));
    sql_add_text(&sql, plan->metric);
  }
  if (!plan->at_peak) buffer_add(&sql, TEXT(" AND kind != 'peak'"));
  buffer_printf(&sql, " GROUP BY stack, exponent, kind, metric%s%s ORDER BY place, stack, exponent",
                included ? ", is_included" : "", plan->is_sum ? "" : ", place");
  RowReader in = batch->totals = ask(batch, TOTALS_REPLY, &sql, error);
  uint64_t count = 0;
  while (has_more_rows(&in)) count += total_row_read(&in).row_count;
  return check_count(&in, count, promised->rows[TOTALS_REPLY], error);
}

static Value read_cell(RowReader *in, char type) {
  if (type == COPY_TEXT) return text_value(get_nullable_text(in));
  if (type == COPY_METRIC) return text_value(get_text(in));
  if (type == COPY_INTEGER) return get_nullable_integer(in);
  if (type != COPY_NUMBER) return integer_value(get_i64(in));
  double real = get_real(in);
  Value integer = get_nullable_integer(in);
  return integer.type == VALUE_INTEGER || isnan(real) ? integer : real_value(real);
}

size_t copied_row_read(RowReader *in, CopiedTableId table, Value *cells) {
  const char *types = COPIED_TABLES[table].types;
  size_t part = place_part(get_u64(in));
  get_bytes(in, 2 * sizeof(uint64_t));  // trace_key and upload
  get_text(in);                         // trace_id
  get_bytes(in, sizeof(uint16_t) + (*types == COPY_ID ? 0 : sizeof(int64_t)));
  for (size_t i = 0; types[i]; i++) cells[i] = read_cell(in, types[i]);
  return part;
}

static bool fetch_copied(Batch *batch, CopiedTableId table, const Promised *promised,
                         Error *error) {
  if (!promised->rows[table]) return true;
  Buffer sql = {0};
  buffer_add(&sql, TEXT("SELECT "));
  add_part_place(&sql, promised);
  buffer_add(&sql, TEXT(" AS place, *"));
  add_source(&sql, COPIED_TABLES[table].name, promised);
  buffer_add(&sql, TEXT(" ORDER BY place, id"));
  RowReader in = batch->copied[table] = ask(batch, table, &sql, error);
  uint64_t count = 0;
  for (Value cells[MAX_INSERTER_COLUMNS]; has_more_rows(&in); count++) {
    copied_row_read(&in, table, cells);
  }
  return check_count(&in, count, promised->rows[table], error);
}

size_t batch_size(const Records *records, size_t first, size_t most, Error *error) {
  Interner uploads = {0};
  size_t count = 0;
  for (; count < min_size(records_count(records) - first, most); count++) {
    uint64_t upload = records_get(records, first + count).upload;
    if (interner_add(&uploads, KEY_OF(upload), error) <= count) break;
  }
  interner_free(&uploads);
  return count;
}

bool batch_fetch(Batch *batch, Error *error) {
  const BatchPlan *plan = batch->plan;
  Promised promised = {0};
  for (size_t i = 0; i < batch->count; i++) {
    Record record = records_get(plan->records, batch->first + i);
    add_promise(&promised, plan, &record);
  }
  bool ok = buffer_check(&promised.uploads, error) &&
            (plan->lacks_totals ||
             (fetch_tree(batch, &promised, error) && fetch_totals(batch, &promised, error)));
  for (CopiedTableId table = 0; ok && table < READ_BACK_COUNT; table++) {
    bool is_needed = table == COPIED_WARNINGS ||
                     (plan->has_topology && (table < COPIED_WARNINGS || !plan->lacks_totals));
    if (is_needed) ok = fetch_copied(batch, table, &promised, error);
  }
  buffer_free(&promised.uploads);
  return ok;
}

void batch_free(Batch *batch) {
  for (size_t i = 0; i < COUNT_OF(batch->replies); i++) buffer_free(&batch->replies[i]);
}

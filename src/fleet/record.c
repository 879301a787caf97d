#include "fleet/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#define COLUMNS_BEFORE_SUMMARY                                                                \
  "trace_key, id, origin, version, is_deleted, upload, name, tags, recorded_ms, created_ms,"  \
  " serial, run_id, rank_count, content, has_events, format, default_metric, metrics, units," \
  " total_rows, ranks, tree_rows, copied_rows, peak_rows, peak_ts, step_count, median_step"

uint64_t content_key(Text contents) {
  uint64_t hash = XXH3_64bits(contents.data, contents.size);
  return hash ? hash : 1;
}

static void put_array(Buffer *out, EncodedArray array) {
  put_length(out, array.count);
  buffer_add(out, array.items);
}

void record_write(const Record *record, Buffer *out) {
  put_u64(out, record->trace_key);
  put_text(out, text_of(record->id.text));
  put_u64(out, record->origin);
  put_u64(out, record->version);
  put_u8(out, record->is_deleted);
  put_u64(out, record->upload);
  put_text(out, record->name);
  put_array(out, record->tags);
  put_i64(out, record->recorded_ms);
  put_i64(out, record->created_ms);
  put_i64(out, record->serial);
  put_text(out, text_of(record->run_id.text));
  put_i64(out, record->rank_count);
  put_text(out, record->content);
  put_u8(out, record->has_events);
  put_text(out, record->format);
  put_text(out, record->default_metric);
  put_array(out, record->metrics);
  put_array(out, record->units);
  put_array(out, record->total_rows);
  put_array(out, record->ranks);
  put_u64(out, record->tree_rows);
  put_length(out, READ_BACK_COUNT);
  for (size_t i = 0; i < READ_BACK_COUNT; i++) put_u64(out, record->copied_rows[i]);
  put_u64(out, record->peak_rows);
  put_i64(out, record->peak_ts);
  put_i64(out, record->step_count);
  put_real(out, record->median_step);
  put_text(out, record->summary);
}

uint64_t record_version_after(uint64_t version) {
  uint64_t now = (uint64_t)date_now_ms();
  return now > version ? now : version + 1;
}

void record_write_deletion(const Record *record, Buffer *out) {
  record_write(&(Record){record->trace_key, record->id, record->origin,
                         record_version_after(record->version), true, .upload = record->upload},
               out);
}

static EncodedArray get_texts(RowReader *in) {
  size_t count = get_length(in);
  const char *start = in->rest.data;
  for (size_t i = 0; i < count; i++) get_text(in);
  return (EncodedArray){count, text_between(start, in->rest.data)};
}

static EncodedArray get_numbers(RowReader *in) {
  size_t count = get_length(in);
  return (EncodedArray){count, get_bytes(in, count * sizeof(uint64_t))};
}

static TraceId get_id(RowReader *in) {
  TraceId id;
  return trace_id_parse(get_text(in), &id) ? id : (TraceId){0};
}

static Record read_record(RowReader *in) {
  Record record = {.trace_key = get_u64(in)};
  record.id = get_id(in);
  record.origin = get_u64(in);
  record.version = get_u64(in);
  record.is_deleted = get_u8(in);
  record.upload = get_u64(in);
  record.name = get_text(in);
  record.tags = get_texts(in);
  record.recorded_ms = get_i64(in);
  record.created_ms = get_i64(in);
  record.serial = get_i64(in);
  record.run_id = get_id(in);
  record.rank_count = get_i64(in);
  record.content = get_text(in);
  record.has_events = get_u8(in);
  record.format = get_text(in);
  record.default_metric = get_text(in);
  record.metrics = get_texts(in);
  record.units = get_texts(in);
  record.total_rows = get_numbers(in);
  record.ranks = get_numbers(in);
  record.tree_rows = get_u64(in);
  RowReader counts = row_reader(get_numbers(in).items);
  for (size_t i = 0; i < READ_BACK_COUNT; i++) record.copied_rows[i] = get_u64(&counts);
  record.peak_rows = get_u64(in);
  record.peak_ts = get_i64(in);
  record.step_count = get_i64(in);
  record.median_step = get_real(in);
  record.summary = get_text(in);
  return record;
}

void record_set_labels(Record *record, const Entry *entry, Buffer *tags) {
  size_t count = 0;
  tags->size = 0;
  for (const char *at = entry->tags.text; *at; count++) {
    Text tag = {at, strcspn(at, ",")};
    put_text(tags, tag);
    at += tag.size + (at[tag.size] == ',');
  }
  record->name = text_of(entry->name);
  record->tags = (EncodedArray){count, buffer_text(tags)};
  record->recorded_ms = entry->recorded_ms;
  record->created_ms = entry->created_ms;
  record->serial = entry->serial;
  record->run_id = entry->run_id;
  record->rank_count = entry_is_run(entry) ? entry->rank_count : 0;
}

bool record_to_entry(const Record *record, Entry *entry, Error *error) {
  entry_clear(entry);
  entry->serial = max_int64(record->serial, 1);
  entry->id = record->id;
  entry_set_name(entry, record->name);
  entry->created_ms = record->created_ms;
  entry->recorded_ms = record->recorded_ms;
  entry->listed = true;
  entry->state = STATE_READY;
  entry->progress = 1;
  entry->run_id = record->run_id;
  entry->rank_count = record->rank_count;
  if (record->rank_count) entry->path = path_format(RUN_PATH);
  RowReader in = row_reader(record->ranks.items);
  entry->rank_info = (RankInfo){.rank = get_i64(&in), .first_step = -1};
  for (in = row_reader(record->tags.items); has_more_rows(&in);) {
    if (!tags_add_list(&entry->tags, get_text(&in), error)) return false;
  }
  return entry_set_summary(entry, record->summary, error);
}

MetricReader record_metrics(const Record *record) {
  return (MetricReader){row_reader(record->metrics.items), row_reader(record->units.items),
                        row_reader(record->total_rows.items)};
}

bool record_next_metric(MetricReader *in, RecordMetric *metric) {
  if (!has_more_rows(&in->names)) return false;
  *metric = (RecordMetric){get_text(&in->names), get_text(&in->units), get_u64(&in->total_rows)};
  return true;
}

static bool fail_no_metric(const Record *record, Text name, Error *error) {
  if (!name.size) {
    return FAIL(error, ERROR_USAGE,
                "the trace has nothing to add up: no samples, allocations or slices on threads");
  }
  Buffer names = {0};
  RecordMetric metric;
  for (MetricReader in = record_metrics(record); record_next_metric(&in, &metric);) {
    buffer_printf(&names, "%s%.*s", names.size ? ", " : "", (int)metric.name.size,
                  metric.name.data);
  }
  error_set(error, ERROR_USAGE, "the trace has no metric '%.*s'; it has %s",
            (int)min_size(name.size, 100), name.data, names.size ? names.data : "none");
  buffer_free(&names);
  return false;
}

bool record_find_metric(const Record *record, Text name, Metric *metric, Error *error) {
  RecordMetric own;
  *metric = (Metric){0};
  for (MetricReader in = record_metrics(record); record_next_metric(&in, &own);) {
    metric->id++;
    if (!text_equal(own.name, name.size ? name : record->default_metric)) continue;
    snprintf(metric->name, sizeof metric->name, "%.*s", (int)own.name.size, own.name.data);
    snprintf(metric->unit, sizeof metric->unit, "%.*s", (int)own.unit.size, own.unit.data);
    return true;
  }
  return fail_no_metric(record, name, error);
}

static Record record_at(const Records *records, size_t start) {
  RowReader in = row_reader(text_after(buffer_text(&records->rows), start));
  return read_record(&in);
}

Record records_get(const Records *records, size_t index) {
  return record_at(records, BUFFER_ITEMS(size_t, &records->starts)[index]);
}

static int oldest_first(const void *left, const void *right, void *records) {
  size_t a = *(const size_t *)left;
  size_t b = *(const size_t *)right;
  int64_t time_of_a = record_at(records, a).recorded_ms;
  int64_t time_of_b = record_at(records, b).recorded_ms;
  return time_of_a != time_of_b ? (time_of_a < time_of_b ? -1 : 1) : (a > b) - (a < b);
}

void records_sort(Records *records) {
  if (records->starts.size)
    qsort_r(records->starts.data, records_count(records), sizeof(size_t), oldest_first, records);
}

bool records_add(Records *records, const Record *record, Error *error) {
  size_t start = records->rows.size;
  record_write(record, &records->rows);
  return buffer_check(&records->rows, error) &&
         (BUFFER_PUSH(&records->starts, start) || FAIL_MEMORY(error));
}

bool records_select(Records *records, ClickHouse *server, Buffer *rest, bool with_summaries,
                    Error *error) {
  Buffer sql = {0};
  buffer_printf(&sql, "SELECT " COLUMNS_BEFORE_SUMMARY ", %s FROM ",
                with_summaries ? "summary" : "''");
  buffer_add(&sql, buffer_text(rest));
  buffer_check(rest, error);
  buffer_free(rest);
  size_t start = records->rows.size;
  if (!clickhouse_select(server, &sql, &records->rows, error)) return false;
  RowReader in = row_reader(text_after(buffer_text(&records->rows), start));
  for (; has_more_rows(&in); start = records->rows.size - in.rest.size) {
    read_record(&in);
    BUFFER_PUSH(&records->starts, start);
  }
  return row_reader_check(&in, error) && buffer_check(&records->starts, error);
}

// FINAL reads every column of the rows that it might need, so the keys are found without it.
bool records_find(Records *records, ClickHouse *server, Buffer *condition, Error *error) {
  Buffer sql = {0};
  Buffer rows = {0};
  Buffer keys = {0};
  buffer_add(&sql, TEXT("SELECT DISTINCT trace_key FROM stored_traces WHERE "));
  buffer_add(&sql, buffer_text(condition));
  buffer_check(condition, error);
  bool ok = clickhouse_select(server, &sql, &rows, error);
  for (RowReader in = row_reader(buffer_text(&rows)); has_more_rows(&in);) {
    uint64_t key = get_u64(&in);
    BUFFER_PUSH(&keys, key);
  }
  if (ok && buffer_check(&keys, error) && keys.size) {
    buffer_add(&sql, TEXT("stored_traces FINAL WHERE "));
    sql_add_in(&sql, "trace_key", BUFFER_ITEMS(uint64_t, &keys), BUFFER_COUNT(uint64_t, &keys));
    records_select(records, server, &sql, true, error);
  }
  BUFFERS_FREE(condition, &rows, &keys);
  return !error_occurred(error);
}

void records_free(Records *records) { BUFFERS_FREE(&records->rows, &records->starts); }

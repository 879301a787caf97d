#include "fleet/removal.h"

#include "fleet/schema.h"
#include "fleet/uploader.h"

// A stored mutation is parsed under the server's own limit on the size of a query.
enum { IDS_IN_QUERY = 1000, UPLOADS_IN_MUTATION = 5000 };

// `uploads` is RowBinary.
static bool drop_rows(ClickHouse *server, const char *table, Text uploads, Interner *dropped,
                      Error *error) {
  bool ok = true;
  for (RowReader in = row_reader(uploads); ok && has_more_rows(&in);) {
    Buffer sql = {0};
    buffer_printf(&sql, "ALTER TABLE %s DELETE WHERE upload IN (0", table);
    for (int i = 0; i < UPLOADS_IN_MUTATION && has_more_rows(&in); i++) {
      uint64_t upload = get_u64(&in);
      interner_add(dropped, KEY_OF(upload), error);
      buffer_printf(&sql, ",%llu", (unsigned long long)upload);
    }
    buffer_add_char(&sql, ')');
    ok = row_reader_check(&in, error);
    ok = clickhouse_select(server, &sql, NULL, error) && ok;
  }
  return ok;
}

// An upload that no trace names may still be under way, so its age decides.
static bool purge(ClickHouse *server, bool includes_abandoned, size_t *count, Error *error) {
  FleetSchema schema;
  Interner dropped = {0};
  bool ok = fleet_schema_create(&schema, server, NULL, error);
  const char *local = fleet_schema_local(&schema);
  for (size_t i = 0; ok && i < UPLOAD_TABLE_COUNT; i++) {
    if (i == UPLOAD_FRAMES || i == UPLOAD_STACKS) continue;
    Path table = path_format("%s%s", uploader_table_name(i).text, local);
    Buffer sql = {0};
    Buffer uploads = {0};
    buffer_printf(&sql,
                  "SELECT DISTINCT upload FROM %s WHERE"
                  " upload NOT IN (SELECT upload FROM stored_traces%s FINAL WHERE is_deleted = 0)"
                  " AND (upload IN (SELECT upload FROM stored_traces%s WHERE is_deleted = 1)%s)",
                  table.text, local, local, includes_abandoned ? " OR day < yesterday()" : "");
    ok = clickhouse_select(server, &sql, &uploads, error) &&
         drop_rows(server, table.text, buffer_text(&uploads), &dropped, error);
    buffer_free(&uploads);
  }
  *count = interner_count(&dropped);
  interner_free(&dropped);
  return ok;
}

bool fleet_purge(ClickHouse *server, size_t *count, Error *error) {
  return purge(server, true, count, error);
}

static bool find_by(ClickHouse *server, const char *column, const TraceId *ids, size_t count,
                    Records *records, Error *error) {
  bool ok = true;
  for (size_t first = 0; ok && first < count; first += IDS_IN_QUERY) {
    Buffer condition = {0};
    buffer_printf(&condition, "%s IN (", column);
    for (size_t i = first; i < min_size(first + IDS_IN_QUERY, count); i++) {
      buffer_printf(&condition, i > first ? ", '%s'" : "'%s'", ids[i].text);
    }
    buffer_add_char(&condition, ')');
    ok = records_find(records, server, &condition, error);
  }
  return ok;
}

static bool delete_records(ClickHouse *server, const Records *records, Error *error) {
  Buffer rows = {0};
  for (size_t i = 0; i < records_count(records); i++) {
    Record record = records_get(records, i);
    if (!record.is_deleted) record_write_deletion(&record, &rows);
  }
  bool ok = buffer_check(&rows, error) &&
            (!rows.size || clickhouse_insert(server, "stored_traces", buffer_text(&rows), error));
  buffer_free(&rows);
  return ok;
}

// The files go first, since they would take the place of their run.
bool fleet_delete(ClickHouse *server, const TraceId *ids, size_t count, Buffer *all_ids,
                  Error *error) {
  Records traces = {0};
  Records files = {0};
  Buffer runs = {0};
  bool ok = find_by(server, "id", ids, count, &traces, error);
  for (size_t i = 0; ok && i < records_count(&traces); i++) {
    Record record = records_get(&traces, i);
    if (record.rank_count) BUFFER_PUSH(&runs, record.id);
    ok = !all_ids || BUFFER_PUSH(all_ids, record.id) || FAIL_MEMORY(error);
  }
  size_t purged;
  ok = ok && buffer_check(&runs, error) &&
       find_by(server, "run_id", BUFFER_ITEMS(TraceId, &runs), BUFFER_COUNT(TraceId, &runs), &files,
               error) &&
       delete_records(server, &files, error) && delete_records(server, &traces, error) &&
       purge(server, false, &purged, error);
  records_free(&traces);
  records_free(&files);
  buffer_free(&runs);
  return ok;
}

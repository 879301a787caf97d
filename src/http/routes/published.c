// The routes that list and delete the traces in ClickHouse.
#include "fleet/lookups.h"
#include "fleet/removal.h"
#include "http/routes/routes.h"

static ClickHouse *connect_for(Request *request, Error *error) {
  const ServerSettings *settings = request->service->settings;
  return settings->fleet.url || FAIL(error, ERROR_NOT_FOUND, "this daemon has no --clickhouse")
             ? clickhouse_open(&settings->fleet, request_progress(request), settings->query_timeout,
                               error)
             : NULL;
}

static bool put_record(const Record *record, JsonWriter *json, Error *error) {
  Entry entry = {0};
  bool ok = record_to_entry(record, &entry, error);
  json_begin_object(json, NULL);
  entry_put_members(&entry, json);
  json_put_value(json, "upload", NULL_VALUE);
  json_put_bool(json, "evicted", false);
  json_put_bool(json, "has_events", record->has_events);
  json_put_int(json, "step_count", record->step_count);
  json_put_value(json, "median_step",
                 record->step_count ? real_value(record->median_step) : NULL_VALUE);
  json_end_object(json);
  entry_clear(&entry);
  return ok;
}

bool route_list_published(Request *request, Error *error) {
  ClickHouse *server = connect_for(request, error);
  Selector selector;
  Records records = {0};
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  bool ok = server && request_selector(request, &selector, error) &&
            fleet_select(server, &selector, true, &records, error);
  json_begin_object(&json, NULL);
  json_begin_array(&json, "traces");
  for (size_t i = records_count(&records); ok && i-- > 0;) {
    Record record = records_get(&records, i);
    ok = put_record(&record, &json, error);
  }
  json_end_array(&json);
  json_end_object(&json);
  ok = ok && reply_json(request, MHD_HTTP_OK, &body, error);
  buffer_free(&body);
  records_free(&records);
  clickhouse_close(server);
  return ok;
}

bool route_delete_published(Request *request, Error *error) {
  ClickHouse *server = connect_for(request, error);
  Records found = {0};
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  bool ok = server && fleet_find(server, request->trace_id, NULL, &found, error);
  if (ok) {
    Record record = records_get(&found, 0);
    ok = put_record(&record, &json, error) && fleet_delete(server, &record.id, 1, NULL, error) &&
         reply_json(request, MHD_HTTP_OK, &body, error);
  }
  buffer_free(&body);
  records_free(&found);
  clickhouse_close(server);
  return ok;
}

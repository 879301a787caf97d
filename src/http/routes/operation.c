// The routes for operators: version, health and metrics.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/limits.h"
#include "base/process_memory.h"
#include "http/routes/routes.h"

bool route_info(Request *request, Error *error) {
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  json_begin_object(&json, NULL);
  json_put_string(&json, "version", PACKAGE_VERSION);
  json_put_bool(&json, "codemirror", asset_find("www/codemirror/lib/codemirror.js").data != NULL);
  json_put_bool(&json, "clickhouse", request->service->backlog != NULL);
  json_end_object(&json);
  return reply_json(request, MHD_HTTP_OK, &body, error);
}

// This route needs no token, so it says only whether the store is usable, without details.
bool route_health(Request *request, Error *error) {
  Store *store = request->service->store;
  Error lookup = {0};
  catalog_find(store_catalog(store), "latest", &request->entry, &lookup);
  if (error_occurred(&lookup) && lookup.code != ERROR_NOT_FOUND) {
    return FAIL(error, lookup.code, "the catalog cannot be read");
  }
  if (access(store_work_directory(store), W_OK) != 0) {
    return FAIL(error, ERROR_SYSTEM, "the store cannot be written");
  }
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  json_begin_object(&json, NULL);
  json_put_string(&json, "status", "ok");
  json_end_object(&json);
  return reply_json(request, MHD_HTTP_OK, &body, error);
}

static void write_metric(Buffer *out, const char *name, const char *type, const char *help,
                         double value) {
  write_metric_head(out, name, type, help);
  buffer_printf(out, "%s %.15g\n", name, value);
}

static bool write_store_metrics(const Service *service, Buffer *out, Error *error) {
  write_metric_head(out, "traced_traces", "gauge", "Listed traces, by state.");
  for (TraceState state = STATE_QUEUED; state <= STATE_FAILED; state++) {
    int64_t count;
    if (!catalog_count(store_catalog(service->store), state, &count, error)) return false;
    buffer_printf(out, "traced_traces{state=\"%s\"} %lld\n", trace_state_name(state),
                  (long long)count);
  }
  int64_t bytes;
  if (!store_measure(service->store, &bytes, error)) return false;
  write_metric(out, "traced_store_bytes", "gauge", "Size of the traces and uploads.",
               (double)bytes);
  write_metric(out, "traced_store_limit_bytes", "gauge", "--max-store-size; 0 for none.",
               (double)quota_limit(service->quota));
  struct statvfs disk;
  if (statvfs(store_work_directory(service->store), &disk) == 0) {
    write_metric(out, "traced_disk_free_bytes", "gauge", "Room on the store's disk.",
                 (double)disk.f_bavail * (double)disk.f_frsize);
  }
  return true;
}

static void write_import_metrics(Worker *worker, Buffer *out) {
  WorkerCounts counts = worker_counts(worker, NULL);
  write_metric(out, "traced_imports_waiting", "gauge", "Imports in the queue.",
               (double)counts.waiting);
  write_metric(out, "traced_imports_running", "gauge", "Imports in progress.",
               (double)counts.running);
  write_metric(out, "traced_imports_succeeded_total", "counter", "Imports that became ready.",
               (double)counts.imported);
  write_metric(out, "traced_imports_failed_total", "counter", "Imports that failed.",
               (double)counts.failed);
}

static void write_sharing_metrics(const Service *service, Buffer *out) {
  SlotCounts slots = slots_counts(service->slots);
  write_metric(out, "traced_heavy_requests_running", "gauge", "Heavy requests that have a slot.",
               (double)slots.running);
  write_metric(out, "traced_heavy_requests_waiting", "gauge", "Heavy requests that wait for one.",
               (double)slots.waiting);
  write_metric(out, "traced_slot_wait_seconds_total", "counter", "Time spent waiting for a slot.",
               slots.waited_seconds);
  MemoryCounts memory = memory_pool_counts();
  write_metric(out, "traced_memory_limit_bytes", "gauge", "--max-memory; 0 for none.",
               (double)limits.total_memory);
  write_metric(out, "traced_memory_bytes", "gauge", "Memory of the daemon and its query processes.",
               (double)memory.in_use);
  write_metric(out, "traced_memory_granted_bytes", "gauge", "Memory granted to running work.",
               (double)memory.granted);
  write_metric(out, "traced_memory_waiting", "gauge", "Requests and imports that wait for memory.",
               (double)memory.waiting);
  write_metric(out, "traced_memory_wait_seconds_total", "counter", "Time spent waiting for memory.",
               memory.waited_seconds);
}

static bool write_publishing_metrics(Backlog *backlog, Buffer *out, Error *error) {
  BacklogCounts counts;
  if (!backlog) return true;
  if (!backlog_count(backlog, &counts, error)) return false;
  write_metric(out, "traced_clickhouse_backlog", "gauge", "Traces that wait to be published.",
               (double)counts.waiting);
  write_metric(out, "traced_clickhouse_up", "gauge", "1 if the last attempt to publish succeeded.",
               counts.is_up);
  write_metric(out, "traced_clickhouse_published_total", "counter",
               "Traces that were published or relabelled.", (double)counts.published);
  write_metric(out, "traced_clickhouse_rows_total", "counter", "Rows that were published.",
               (double)counts.rows);
  write_metric(out, "traced_clickhouse_failures_total", "counter",
               "Attempts to publish that failed.", (double)counts.failures);
  return true;
}

static bool count_entry(void *count, const char *name, Error *error) {
  (void)name, (void)error;
  ++*(double *)count;
  return true;
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// These have the names that Prometheus's own client libraries use.
static void write_process_metrics(Buffer *out) {
  Error ignored = {0};
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  write_metric(out, "process_cpu_seconds_total", "counter", "User and system time.",
               seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
  write_metric(out, "process_resident_memory_bytes", "gauge", "Resident memory.",
               (double)process_memory().resident);
  double descriptors = 0;
  if (directory_visit("/proc/self/fd", count_entry, &descriptors, &ignored)) {
    write_metric(out, "process_open_fds", "gauge", "Open file descriptors.", descriptors);
  }
}

bool route_metrics(Request *request, Error *error) {
  Service *service = request->service;
  Buffer out = {0};
  write_metric_head(&out, "traced_build_info", "gauge", "The release.");
  buffer_add(&out, TEXT("traced_build_info{version=\"" PACKAGE_VERSION "\"} 1\n"));
  ConnectionCounts connections = connections_counts(service->connections);
  write_metric(&out, "traced_http_connections", "gauge", "Open connections.",
               (double)connections.open);
  write_metric(&out, "traced_http_connections_dropped_total", "counter",
               "Connections that gave way to others, or whose request was overdue.",
               (double)connections.dropped);
  statistics_write(service->statistics, &out);
  write_import_metrics(service->worker, &out);
  write_sharing_metrics(service, &out);
  write_process_metrics(&out);
  bool ok =
      write_store_metrics(service, &out, error) &&
      write_publishing_metrics(service->backlog, &out, error) &&
      reply_buffer(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", &out, error);
  buffer_free(&out);
  return ok;
}

#include "base/log.h"
#include "cli/choosing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "fleet/publisher.h"
#include "fleet/removal.h"
#include "fleet/schema.h"

// What to publish. A run brings its files.
typedef struct {
  Store *store;
  Interner seen;
  Buffer ids;  // TraceId
} IdList;

static bool add_id(IdList *list, TraceId id, Error *error) {
  uint32_t known = interner_count(&list->seen);
  if (interner_add(&list->seen, KEY_OF(id), error) > known) BUFFER_PUSH(&list->ids, id);
  return buffer_check(&list->ids, error) && !error_occurred(error);
}

static bool add_entry(IdList *list, const Entry *entry, Error *error) {
  Buffer files = {0};
  bool ok = !entry_is_run(entry) || list_run_files(list->store, entry->id, &files, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(TraceId, &files); i++) {
    ok = add_id(list, BUFFER_ITEMS(TraceId, &files)[i], error);
  }
  buffer_free(&files);
  return ok && add_id(list, entry->id, error);
}

static bool add_if_ready(void *list, Entry *entry, Error *error) {
  return entry->state != STATE_READY || add_entry(list, entry, error);
}

typedef struct {
  IdList list;
  size_t counts[PUBLICATION_KIND_COUNT];
} Publishing;

static void add_operand(void *context, TraceJob *job, Error *error) {
  Publishing *publishing = context;
  if (error_occurred(&job->failure)) {
    log_line("%s", job->failure.message);
    publishing->counts[PUBLICATION_FAILED]++;
  } else {
    add_entry(&publishing->list, &job->entry, error);
  }
}

static bool choose(Publishing *publishing, ChosenTraces *chosen, const Options *options,
                   Error *error) {
  Store *store = publishing->list.store;
  if (!options->operand_count) {
    return catalog_visit_selected(store_catalog(store), &options->selector, add_if_ready,
                                  &publishing->list, error);
  }
  return choose_traces(chosen, options, store, options->operand_count, error) &&
         trace_set_visit(&chosen->set, &(TraceVisitor){0, NULL, add_operand, publishing}, error);
}

static void count_publication(void *context, const Publication *publication) {
  Publishing *publishing = context;
  publishing->counts[publication->kind]++;
}

static bool publish(Publishing *publishing, const Options *options, ClickHouse *server,
                    Error *error) {
  const Buffer *ids = &publishing->list.ids;
  const size_t *counts = publishing->counts;
  Publisher publisher = {publishing->list.store,
                         server,
                         {options->strict, (size_t)options->jobs, .report = console_report},
                         options->server.fleet.publishes_events,
                         .revives = options->operand_count > 0,
                         count_publication,
                         publishing};
  bool ok =
      publisher_publish(&publisher, BUFFER_ITEMS(TraceId, ids), BUFFER_COUNT(TraceId, ids), error);
  if (ok) {
    log_line("traces published: %zu, in %llu rows; relabelled: %zu; unchanged: %zu",
             counts[PUBLICATION_UPLOADED], (unsigned long long)publisher.uploader.row_count,
             counts[PUBLICATION_RELABELLED], counts[PUBLICATION_UNCHANGED]);
  }
  publisher_free(&publisher);
  return ok;
}

static bool purge(ClickHouse *server, Error *error) {
  size_t count;
  if (!fleet_purge(server, &count, error)) return false;
  log_line("uploads that this server is dropping: %zu", count);
  return true;
}

bool command_publish(const Options *options, Store *store, Error *error) {
  const FleetSettings *settings = &options->server.fleet;
  ClickHouse *server = clickhouse_open(settings, (Progress){.report = console_report}, 0, error);
  Publishing publishing = {.list.store = store};
  ChosenTraces chosen = {0};
  FleetSchema schema;
  bool ok = server && fleet_schema_create(&schema, server, settings->cluster, error) &&
            choose(&publishing, &chosen, options, error) &&
            publish(&publishing, options, server, error) &&
            (!options->purges || purge(server, error));
  chosen_traces_free(&chosen);
  interner_free(&publishing.list.seen);
  buffer_free(&publishing.list.ids);
  clickhouse_close(server);
  size_t failed = publishing.counts[PUBLICATION_FAILED];
  return ok && (!failed || FAIL(error, ERROR_BAD_INPUT, "traces not published: %zu", failed));
}

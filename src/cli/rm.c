#include "base/log.h"
#include "cli/choosing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/list.h"
#include "cli/operands.h"
#include "fleet/removal.h"

static bool remove_operands(const Options *options, Store *store, Error *error) {
  for (size_t i = 0; i < options->operand_count; i++) {
    Entry entry = {0};
    Error failure = {0};
    if (operand_find_id(store, options->operands[i], &entry, &failure) &&
        store_remove(store, entry.id, &failure)) {
      operand_log_if_label(options->operands[i], &entry);
    } else {
      console_defer_failure(error, &failure);
    }
    entry_clear(&entry);
  }
  return !error_occurred(error);
}

static bool remove_ids(Store *store, const TraceId *ids, size_t count, Error *error) {
  size_t removed = 0;
  for (size_t i = 0; i < count && !console_stop_signal(); i++) {
    Error failure = {0};
    if (store_remove(store, ids[i], &failure)) {
      removed++;
    } else {
      console_defer_failure(error, &failure);
    }
  }
  log_line("traces removed: %zu", removed);
  return removed == count || FAIL(error, ERROR_CANCELLED, "cancelled");
}

// ClickHouse goes first, so that the command can be repeated if it is down. Traces that other
// servers have published are not in this store.
static bool remove_published(const Options *options, Store *store, const TraceId *ids, size_t count,
                             Error *error) {
  Progress progress = {.report = console_report};
  ClickHouse *server = clickhouse_open(&options->server.fleet, progress, 0, error);
  Buffer all_ids = {0};
  bool ok = server && fleet_delete(server, ids, count, &all_ids, error);
  size_t removed = 0;
  for (size_t i = 0; ok && i < BUFFER_COUNT(TraceId, &all_ids); i++) {
    Entry entry = {0};
    TraceId id = BUFFER_ITEMS(TraceId, &all_ids)[i];
    if (catalog_find(store_catalog(store), id.text, &entry, &(Error){0})) {
      ok = store_remove(store, id, error);
      removed++;
    }
    entry_clear(&entry);
  }
  if (ok) log_line("traces removed from ClickHouse: %zu; from this store: %zu", count, removed);
  buffer_free(&all_ids);
  clickhouse_close(server);
  return ok;
}

static bool remove_published_operands(const Options *options, Store *store, Error *error) {
  ChosenTraces chosen = {0};
  Buffer ids = {0};
  bool ok = choose_published(&chosen, options, store, options->operand_count, error);
  for (size_t i = 0; i < records_count(&chosen.fleet.records); i++) {
    TraceId id = records_get(&chosen.fleet.records, i).id;
    BUFFER_PUSH(&ids, id);
  }
  ok = ok && buffer_check(&ids, error) &&
       remove_published(options, store, BUFFER_ITEMS(TraceId, &ids), BUFFER_COUNT(TraceId, &ids),
                        error);
  buffer_free(&ids);
  chosen_traces_free(&chosen);
  return ok;
}

// Removes exactly the traces that it has listed, even if more arrive meanwhile.
static bool remove_selected(const Options *options, Store *store, Error *error) {
  Buffer ids = {0};
  bool ok = list_print(options, store, &ids, error);
  size_t count = BUFFER_COUNT(TraceId, &ids);
  if (ok && count && !options->confirms) {
    ok = FAIL(error, ERROR_USAGE, "nothing was removed; --yes removes the %zu listed", count);
  }
  const TraceId *listed = BUFFER_ITEMS(TraceId, &ids);
  ok = ok && (options->server.fleet.url ? remove_published(options, store, listed, count, error)
                                        : remove_ids(store, listed, count, error));
  buffer_free(&ids);
  return ok;
}

bool command_rm(const Options *options, Store *store, Error *error) {
  bool has_ids = options->operand_count;
  if (has_ids != selector_is_empty(&options->selector)) {
    return FAIL(error, ERROR_USAGE, "rm takes %s",
                has_ids ? "ids or selectors, not both" : "at least one id, or a selector");
  }
  if (has_ids && options->server.fleet.url) return remove_published_operands(options, store, error);
  return (has_ids ? remove_operands : remove_selected)(options, store, error);
}

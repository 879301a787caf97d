#include "cli/choosing.h"

#include "base/log.h"
#include "base/parallel_jobs.h"
#include "cli/console.h"
#include "cli/operands.h"

typedef struct {
  ChosenTraces *chosen;
  const Options *options;
  size_t count;
  size_t begun;
  atomic_size_t ended;
  Error *error;
} Operands;

static bool begin_operand(void *context, void *job) {
  Operands *operands = context;
  OperandImport *import = job;
  if (operands->begun == operands->count || error_occurred(operands->error)) return false;
  *import = (OperandImport){operands->options, operands->chosen->set.store, false, &operands->ended,
                            .index = operands->begun++};
  operand_import_begin_any(import, operands->options->operands + import->index);
  return true;
}

static void import_operand(void *import) { operand_import_run(import); }

static void end_operand(void *context, void *job) {
  Operands *operands = context;
  OperandImport *import = job;
  ChosenTraces *chosen = operands->chosen;
  Error *error = operands->error;
  const char *operand = operands->options->operands[import->index];
  Entry entry = {0};
  Error failure = {0};
  if (operand_import_end(import, &entry, &failure)) {
    if (operand_is_single_use(&entry)) BUFFER_PUSH(&chosen->single_use, entry.id);
    trace_set_add(&chosen->set, &entry, error);
  } else {
    trace_set_add_failed(&chosen->set, operand, &failure, error);
  }
  if (console_stop_signal()) error_set(error, ERROR_CANCELLED, "cancelled");
  entry_clear(&entry);
  operands->ended++;
}

static TraceSet empty_set(const Options *options, Store *store) {
  return (TraceSet){store, .options = {options->strict, (size_t)options->jobs, console_report}};
}

bool choose_published(ChosenTraces *chosen, const Options *options, Store *store, size_t count,
                      Error *error) {
  FleetSet *fleet = &chosen->fleet;
  chosen->set = empty_set(options, store);
  bool ok =
      fleet_set_open(fleet, &options->server.fleet, &chosen->set, &options->selection, 0, error);
  fleet->needs_summaries |= !options->each && !options->together;
  if (!count) return ok && fleet_set_select(fleet, &options->selector, error);
  for (size_t i = 0; ok && i < count; i++) {
    const char *id = operand_as_id(options->operands[i]);
    ok = id ? fleet_set_add(fleet, id, error)
            : FAIL(error, ERROR_USAGE, "with --clickhouse a trace is an id or a label, not %s",
                   options->operands[i]);
  }
  return ok;
}

bool choose_traces(ChosenTraces *chosen, const Options *options, Store *store, size_t count,
                   Error *error) {
  TraceSet *set = &chosen->set;
  *set = empty_set(options, store);
  if (!count) {
    return trace_set_select(set, &options->selector, error) && trace_set_check_any(set, error);
  }
  Operands operands = {chosen, options, count, .error = error};
  ParallelJobs jobs = {sizeof(OperandImport), begin_operand, import_operand, end_operand,
                       &operands};
  return run_parallel_jobs(&jobs, set->options.jobs, error) &&
         buffer_check(&chosen->single_use, error) && !error_occurred(error);
}

void chosen_traces_free(ChosenTraces *chosen) {
  for (size_t i = 0; i < BUFFER_COUNT(TraceId, &chosen->single_use); i++) {
    store_remove(chosen->set.store, BUFFER_ITEMS(TraceId, &chosen->single_use)[i], &(Error){0});
  }
  buffer_free(&chosen->single_use);
  fleet_set_free(&chosen->fleet);
  trace_set_free(&chosen->set);
}

static bool log_failure(void *context, Text message, Error *error) {
  (void)context, (void)error;
  log_line("%s", message.data);
  return true;
}

bool report_failed_traces(const Outcomes *outcomes, Error *error) {
  outcomes_visit_failures(outcomes, log_failure, NULL, error);
  if (outcomes->failed) {
    error_set(error, ERROR_BAD_INPUT, "%zu of %zu traces failed", outcomes->failed,
              outcomes->count);
  }
  return !error_occurred(error);
}

#include "cli/command_input.h"

#include "cli/console.h"
#include "cli/operands.h"

static bool open_sum(CommandInput *input, const Options *options, Error *error) {
  TraceSum *sum = &input->sum;
  *sum = (TraceSum){&input->chosen.set, &options->selection, options->export_format,
                    .has_base = options->base != NULL};
  FleetSet *fleet = &input->chosen.fleet;
  if (!(fleet->server ? fleet_sum_plan(fleet, sum, error) && fleet_sum_open(fleet, sum, error)
                      : trace_sum_plan(sum, error) && trace_sum_open(sum, error)))
    return false;
  entry_set_name(&input->entry, text_of(sum->entry.name));
  input->analysis.trace = sum->trace;
  return true;
}

static bool open_operands(CommandInput *input, const Options *options, size_t count, bool listed,
                          Error *error) {
  Store *store = input->store;
  Entry *entry = &input->entry;
  if (options->server.fleet.url) {
    FleetSet *fleet = &input->chosen.fleet;
    return choose_published(&input->chosen, options, store, count, error) &&
           fleet_set_check_any(fleet, error) &&
           (options->each ? fleet_set_offer(fleet, error) : open_sum(input, options, error));
  }
  if (options->each || options->together) {
    return choose_traces(&input->chosen, options, store, count, error) &&
           (options->each || open_sum(input, options, error));
  }
  bool found = count > 1 || listed
                   ? operands_merge(options, store, count, listed, entry, error)
                   : operand_find_trace(options, store, options->operands[0], NULL, entry, error);
  return found && (input->analysis.trace = operand_open_trace(options, store, entry, error));
}

// The ids of all that is compared, as catalog_find_base takes them.
static bool list_compared(const CommandInput *input, const Options *options, size_t count,
                          Buffer *ids, Error *error) {
  buffer_add(ids, text_of(input->entry.id.text));
  bool is_merge = count > 1 && !options->each && !options->together;
  for (size_t i = 0; is_merge && i < count; i++) {
    if (!operand_list_ids(input->store, options->operands[i], ids, error)) return false;
  }
  return trace_set_list_ids(&input->chosen.set, ids, error);
}

static bool open_base(CommandInput *input, const Options *options, size_t count, Error *error) {
  Entry *base = &input->base_entry;
  FleetSet *fleet = &input->chosen.fleet;
  if (fleet->server && operand_as_id(options->base)) {
    if (!fleet_set_open_base(fleet, operand_as_id(options->base), base, error)) return false;
    operand_log_if_label(options->base, base);
    input->analysis.base = fleet->base;
    return true;
  }
  Buffer compared = {0};
  bool ok = list_compared(input, options, count, &compared, error) &&
            operand_find_trace(options, input->store, options->base, compared.data, base, error) &&
            (input->analysis.base = operand_open_trace(options, input->store, base, error));
  buffer_free(&compared);
  return ok;
}

bool command_input_open(CommandInput *input, const Options *options, Store *store, size_t count,
                        bool listed, Error *error) {
  input->store = store;
  input->progress.report = console_report;
  input->analysis =
      (AnalysisRequest){.selection = &options->selection, .progress = &input->progress};
  return open_operands(input, options, count, listed, error) &&
         (!options->base || open_base(input, options, count, error));
}

static void release(Store *store, Entry *entry, Trace *trace) {
  if (trace && operand_is_single_use(entry)) store_remove(store, entry->id, &(Error){0});
  trace_close(trace);
  entry_clear(entry);
}

bool command_input_close(CommandInput *input, Error *error) {
  bool ok = report_failed_traces(&input->sum.outcomes, error);
  release(input->store, &input->entry, input->sum.trace ? NULL : input->analysis.trace);
  release(input->store, &input->base_entry, input->chosen.fleet.base ? NULL : input->analysis.base);
  trace_sum_free(&input->sum);
  chosen_traces_free(&input->chosen);
  return ok;
}

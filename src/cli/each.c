#include "multi/each.h"

#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/destination.h"

bool command_each(const Options *options, Store *store, const EachQuery *query, Error *error) {
  CommandInput input = {0};
  Destination destination;
  Outcomes outcomes = {0};
  EachRequest request = {&input.chosen.set, options->format, &destination.output,
                         &outcomes,         console_width(), .logs_unmatched = true};
  const Entry *base = options->base ? &input.base_entry : NULL;
  bool ok =
      destination_open(&destination, options->output, error) &&
      command_input_open(&input, options, store, options_trace_count(options), false, error) &&
      (query ? each_query(&request, *query, error)
             : each_top(&request, &options->selection, base, error)) &&
      destination_finish(&destination, error);
  ok = report_failed_traces(&outcomes, error) && ok;
  outcomes_free(&outcomes);
  destination_close(&destination);
  return command_input_close(&input, error) && ok;
}

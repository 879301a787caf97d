#include "multi/each.h"

#include <unistd.h>

#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"

static bool write_to_stdout(void *context, Text bytes, Error *error) {
  (void)context;
  return console_write(STDOUT_FILENO, bytes, error);
}

bool command_each(const Options *options, Store *store, const EachQuery *query, Error *error) {
  CommandInput input = {0};
  Output output = {.write = write_to_stdout};
  Outcomes outcomes = {0};
  EachRequest request = {&input.chosen.set, options->format, &output,
                         &outcomes,         console_width(), .logs_unmatched = true};
  const Entry *base = options->base ? &input.base_entry : NULL;
  bool ok =
      command_input_open(&input, options, store, options_trace_count(options), false, error) &&
      (query ? each_query(&request, *query, error)
             : each_top(&request, &options->selection, base, error));
  ok = report_failed_traces(&outcomes, error) && ok;
  outcomes_free(&outcomes);
  output_free(&output);
  return command_input_close(&input, error) && ok;
}

#include "base/log.h"
#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "export/gate_report.h"
#include "export/top_rows.h"

// A table is read by a person, so it always gets the summary. CSV and JSON get it only when frames
// were filtered, which the rows do not show.
static void log_summary(const Options *options, const Top *top) {
  if (options->format != ROWS_TABLE && !selection_filters_frames(&options->selection)) return;
  Buffer note = {0};
  profile_summary_text(&top->profile, &note);
  top_describe_limit(top, &note);
  if (buffer_pad(&note)) log_line("%s", note.data);
  buffer_free(&note);
}

// Every format but the table is likely to go to a file, while the job's log should have the reason.
static void log_gate(const Gate *gate, const Top *top) {
  Buffer note = {0};
  gate_describe(gate, top, "", &note);
  if (buffer_pad(&note)) log_line("%s", note.data);
  buffer_free(&note);
  GateWarnings warnings = gate_warnings(gate, top);
  for (size_t i = 0; i < warnings.count; i++) log_line("warning: %s", warnings.texts[i]);
}

static bool print_top(const Options *options, Top *top, const Gate *gate, const Entry *base,
                      Error *error) {
  TopOutput output = {options->format, console_width(), .gate = *gate};
  Buffer out = {0};
  bool ok = (!gate->is_on || gate_judge(&output.gate, top, base, error)) &&
            top_write(top, &output, &out, error) && console_flush(&out, error);
  buffer_free(&out);
  if (!ok) return false;
  if (!top_output_is_report(&output)) log_summary(options, top);
  unmatched_log(&top->profile.unmatched);
  if (gate->is_on && options->format != ROWS_TABLE) log_gate(&output.gate, top);
  if (gate_has_failed(&output.gate)) console_exit_status = EXIT_GATE_FAILED;
  return true;
}

bool command_top(const Options *options, Store *store, Error *error) {
  if (options->each) return command_each(options, store, NULL, error);
  CommandInput input = {0};
  Top top = {0};
  Gate gate;
  bool ok = gate_init(&gate, options->fail_above, options->min_share, options->base, error) &&
            command_input_open(&input, options, store, options->operand_count, false, error) &&
            top_build(&top, &input.analysis, error) &&
            print_top(options, &top, &gate, &input.base_entry, error);
  top_free(&top);
  return command_input_close(&input, error) && ok;
}

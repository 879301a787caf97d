#include "base/log.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"
#include "export/top_rows.h"

// A table is read by a person, so it always gets the summary. CSV and JSON get it only when frames
// were filtered, which the rows do not show.
static void log_summary(const Options *options, const Top *top) {
  if (options->format != ROWS_TABLE && !selection_filters_frames(&options->selection)) return;
  Buffer note = {0};
  profile_summary_text(&top->profile, &note);
  if (top->unlimited > top_row_count(top)) {
    buffer_printf(&note, "; %zu of %zu rows shown", top_row_count(top), top->unlimited);
  }
  if (buffer_pad(&note)) log_line("%s", note.data);
  buffer_free(&note);
}

bool command_top(const Options *options, Store *store, Error *error) {
  CommandInput input = {0};
  Top top = {0};
  Buffer out = {0};
  bool ok = command_input_open(&input, options, store, options->operand_count, false, error) &&
            top_build(&top, &input.analysis, error) &&
            top_write(&top, options->format, false, &out, error) && console_flush(&out, error);
  if (ok) log_summary(options, &top);
  buffer_free(&out);
  top_free(&top);
  command_input_close(&input);
  return ok;
}

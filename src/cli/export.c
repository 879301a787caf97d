// The commands export and merge. They are together because `merge -o` also exports.
#include <unistd.h>

#include "base/log.h"
#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/destination.h"

static bool check_terminal_output(const ExportFormat *format, const Destination *destination,
                                  Error *error) {
  return !format || !format->is_binary || destination->directory || !isatty(destination->fd) ||
         FAIL(error, ERROR_USAGE, "%s is not text; write it to a %s with -o", format->name,
              format->has_several_files ? "directory" : "file");
}

static bool write_export(const CommandInput *input, const ExportFormat *format,
                         Destination *destination, Error *error) {
  Buffer note = {0};
  Export export = {&input->analysis,
                   input->entry.name,
                   store_work_directory(input->store),
                   &destination->output,
                   &note,
                   error,
                   .prefers_totals = input->sum.trace != NULL,
                   .trace_id = input->entry.id.text,
                   .directory = destination->directory};
  Unmatched unmatched = {0};
  bool ok = check_terminal_output(format, destination, error) && export_run(format, &export) &&
            unmatched_find(&unmatched, &input->analysis, error) &&
            destination_commit(destination, error);
  if (ok && note.size && buffer_pad(&note)) log_line("%s", note.data);
  if (ok) unmatched_log(&unmatched);
  buffer_free(&note);
  return ok;
}

// Called before importing, so that a bad destination fails before the slow part.
static bool open_destination(const Options *options, Destination *destination, Error *error) {
  const ExportFormat *format = options->export_format;
  return (format && format->has_several_files ? destination_open_for_files : destination_open)(
             destination, options->output, error) &&
         check_terminal_output(format, destination, error);
}

bool command_export(const Options *options, Store *store, Error *error) {
  CommandInput input = {0};
  Destination destination;
  bool ok = open_destination(options, &destination, error) &&
            command_input_open(&input, options, store, options->operand_count, false, error) &&
            write_export(&input, options->export_format, &destination, error);
  destination_close(&destination);
  return command_input_close(&input, error) && ok;
}

static const ExportFormat *choose_format(const Options *options, Trace *trace, Error *error) {
  const ExportFormat *format = options->export_format;
  if (format || (format = export_format_of(trace, error))) return format;
  log_line("writing speedscope, since the inputs share no format that traced can write; "
           "--format chooses another");
  return export_format_named("speedscope");
}

static bool print_id(const Options *options, const Entry *entry, Error *error) {
  bool shares_stdout = options->output && !strcmp(options->output, "-");
  return console_write(shares_stdout ? STDERR_FILENO : STDOUT_FILENO,
                       text_of(path_format("%s\n", entry->id.text).text), error);
}

bool command_merge(const Options *options, Store *store, Error *error) {
  CommandInput input = {0};
  Destination destination;
  bool ok =
      open_destination(options, &destination, error) &&
      command_input_open(&input, options, store, options->operand_count, true, error) &&
      print_id(options, &input.entry, error) &&
      (!options->output || write_export(&input, choose_format(options, input.analysis.trace, error),
                                        &destination, error));
  destination_close(&destination);
  return command_input_close(&input, error) && ok;
}

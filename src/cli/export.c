// export, and merge, which may end in one.
#include <unistd.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/destination.h"
#include "cli/operands.h"

static bool suits(const ExportFormat *format, const Destination *destination, Error *error) {
  return !format || !format->is_binary || !isatty(destination->fd) ||
         FAIL(error, ERROR_USAGE, "%s is not text; write it to a file with -o", format->name);
}

static bool write_out(const Subject *subject, const ExportFormat *format, Destination *destination,
                      Error *error) {
  Buffer note = {0};
  Export export = {&subject->analysis,
                   subject->entry.name,
                   store_work_directory(subject->store),
                   &destination->output,
                   &note,
                   error};
  bool ok = suits(format, destination, error) && export_run(format, &export) &&
            destination_keep(destination, error);
  if (ok && note.size && buffer_pad(&note)) log_line("%s", note.data);
  buffer_free(&note);
  return ok;
}

// Before any import, which may take long.
static bool open_destination(const Options *options, Destination *destination, Error *error) {
  return destination_open(destination, options->output, error) &&
         suits(options->export_format, destination, error);
}

bool command_export(const Options *options, Store *store, Error *error) {
  Subject subject = {0};
  Destination destination;
  bool ok = open_destination(options, &destination, error) &&
            subject_open(&subject, options, store, options->operand_count, false, error) &&
            write_out(&subject, options->export_format, &destination, error);
  destination_close(&destination);
  subject_close(&subject);
  return ok;
}

static const ExportFormat *choose_format(const Options *options, Trace *trace, Error *error) {
  const ExportFormat *format = options->export_format;
  if (format || (format = export_format_of(trace, error))) return format;
  log_line("writing speedscope, since the inputs have no one format that traced writes; "
           "--format chooses another");
  return export_format_named("speedscope");
}

static bool print_id(const Options *options, const Entry *entry, Error *error) {
  bool shares_stdout = options->output && !strcmp(options->output, "-");
  return console_write(shares_stdout ? STDERR_FILENO : STDOUT_FILENO,
                       text_of(path_format("%s\n", entry->id.text).text), error);
}

bool command_merge(const Options *options, Store *store, Error *error) {
  Subject subject = {0};
  Destination destination;
  bool ok = open_destination(options, &destination, error) &&
            subject_open(&subject, options, store, options->operand_count, true, error) &&
            print_id(options, &subject.entry, error) &&
            (!options->output ||
             write_out(&subject, choose_format(options, subject.analysis.trace, error),
                       &destination, error));
  destination_close(&destination);
  subject_close(&subject);
  return ok;
}

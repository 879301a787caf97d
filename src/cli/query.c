#include "sql/query.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/destination.h"
#include "cli/operands.h"
#include "fleet/remote_query.h"

enum { BATCH_SIZE = 64 << 10 };

static bool read_sql(const Options *options, Buffer *sql, Error *error) {
  const char *file = options->sql_file;
  if (!file)
    return buffer_add(sql, text_of(options->operands[options->operand_count - 1])) ||
           FAIL_MEMORY(error);
  if (!strcmp(file, "-")) {
    for (size_t i = 0; i < options->operand_count; i++) {
      if (strcmp(options->operands[i], "-") != 0) continue;
      return FAIL(error, ERROR_USAGE, "standard input cannot be both the trace and the SQL");
    }
    return file_read_all(STDIN_FILENO, sql, error);
  }
  int fd = open(file, O_RDONLY | O_CLOEXEC);
  bool ok = (fd >= 0 || FAIL_ERRNO(error, "cannot open it")) && file_read_all(fd, sql, error);
  if (fd >= 0) close(fd);
  return ok || operand_prefix_error(file, error);
}

// The rows before a failure are written too, so the failure is kept apart until then.
static bool flush_after(const Error *failure, Output *output, Error *error) {
  bool ok = output_flush(output, error_occurred(failure) ? &(Error){0} : error);
  return error_occurred(failure) ? FAIL_WITH(error, failure) : ok;
}

static bool print_rows(Trace *trace, const EachQuery *asked, RowFormat format, Output *output,
                       Error *error) {
  QueryOptions options = {format, asked->pool, asked->time_limit,
                          .progress.report = console_report};
  Query *query = query_start(trace, asked->sql, options, error);
  bool ok = query && query_write(query, &output->pending, BATCH_SIZE, error) &&
            output_flush(output, error);
  while (ok && !query_is_finished(query)) {
    Error failure = {0};
    query_write(query, &output->pending, BATCH_SIZE, &failure);
    ok = flush_after(&failure, output, error);
  }
  query_destroy(query);
  return ok;
}

static bool query_operands(const Options *options, Store *store, const EachQuery *query,
                           Error *error) {
  CommandInput input = {0};
  Destination destination;
  bool ok =
      destination_open(&destination, options->output, error) &&
      command_input_open(&input, options, store, options_trace_count(options), false, error) &&
      print_rows(input.analysis.trace, query, options->format, &destination.output, error) &&
      destination_finish(&destination, error);
  destination_close(&destination);
  return command_input_close(&input, error) && ok;
}

typedef struct {
  RowWriter writer;
  Destination destination;
} Printer;

static bool print_row(void *context, const Value *cells, size_t count, Error *error) {
  Printer *printer = context;
  Output *output = &printer->destination.output;
  rows_write(&printer->writer, cells, count, &output->pending);
  return rows_check(&printer->writer, &output->pending, error) &&
         output_flush_if_full(output, error);
}

static bool print_remote_rows(ClickHouse *server, Text sql, Printer *printer, Error *error) {
  Output *output = &printer->destination.output;
  Error failure = {0};
  if (remote_query(server, sql, print_row, printer, &failure))
    return rows_flush_all(&printer->writer, output, error);
  if (printer->writer.written) rows_finish(&printer->writer, &failure, &output->pending);
  return flush_after(&failure, output, error);
}

static bool query_clickhouse(const Options *options, Error *error) {
  Printer printer = {.writer.format = options->format};
  Buffer sql = {0};
  ClickHouse *server = clickhouse_open(&options->server.fleet, (Progress){.report = console_report},
                                       options->server.query_timeout, error);
  bool ok = server && destination_open(&printer.destination, options->output, error) &&
            read_sql(options, &sql, error) &&
            print_remote_rows(server, buffer_text(&sql), &printer, error) &&
            destination_finish(&printer.destination, error);
  rows_free(&printer.writer);
  destination_close(&printer.destination);
  buffer_free(&sql);
  clickhouse_close(server);
  return ok;
}

bool command_query(const Options *options, Store *store, Error *error) {
  if (options->server.fleet.url) return query_clickhouse(options, error);
  Buffer sql = {0};
  EachQuery query = {.then = text_of(options->then_sql),
                     .time_limit = options->server.query_timeout};
  // Only in a process of its own can a query be ended at any point.
  bool ok = read_sql(options, &sql, error) &&
            (!query.time_limit || (query.pool = sql_pool_create(error)));
  query.sql = buffer_text(&sql);
  ok = ok && (options->each ? command_each : query_operands)(options, store, &query, error);
  sql_pool_destroy(query.pool);
  buffer_free(&sql);
  return ok;
}

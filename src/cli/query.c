#include "sql/query.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"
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

static bool print_rows(Trace *trace, const EachQuery *asked, RowFormat format, Error *error) {
  QueryOptions options = {format, asked->pool, asked->time_limit,
                          .progress.report = console_report};
  Query *query = query_start(trace, asked->sql, options, error);
  Buffer out = {0};
  bool ok = query != NULL;
  for (bool is_first = true; ok && !query_is_finished(query); is_first = false) {
    ok = query_write(query, &out, BATCH_SIZE, error);
    if (ok || !is_first) ok = console_flush(&out, error) && ok;
  }
  buffer_free(&out);
  query_destroy(query);
  return ok;
}

static bool query_operands(const Options *options, Store *store, const EachQuery *query,
                           Error *error) {
  CommandInput input = {0};
  bool ok =
      command_input_open(&input, options, store, options_trace_count(options), false, error) &&
      print_rows(input.analysis.trace, query, options->format, error);
  return command_input_close(&input, error) && ok;
}

typedef struct {
  RowWriter writer;
  Buffer out;
} Printer;

static bool print_row(void *context, const Value *cells, size_t count, Error *error) {
  Printer *printer = context;
  rows_write(&printer->writer, cells, count, &printer->out);
  return printer->out.size < BATCH_SIZE || console_flush(&printer->out, error);
}

static bool query_clickhouse(const Options *options, Error *error) {
  Printer printer = {.writer.format = options->format};
  Buffer sql = {0};
  ClickHouse *server = clickhouse_open(&options->server.fleet, (Progress){.report = console_report},
                                       options->server.query_timeout, error);
  bool ok = server && read_sql(options, &sql, error) &&
            remote_query(server, buffer_text(&sql), print_row, &printer, error);
  if (printer.writer.written) {
    rows_finish(&printer.writer, ok ? NULL : error, &printer.out);
    ok = console_flush(&printer.out, error) && ok;
  }
  rows_free(&printer.writer);
  BUFFERS_FREE(&printer.out, &sql);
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

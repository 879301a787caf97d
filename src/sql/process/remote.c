#include "sql/process/remote.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/limits.h"
#include "base/priority.h"
#include "sql/process/channel.h"
#include "sql/process/child.h"

enum { POLL_MILLISECONDS = 50 };

struct Remote {
  SetUp set_up;  // first, so that its functions find the rest
  QueryOptions *options;
  SqlProcess *process;  // NULL once the query has ended
  Channel channel;
  size_t column_count;
  bool has_columns;
};

static bool wait_for_child(void *context, int fd, short events, Error *error) {
  Remote *remote = context;
  poll(&(struct pollfd){fd, .events = events}, 1, POLL_MILLISECONDS);
  Progress *progress = &remote->options->progress;
  if (monotonic_seconds() < progress->next_report) return progress_update(progress, 0, error);
  // The report may wait for the request's turn, and the child must not work meanwhile.
  kill(remote->process->pid, SIGSTOP);
  bool ok = progress_update(progress, 0, error);
  kill(remote->process->pid, SIGCONT);
  return ok;
}

static void describe_death(const Remote *remote, int status, Error *error) {
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == TIME_LIMIT_SIGNAL) {
    budget_fail_time_limit(remote->options->time_limit, error);
  } else if (signal) {
    error_set(error, ERROR_SYSTEM, "the query's process %s (%s); nothing else is affected",
              signal == SIGKILL || signal == SIGTERM ? "was killed" : "crashed",
              sigdescr_np(signal) ? sigdescr_np(signal) : "unknown signal");
  } else {
    error_set(error, ERROR_SYSTEM, "the query's process crashed (exit status %d)",
              WEXITSTATUS(status));
  }
}

// Ends the process after a failure on this side, or says why it has ended. Always returns false.
static bool give_up(Remote *remote, Error *error) {
  int status = sql_process_end(remote->process);
  remote->process = NULL;
  if (remote->channel.is_closed) {
    *error = (Error){0};
    describe_death(remote, status, error);
  }
  return false;
}

static bool take_end(Remote *remote, const Message *end, Error *error) {
  const Value *fields = end->cells;
  if (end->count != END_FIELD_COUNT || fields[END_MESSAGE].type != VALUE_TEXT ||
      (uint64_t)fields[END_CODE].integer > ERROR_SYSTEM ||
      (uint64_t)fields[END_KEPT_MEMORY].integer > INT64_MAX / 1024) {
    return channel_fail_garbled(error) || give_up(remote, error);
  }
  ErrorCode code = (ErrorCode)fields[END_CODE].integer;
  if (code) error_set(error, code, "%s", fields[END_MESSAGE].text.data);
  if (remote->options->is_invalid && fields[END_IS_INVALID].integer)
    *remote->options->is_invalid = true;
  sql_process_note_memory(remote->process, fields[END_KEPT_MEMORY].integer);
  // After a failure that is not the query's own, the process may be in any state.
  if (code >= ERROR_DAMAGED_STORE || code == ERROR_OVER_LIMIT) {
    sql_process_end(remote->process);
  } else {
    sql_pool_give_back(remote->options->pool, remote->process);
  }
  remote->process = NULL;
  budget_lend(0);
  return !code;
}

static bool grant_memory(Remote *remote, const Message *request, Error *error) {
  int64_t size = request->count == 1 ? request->cells[0].integer : -1;
  if (size < 0 || size > limits.total_memory) return channel_fail_garbled(error);
  // The child too uses a step without asking.
  if (!budget_lend(size + MEMORY_STEP)) return budget_check(error);
  sql_process_note_memory(remote->process, size + MEMORY_STEP);
  return channel_send(&remote->channel, MESSAGE_MEMORY, NO_VALUES, error) &&
         channel_flush(&remote->channel, error);
}

// Returns false at the end of the query, and on failure.
static bool receive(Remote *remote, MessageKind kind, Message *message, Error *error) {
  do {
    if (!channel_receive(&remote->channel, message, error) ||
        (message->kind == MESSAGE_MEMORY && !grant_memory(remote, message, error))) {
      return give_up(remote, error);
    }
  } while (message->kind == MESSAGE_MEMORY);
  if (message->kind == kind) return true;
  if (message->kind != MESSAGE_END) return channel_fail_garbled(error) || give_up(remote, error);
  take_end(remote, message, error);
  return false;
}

static bool send_statement(SetUp *set_up, const char *sql, Error *error) {
  return channel_send(&((Remote *)set_up)->channel, MESSAGE_STATEMENT, VALUES(string_value(sql)),
                      error);
}

static bool send_parameters(SetUp *set_up, const Value *values, size_t count, Error *error) {
  return channel_send(&((Remote *)set_up)->channel, MESSAGE_PARAMETERS, values, count, error);
}

static bool send_query(Remote *remote, const Trace *trace, Text sql, Error *error) {
  const QueryOptions *options = remote->options;
  const Value fields[QUERY_FIELD_COUNT] = {
      [QUERY_SQL] = text_value(sql.data ? sql : TEXT("")),
      [QUERY_TRACE_PATH] = string_value(trace ? trace->path.text : NULL),
      [QUERY_SOURCE_NAME] = string_value(trace ? trace->source_name : NULL),
      [QUERY_WORK_DIRECTORY] = string_value(limits.spill_directory),
      [QUERY_TIME_LIMIT] = real_value(options->time_limit),
      [QUERY_MEMORY_LIMIT] = integer_value(limits.query_memory),
      [QUERY_TOTAL_MEMORY_LIMIT] = integer_value(limits.total_memory),
      [QUERY_DISK_LIMIT] = integer_value(limits.query_disk),
      [QUERY_NESTING_LIMIT] = integer_value(limits.nesting),
      [QUERY_IS_HEAVY] = integer_value(priority_is_lowered()),
      [QUERY_WITH_ORIGINS] = integer_value(options->with_origins),
      [QUERY_ONLY_COMPILES] = integer_value(options->only_compiles),
      [QUERY_KEPT_TABLES] = string_value(options->kept_tables)};
  Channel *channel = &remote->channel;
  return channel_send(channel, MESSAGE_QUERY, fields, QUERY_FIELD_COUNT, error) &&
         (trace || (options->create_tables(options->context, &remote->set_up, error) &&
                    channel_send(channel, MESSAGE_SET_UP_END, NO_VALUES, error))) &&
         channel_flush(channel, error);
}

static bool await_start(Remote *remote, Buffer *origins, Error *error) {
  Message message;
  if (!receive(remote, MESSAGE_STARTED, &message, error)) {
    return !error_occurred(error) &&
           (remote->options->only_compiles || channel_fail_garbled(error));
  }
  if (message.count != 1 || message.cells[0].type != VALUE_TEXT) return channel_fail_garbled(error);
  return buffer_add(origins, message.cells[0].text) || FAIL_MEMORY(error);
}

Remote *remote_start(const Trace *trace, Text sql, QueryOptions *options, Buffer *origins,
                     Error *error) {
  Remote *remote = allocate(sizeof *remote, error);
  if (!remote) return NULL;
  *remote = (Remote){{send_statement, send_parameters}, .options = options};
  remote->process = sql_pool_take(options->pool, trace ? trace->path.text : NULL, error);
  if (remote->process) {
    remote->channel = (Channel){remote->process->answers, remote->process->requests, wait_for_child,
                                .context = remote};
    // A process that has stopped reading may have said why.
    Error failure = {0};
    bool ok = send_query(remote, trace, sql, &failure) || remote->channel.is_closed ||
              FAIL_WITH(error, &failure);
    remote->channel.is_closed = false;
    if (ok && await_start(remote, origins, error)) return remote;
  }
  remote_destroy(remote);
  return NULL;
}

// The writers of rows rely on this.
static bool fits_columns(Remote *remote, const Message *row) {
  if (remote->has_columns) return row->count == remote->column_count;
  remote->has_columns = true;
  remote->column_count = row->count;
  for (size_t i = 0; i < row->count; i++) {
    if (row->cells[i].type != VALUE_TEXT) return false;
  }
  return true;
}

bool remote_next(Remote *remote, const Value **cells, size_t *count, Error *error) {
  Message row;
  if (!remote->process || !receive(remote, MESSAGE_ROW, &row, error)) return false;
  *cells = row.cells;
  *count = row.count;
  return fits_columns(remote, &row) || channel_fail_garbled(error);
}

void remote_destroy(Remote *remote) {
  if (!remote) return;
  if (remote->process) sql_process_end(remote->process);
  channel_free(&remote->channel);
  free(remote);
}

#include "sql/process/child.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/priority.h"
#include "base/process_memory.h"
#include "base/timed_wait.h"
#include "sql/process/channel.h"
#include "sql/query.h"
#include "sql/sandbox.h"

typedef struct {
  Channel channel;
  pthread_mutex_t sending;  // recursive, since making room for a row may ask for memory
  Trace *trace;
  Path work_directory;
  int64_t data_at_start;  // a sanitizer begins with terabytes

  // Of the current query.
  Message request;
  double time_limit;
  atomic_bool awaits_set_up;
  bool is_invalid;
  Error failure;

  // Of the thread that runs it.
  pthread_mutex_t lock;
  pthread_cond_t finished;
  pid_t thread_id;  // 0 unless it is running
} Child;

// A query usually notices by itself that its time is up, and can then give advice. So the timer
// allows a little more. 0 stops it.
static void set_timer(double time_limit) {
  static const double GRACE_SECONDS = 0.25;
  double seconds = time_limit ? fmin(time_limit + GRACE_SECONDS, INT32_MAX) : 0;
  struct timeval time = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = time}, NULL);
}

// The budget stops a query long before this. It is for memory that no budget sees.
static void limit_data(const Child *child) {
  enum { SLACK = 1 << 30 };
  struct rlimit limit;
  int64_t budgeted = limits.query_memory ? limits.query_memory : limits.total_memory;
  if (!budgeted || getrlimit(RLIMIT_DATA, &limit) != 0) return;
  rlim_t wanted = (rlim_t)child->data_at_start + 2 * (rlim_t)budgeted + SLACK;
  if (wanted < limit.rlim_cur) setrlimit(RLIMIT_DATA, &(struct rlimit){wanted, wanted});
}

static void take_limits(Child *child, const Value *fields) {
  child->time_limit = fields[QUERY_TIME_LIMIT].real;
  child->work_directory = path_format("%s", fields[QUERY_WORK_DIRECTORY].text.data);
  limits.query_memory = fields[QUERY_MEMORY_LIMIT].integer;
  limits.total_memory = fields[QUERY_TOTAL_MEMORY_LIMIT].integer;
  limits.query_disk = fields[QUERY_DISK_LIMIT].integer;
  limits.nesting = fields[QUERY_NESTING_LIMIT].integer;
  limits.spill_directory = child->work_directory.text;
  sandbox_set_temporary_directory(limits.spill_directory);
  limit_data(child);
}

static const char *optional_string(Value value) {
  return value.type == VALUE_TEXT ? value.text.data : NULL;
}

static bool open_trace(Child *child, const char *path, const char *source_name, Error *error) {
  const Trace *kept = child->trace;
  if (kept && !strcmp(kept->path.text, path) && trace_file_is_current(kept) &&
      text_equal(text_of(kept->source_name), text_of(source_name))) {
    return true;
  }
  trace_close(child->trace);
  child->trace = trace_open(path, error);
  return child->trace && (!source_name || trace_rename_source(child->trace, source_name, error));
}

// With NULL for `set_up`, the messages are only skipped.
static bool receive_set_up(Child *child, SetUp *set_up, Error *error) {
  Message message;
  while (channel_receive(&child->channel, &message, error)) {
    if (message.kind == MESSAGE_SET_UP_END) {
      child->awaits_set_up = false;
      return true;
    }
    if (set_up && !(message.kind == MESSAGE_STATEMENT
                        ? set_up->prepare(set_up, message.cells[0].text.data, error)
                        : set_up->run(set_up, message.cells, message.count, error))) {
      return false;
    }
  }
  child->channel.is_closed = true;  // it may have stopped in the middle of a message
  return false;
}

static bool create_tables(void *context, SetUp *set_up, Error *error) {
  Child *child = context;
  set_timer(0);
  bool ok = receive_set_up(child, set_up, error);
  set_timer(child->time_limit);
  return ok;
}

static bool send_row(void *context, const Value *cells, size_t count, Error *error) {
  Child *child = context;
  pthread_mutex_lock(&child->sending);
  bool ok = channel_send(&child->channel, MESSAGE_ROW, cells, count, error);
  pthread_mutex_unlock(&child->sending);
  return ok;
}

// This has buffers of its own, because it may be called while those of the child are growing.
static bool ask_parent(void *context, int64_t total) {
  Child *child = context;
  if (child->awaits_set_up) return true;  // the parent is still writing, and cannot answer
  Channel channel = {STDIN_FILENO, .out = STDOUT_FILENO};
  Message answer;
  Error error = {0};
  Budget *budget = budget_switch(NULL);
  pthread_mutex_lock(&child->sending);
  bool ok = channel_send(&channel, MESSAGE_MEMORY, VALUES(integer_value(total)), &error) &&
            channel_flush(&channel, &error) && channel_receive(&channel, &answer, &error);
  pthread_mutex_unlock(&child->sending);
  channel_free(&channel);
  budget_switch(budget);
  return ok;
}

static void run_query(Child *child, Error *error) {
  const Value *fields = child->request.cells;
  const char *path = optional_string(fields[QUERY_TRACE_PATH]);
  if (path && !open_trace(child, path, optional_string(fields[QUERY_SOURCE_NAME]), error)) return;
  QueryOptions options = {.time_limit = child->time_limit,
                          .with_origins = fields[QUERY_WITH_ORIGINS].integer,
                          .is_invalid = &child->is_invalid,
                          .only_compiles = fields[QUERY_ONLY_COMPILES].integer,
                          .kept_tables = optional_string(fields[QUERY_KEPT_TABLES]),
                          .create_tables = create_tables,
                          .context = child};
  set_timer(child->time_limit);
  Query *query = query_start(path ? child->trace : NULL, fields[QUERY_SQL].text, options, error);
  if (query && !options.only_compiles &&
      channel_send(&child->channel, MESSAGE_STARTED, VALUES(text_value(query_origins(query))),
                   error)) {
    query_visit(query, send_row, child, error);
  }
  set_timer(0);
  query_destroy(query);
}

static void *run_query_thread(void *argument) {
  Child *child = argument;
  pthread_mutex_lock(&child->lock);
  child->thread_id = gettid();
  pthread_mutex_unlock(&child->lock);
  if (child->request.cells[QUERY_IS_HEAVY].integer) priority_lower(0);
  run_query(child, &child->failure);
  pthread_mutex_lock(&child->lock);
  child->thread_id = 0;
  pthread_cond_signal(&child->finished);
  pthread_mutex_unlock(&child->lock);
  return NULL;
}

// Each query gets a new thread, because a priority that has been lowered cannot be raised again.
static void run_and_watch(Child *child) {
  pthread_t thread;
  pthread_mutex_lock(&child->lock);
  bool has_thread = pthread_create(&thread, NULL, run_query_thread, child) == 0 ||
                    FAIL(&child->failure, ERROR_SYSTEM, "cannot start a thread");
  if (has_thread) wait_for_signal(&child->finished, &child->lock, LIGHT_SECONDS);
  if (child->thread_id) priority_lower(child->thread_id);
  pthread_mutex_unlock(&child->lock);
  if (has_thread) pthread_join(thread, NULL);
}

static bool answer(Child *child) {
  Channel *channel = &child->channel;
  Error error = {0};
  child->failure = (Error){0};
  child->is_invalid = false;
  child->awaits_set_up = child->request.cells[QUERY_TRACE_PATH].type == VALUE_NULL;
  take_limits(child, child->request.cells);
  run_and_watch(child);
  memory_pool_tidy();
  if (child->awaits_set_up && !channel->is_closed) receive_set_up(child, NULL, &error);
  const Value fields[END_FIELD_COUNT] = {
      [END_CODE] = integer_value(child->failure.code),
      [END_MESSAGE] = string_value(child->failure.message),
      [END_IS_INVALID] = integer_value(child->is_invalid),
      [END_KEPT_MEMORY] = integer_value(process_memory().anonymous)};
  bool ok = channel_send(channel, MESSAGE_END, fields, END_FIELD_COUNT, &error) &&
            channel_flush(channel, &error) && !channel->is_closed;
  channel_free(channel);
  return ok;
}

// If the machine runs out of memory, the kernel should end a query and not the daemon.
static void offer_to_oom_killer(void) {
  int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  if (fd < 0) return;
  file_write(fd, TEXT("1000"), &(Error){0});
  close(fd);
}

int sql_child_main(void) {
  // If the parent has died already, the first message fails.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "traced-sql");
  offer_to_oom_killer();
  mallopt(M_ARENA_MAX, 1);  // the heap that malloc_trim returns best
  Child child = {{STDIN_FILENO, .out = STDOUT_FILENO},
                 PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                 .data_at_start = process_memory().data,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .finished = PTHREAD_COND_INITIALIZER};
  memory_pool_set_hooks((MemoryHooks){.ask_parent = ask_parent, .context = &child});
  Error error = {0};
  bool ok = channel_send(&child.channel, MESSAGE_READY, NO_VALUES, &error) &&
            channel_flush(&child.channel, &error);
  while (ok && channel_receive(&child.channel, &child.request, &error)) {
    ok = child.request.kind == MESSAGE_QUERY && child.request.count == QUERY_FIELD_COUNT &&
         answer(&child);
  }
  channel_free(&child.channel);
  trace_close(child.trace);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

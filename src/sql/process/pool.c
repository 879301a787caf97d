#include "sql/process/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/progress.h"
#include "sql/process/channel.h"
#include "sql/process/child.h"

enum { MAX_IDLE = 4, MAX_IDLE_SECONDS = 60, MAX_IDLE_MEMORY = 48 << 20 };
enum { BASE_MEMORY = 3 << 20 };
enum { READ_END = 0, WRITE_END = 1 };

struct SqlPool {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  // Starts every process. The kernel kills a child when the thread that started it ends, and a
  // child inherits that thread's priority.
  pthread_t starter;
  SqlProcess *idle;  // the most recently used first
  size_t waiting;    // callers of sql_pool_take
  _Atomic int64_t memory;
  bool wants_spare;
  bool is_stopping;
  unsigned failures;
  Error failure;  // the latest
};

// The environment may hold secrets, so only what decides how the program runs, and where
// the user's presets are, is passed on.
static bool is_passed_on(const char *variable) {
  static const char *const PREFIXES[] = {
      "HOME=",  "XDG_CONFIG_HOME=", "LD_LIBRARY_PATH=", "TZ=",
      "TZDIR=", "ASAN_OPTIONS=",    "TSAN_OPTIONS=",    "UBSAN_OPTIONS="};
  for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
    if (text_starts_with(text_of(variable), text_of(PREFIXES[i]))) return true;
  }
  return false;
}

// Returns an errno. /proc/self/exe is the running program even after an upgrade has replaced its
// file. In a process group of its own, the child is spared the Ctrl-C that its parent handles.
static int spawn(pid_t *pid, int in, int out) {
  enum { MAX_VARIABLES = 16 };
  char *variables[MAX_VARIABLES + 1] = {0};
  size_t count = 0;
  for (char **variable = environ; *variable && count < MAX_VARIABLES; variable++) {
    if (is_passed_on(*variable)) variables[count++] = *variable;
  }
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, TIME_LIMIT_SIGNAL);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int result = posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
  if (!result) result = posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  if (!result) result = posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  char *arguments[] = {PACKAGE_NAME, SQL_CHILD_ARGUMENT, NULL};
  if (!result)
    result = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, arguments, variables);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return result;
}

static void close_if_open(int fd) {
  if (fd >= 0) close(fd);
}

void sql_process_note_memory(SqlProcess *process, int64_t size) {
  process->pool->memory += size - process->memory;
  process->memory = size;
}

int64_t sql_pool_memory(const SqlPool *pool) { return pool->memory; }

int sql_process_end(SqlProcess *process) {
  int status = 0;
  if (process->pid) {
    kill(process->pid, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
  }
  close_if_open(process->requests);
  close_if_open(process->answers);
  sql_process_note_memory(process, 0);
  free(process);
  return status;
}

static bool await_ready(const SqlProcess *process, Error *error) {
  Channel channel = {.in = process->answers};
  Message message;
  Error failure = {0};
  bool ok = channel_receive(&channel, &message, &failure);
  channel_free(&channel);
  if (channel.is_closed)
    return FAIL(error, ERROR_SYSTEM, "the process for the query did not start");
  return ok || FAIL_WITH(error, &failure);
}

static SqlProcess *start_process(SqlPool *pool, Error *error) {
  SqlProcess *process = allocate(sizeof *process, error);
  if (!process) return NULL;
  process->pool = pool;
  sql_process_note_memory(process, BASE_MEMORY);
  int requests[2] = {-1, -1};
  int answers[2] = {-1, -1};
  bool ok = (pipe2(requests, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0 &&
             !(errno = spawn(&process->pid, requests[READ_END], answers[WRITE_END]))) ||
            FAIL_ERRNO(error, "cannot start a process for the query");
  close_if_open(requests[READ_END]);
  close_if_open(answers[WRITE_END]);
  process->requests = requests[WRITE_END];
  process->answers = answers[READ_END];
  if (!ok || !await_ready(process, error)) {
    sql_process_end(process);
    return NULL;
  }
  fcntl(process->requests, F_SETFL, O_NONBLOCK);
  fcntl(process->answers, F_SETFL, O_NONBLOCK);
  return process;
}

static void add_idle(SqlPool *pool, SqlProcess *process) {
  process->idle_since = monotonic_seconds();
  process->next = pool->idle;
  pool->idle = process;
}

static void *start_processes(void *argument) {
  SqlPool *pool = argument;
  pthread_mutex_lock(&pool->lock);
  while (!pool->is_stopping) {
    if (pool->idle || !(pool->wants_spare || pool->waiting)) {
      pthread_cond_wait(&pool->changed, &pool->lock);
      continue;
    }
    pool->wants_spare = false;
    pthread_mutex_unlock(&pool->lock);
    Error error = {0};
    SqlProcess *process = start_process(pool, &error);
    pthread_mutex_lock(&pool->lock);
    if (process) {
      add_idle(pool, process);
    } else {
      pool->failure = error;
      pool->failures++;
      pool->waiting = 0;
    }
    pthread_cond_broadcast(&pool->changed);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

SqlPool *sql_pool_create(Error *error) {
  SqlPool *pool = allocate(sizeof *pool, error);
  if (!pool) return NULL;
  *pool = (SqlPool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .wants_spare = true};
  // If whoever started the program ignores this signal, waitpid cannot tell why a child ended.
  signal(SIGCHLD, SIG_DFL);
  if (pthread_create(&pool->starter, NULL, start_processes, pool) == 0) return pool;
  error_set(error, ERROR_SYSTEM, "cannot start a thread");
  free(pool);
  return NULL;
}

// Prefers the process that has the trace open, and then the one that has been idle longest.
static SqlProcess *remove_idle(SqlPool *pool, const char *trace) {
  SqlProcess **link = &pool->idle;
  while ((*link)->next && !(trace && !strcmp((*link)->trace.text, trace))) link = &(*link)->next;
  SqlProcess *process = *link;
  *link = process->next;
  return process;
}

static SqlProcess *await_idle(SqlPool *pool, const char *trace, Error *error) {
  pthread_mutex_lock(&pool->lock);
  unsigned failures = pool->failures;
  pool->waiting++;
  pthread_cond_broadcast(&pool->changed);
  while (!pool->idle && pool->failures == failures) pthread_cond_wait(&pool->changed, &pool->lock);
  SqlProcess *process = NULL;
  if (pool->failures == failures) {
    pool->waiting--;
    process = remove_idle(pool, trace);
    pool->wants_spare = true;
    pthread_cond_broadcast(&pool->changed);
  } else {
    (void)FAIL_WITH(error, &pool->failure);
  }
  pthread_mutex_unlock(&pool->lock);
  return process;
}

static bool has_ended(const SqlProcess *idle) {
  return poll(&(struct pollfd){idle->answers, .events = POLLIN}, 1, 0) > 0;
}

static ino_t inode_of(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 ? file.st_ino : 0;
}

SqlProcess *sql_pool_take(SqlPool *pool, const char *trace, Error *error) {
  SqlProcess *process;
  while ((process = await_idle(pool, trace, error)) && has_ended(process)) sql_process_end(process);
  if (process && trace) {
    process->trace = path_format("%s", trace);
    process->inode = inode_of(trace);
  }
  return process;
}

void sql_pool_give_back(SqlPool *pool, SqlProcess *process) {
  if (process->memory > MAX_IDLE_MEMORY) {
    sql_process_end(process);
    return;
  }
  pthread_mutex_lock(&pool->lock);
  add_idle(pool, process);
  pthread_cond_broadcast(&pool->changed);
  pthread_mutex_unlock(&pool->lock);
  sql_pool_sweep(pool);
}

static bool is_stale(const SqlProcess *process, double max_idle_seconds) {
  return *process->trace.text && (monotonic_seconds() > process->idle_since + max_idle_seconds ||
                                  inode_of(process->trace.text) != process->inode);
}

static void end_all(SqlProcess *list) {
  for (SqlProcess *next; list; list = next) {
    next = list->next;
    sql_process_end(list);
  }
}

// Returns whether it ended any process.
static bool sweep(SqlPool *pool, double max_idle_seconds) {
  SqlProcess *unwanted = NULL;
  size_t kept = 0;
  pthread_mutex_lock(&pool->lock);
  for (SqlProcess **link = &pool->idle, *process; (process = *link);) {
    if (kept < MAX_IDLE + pool->waiting && !is_stale(process, max_idle_seconds) &&
        !has_ended(process)) {
      kept++;
      link = &process->next;
    } else {
      *link = process->next;
      process->next = unwanted;
      unwanted = process;
    }
  }
  if (!kept && unwanted) {
    pool->wants_spare = true;
    pthread_cond_broadcast(&pool->changed);
  }
  pthread_mutex_unlock(&pool->lock);
  bool has_ended_any = unwanted != NULL;
  end_all(unwanted);
  return has_ended_any;
}

void sql_pool_sweep(SqlPool *pool) { sweep(pool, MAX_IDLE_SECONDS); }

bool sql_pool_drop_idle(SqlPool *pool) { return sweep(pool, 0); }

void sql_pool_destroy(SqlPool *pool) {
  if (!pool) return;
  pthread_mutex_lock(&pool->lock);
  pool->is_stopping = true;
  pthread_cond_broadcast(&pool->changed);
  pthread_mutex_unlock(&pool->lock);
  pthread_join(pool->starter, NULL);
  end_all(pool->idle);
  free(pool);
}

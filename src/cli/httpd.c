#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"
#include "cli/systemd.h"
#include "http/server.h"
#include "import/import.h"
#include "store/crash_marker.h"

// Each queued file and each connection holds a descriptor.
static void raise_descriptor_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static bool submit(Worker *worker, const char *operand, Entry *entry, Error *error) {
  Submission submission = {.submitter = "the command line"};
  if (!is_directory(operand)) {
    int fd = file_open_input(operand, error);
    return fd >= 0 && worker_submit_file(worker, fd, operand, submission, entry, error);
  }
  MergePlan plan = {0};
  bool ok = merge_plan_add_path(&plan, operand, error) &&
            worker_submit_merge(worker, &plan, submission, entry, error);
  merge_plan_free(&plan);
  return ok;
}

static bool submit_files(const Options *options, Worker *worker, Error *error) {
  for (size_t i = 0; i < options->operand_count; i++) {
    const char *operand = options->operands[i];
    Entry entry = {0};
    bool ok = submit(worker, operand, &entry, error);
    if (ok) import_log_warnings(&entry);
    entry_clear(&entry);
    if (!ok) return operand_prefix_error(operand, error);
  }
  return true;
}

static bool print_url(const Server *server, Error *error) {
  Buffer line = {0};
  buffer_printf(&line, "%s\n", server_url(server));
  bool ok = console_flush(&line, error);
  buffer_free(&line);
  return ok;
}

typedef struct {
  Worker *worker;
  Quota *quota;
  Maintenance *maintenance;
  Server *server;
} Daemon;

static bool start(Daemon *daemon, const Options *options, Store *store, Error *error) {
  store_create_reserve(store);
  crash_marker_arm(store_work_directory(store));
  WorkerSettings imports = {options->strict, (size_t)options->jobs, options->express_size};
  int socket;
  return systemd_take_socket(&socket, error) &&
         (daemon->worker = worker_create(store, imports, error)) &&
         (daemon->quota = quota_create(store, options->max_store_size, error)) &&
         (daemon->maintenance = maintenance_create(&options->maintenance, store, daemon->worker,
                                                   daemon->quota, error)) &&
         (daemon->server = server_start(&options->server, socket, store, daemon->worker,
                                        daemon->quota, error)) &&
         worker_resume(daemon->worker, true, error) &&
         submit_files(options, daemon->worker, error) && print_url(daemon->server, error);
}

// Runs maintenance until a stop signal arrives. `unblocked` is the signal mask to sleep with.
static void serve(Daemon *daemon, const sigset_t *unblocked) {
  enum { MAX_SECONDS_BETWEEN_SWEEPS = 1 };
  systemd_notify("READY=1");
  while (!console_stop_signal()) {
    double seconds = fmin(maintenance_run_due(daemon->maintenance), MAX_SECONDS_BETWEEN_SWEEPS);
    server_sweep(daemon->server);
    struct timespec pause = {.tv_sec = (time_t)seconds};
    pause.tv_nsec = (long)((seconds - (double)pause.tv_sec) * 1e9);
    ppoll(NULL, 0, &pause, unblocked);
  }
  systemd_notify("STOPPING=1");
}

static void stop(Daemon *daemon) {
  worker_stop(daemon->worker);  // first, since a request may be waiting for an import
  server_stop(daemon->server);
  maintenance_destroy(daemon->maintenance);
  quota_destroy(daemon->quota);
  worker_destroy(daemon->worker);
}

// glibc would return the few megabytes of a reply to the system, and fault them in for the next.
static void keep_freed_memory(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 12 << 20);
#endif
}

bool command_httpd(const Options *options, Store *store, Error *error) {
  // Threads inherit the blocked mask, so only this thread receives the stop signals.
  sigset_t stop_signals;
  sigset_t original_mask;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &stop_signals, &original_mask);
  signal(SIGIO, SIG_IGN);  // see upkeep/watcher.h
  raise_descriptor_limit();
  keep_freed_memory();

  Daemon daemon = {0};
  bool ok = start(&daemon, options, store, error);
  if (ok) serve(&daemon, &original_mask);
  pthread_sigmask(SIG_SETMASK, &original_mask, NULL);
  stop(&daemon);
  return ok;
}

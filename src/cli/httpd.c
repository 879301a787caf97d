#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"
#include "http/server.h"
#include "ingest/import.h"

// Each queued file and each connection holds a descriptor.
static void raise_descriptor_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static bool submit(Worker *worker, const char *operand, Entry *entry, Error *error) {
  if (!is_directory(operand)) {
    int fd = file_open_input(operand, error);
    return fd >= 0 && worker_submit_file(worker, fd, operand, NULL, entry, error);
  }
  Plan plan = {0};
  bool ok = plan_add_path(&plan, operand, error) &&
            worker_submit_merge(worker, &plan, NULL, entry, error);
  plan_free(&plan);
  return ok;
}

static bool submit_files(const Options *options, Worker *worker, Error *error) {
  for (size_t i = 0; i < options->operand_count; i++) {
    const char *operand = options->operands[i];
    Entry entry = {0};
    bool ok = submit(worker, operand, &entry, error);
    if (ok) import_log_warnings(&entry);
    entry_clear(&entry);
    if (!ok) return operand_blame(operand, error);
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

bool command_httpd(const Options *options, Store *store, Error *error) {
  // The other threads inherit the block, so that only this one sees the signal.
  sigset_t all_stops;
  sigset_t usual;
  sigemptyset(&all_stops);
  sigaddset(&all_stops, SIGINT);
  sigaddset(&all_stops, SIGTERM);
  sigaddset(&all_stops, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &all_stops, &usual);
  raise_descriptor_limit();

  Worker *worker = worker_create(store, options->strict, options->jobs, error);
  Server *server = worker ? server_start(&options->server, store, worker, error) : NULL;
  bool ok = server && submit_files(options, worker, error) && print_url(server, error);
  while (ok && !console_stop_signal()) sigsuspend(&usual);
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  server_stop(server);
  worker_destroy(worker);
  return ok;
}

#include "cli/console.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/log.h"

#define CLEAR_LINE "\r\033[K"

int console_exit_status = EXIT_DONE;

static atomic_int stop_signal;
static atomic_bool shows_progress;

static void on_signal(int number) { stop_signal = number; }

void console_catch_signals(void) {
  static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
    struct sigaction before;
    sigaction(SIGNALS[i], NULL, &before);
    bool under_nohup = SIGNALS[i] == SIGHUP && before.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(SIGNALS[i], &action, NULL);
  }
  // Turn these signals into write errors.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

int console_stop_signal(void) { return stop_signal; }

bool console_report(void *name, double done) {
  if (name && done > 0 && isatty(STDERR_FILENO)) {
    Buffer escaped = {0};
    escape_terminal(&escaped, text_of(name));
    if (buffer_pad(&escaped)) fprintf(stderr, CLEAR_LINE "%3.0f%% %s", done * 100, escaped.data);
    buffer_free(&escaped);
    shows_progress = true;
  }
  return !stop_signal;
}

void console_clear_progress(void) {
  if (atomic_exchange(&shows_progress, false)) fputs(CLEAR_LINE, stderr);
}

size_t console_width(void) {
  enum { USUAL_WIDTH = 80 };
  struct winsize size;
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  if (size.ws_col) return size.ws_col;
  // Serial lines, and the terminals that some containers get, do not know their size.
  int64_t columns;
  bool is_set = text_to_int64(text_of(getenv("COLUMNS")), &columns) && columns > 0;
  return is_set ? (size_t)columns : USUAL_WIDTH;
}

bool console_write(int fd, Text bytes, Error *error) {
  Text rest = bytes;
  // Not file_write, because a signal must be able to interrupt a write that is blocked on a pager.
  while (rest.size && !stop_signal) {
    ssize_t written = write(fd, rest.data, rest.size);
    if (written >= 0) {
      rest = text_after(rest, (size_t)written);
    } else if (errno == EPIPE) {
      stop_signal = SIGPIPE;
    } else if (errno != EINTR) {
      return FAIL_ERRNO(error, "cannot write to %s",
                        fd == STDOUT_FILENO ? "standard output" : "the file");
    }
  }
  return !rest.size || FAIL(error, ERROR_CANCELLED, "cancelled");
}

bool console_flush(Buffer *out, Error *error) {
  Text bytes = buffer_text(out);
  out->size = 0;
  return buffer_check(out, error) && console_write(STDOUT_FILENO, bytes, error);
}

void console_defer_failure(Error *error, const Error *failure) {
  if (error_occurred(error)) log_line("%s", error->message);
  *error = *failure;
}

// The terminal and the signals of a command: output, a progress line, and Ctrl-C.
#ifndef TRACED_CLI_CONSOLE_H
#define TRACED_CLI_CONSOLE_H

#include "base/buffer.h"

// From now on SIGINT, SIGTERM and SIGHUP ask the command to stop, so that it can clean up.
// A second one ends it at once.
void console_catch_signals(void);

// The signal that asked, or 0.
int console_stop_signal(void);

// For Progress.report. It draws on a terminal if `label`, a string, is not NULL.
bool console_report(void *label, double done);
void console_clear_progress(void);

// A signal ends it, and a reader that has gone stops the command.
bool console_write(int fd, Text bytes, Error *error);

// The same to standard output, emptying the buffer.
bool console_flush(Buffer *out, Error *error);

// Makes `failure` the command's error, and logs the one that it replaces. So a command can carry on
// with its other operands, and still fail in the end.
void console_defer_failure(Error *error, const Error *failure);

#endif

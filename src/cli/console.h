// A command's terminal and signals: output, the progress line, and Ctrl-C. Nothing here owns
// memory.
#ifndef TRACED_CLI_CONSOLE_H
#define TRACED_CLI_CONSOLE_H

#include "base/buffer.h"

// Makes SIGINT, SIGTERM and SIGHUP ask the command to stop, so that it can clean up. Sending the
// signal again kills it at once.
void console_catch_signals(void);

// The signal that asked the command to stop, or 0.
int console_stop_signal(void);

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_WRONG_USAGE = 2, EXIT_GATE_FAILED = 3 };

// The status with which the program exits if the command succeeds. It starts as EXIT_DONE.
extern int console_exit_status;

// A Progress.report callback. If `name`, a string, is not NULL and standard error is a terminal, it
// draws a progress line.
bool console_report(void *name, double done);
void console_clear_progress(void);

// The columns of the terminal that standard output goes to, or 0 if it goes elsewhere.
size_t console_width(void);

// Writes all of `bytes`, unless a stop signal cancels it. A closed pipe stops the command.
bool console_write(int fd, Text bytes, Error *error);

// Writes the buffer to standard output with console_write, and empties it.
bool console_flush(Buffer *out, Error *error);

// Makes `failure` the command's error, and logs any error that it replaces. This lets a command
// continue with its other operands, and still fail at the end.
void console_defer_failure(Error *error, const Error *failure);

#endif

// Messages for people, on standard error.
#ifndef TRACED_BASE_LOG_H
#define TRACED_BASE_LOG_H

// Writes "traced: MESSAGE" as one line, with control characters escaped. It is thread-safe.
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

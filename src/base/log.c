#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"

void log_line(const char *format, ...) {
  char message[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  // Room for every byte as \xNN. The buffer thus never allocates, so logging works when memory has
  // run out.
  char escaped[4 * sizeof message + 1];
  Buffer line = {.data = escaped, .capacity = sizeof escaped};
  escape_terminal(&line, text_of(message));
  fprintf(stderr, "traced: %.*s\n", (int)line.size, line.data);
}

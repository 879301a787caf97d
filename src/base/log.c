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

  Buffer line = {0};
  escape_terminal(&line, text_of(message));
  fprintf(stderr, "traced: %s\n", buffer_pad(&line) ? line.data : "out of memory");
  buffer_free(&line);
}

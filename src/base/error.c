#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, ErrorCode code, const char *format, ...) {
  if (error_occurred(error)) return;
  error->code = code;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

static ErrorCode code_of_errno(int number) {
  switch (number) {
    case ENOENT:
    case ENOTDIR:
      return ERROR_NOT_FOUND;
    case ENOMEM:
      return ERROR_NO_MEMORY;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return ERROR_NO_SPACE;
    default:
      return ERROR_SYSTEM;
  }
}

void error_set_errno(Error *error, const char *format, ...) {
  int number = errno;
  char action[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(action, sizeof action, format, arguments);
  va_end(arguments);
  char reason[128];
  error_set(error, code_of_errno(number), "%s: %s", action,
            strerror_r(number, reason, sizeof reason));
}

static const char *const NAMES[] = {
    [ERROR_NONE] = "none",
    [ERROR_USAGE] = "bad_request",
    [ERROR_UNAUTHORIZED] = "unauthorized",
    [ERROR_FORBIDDEN] = "forbidden",
    [ERROR_NOT_FOUND] = "not_found",
    [ERROR_METHOD] = "method_not_allowed",
    [ERROR_NOT_READY] = "not_ready",
    [ERROR_TOO_LARGE] = "too_large",
    [ERROR_BAD_INPUT] = "bad_input",
    [ERROR_NEEDS_STACKS] = "needs_stacks",
    [ERROR_SQL] = "sql_error",
    [ERROR_TIME_LIMIT] = "time_limit",
    [ERROR_OVER_LIMIT] = "over_limit",
    [ERROR_BUSY] = "busy",
    [ERROR_UNAVAILABLE] = "unavailable",
    [ERROR_CANCELLED] = "cancelled",
    [ERROR_DAMAGED_STORE] = "damaged_store",
    [ERROR_NO_MEMORY] = "out_of_memory",
    [ERROR_NO_SPACE] = "disk_full",
    [ERROR_SYSTEM] = "system_error",
};

const char *error_code_name(ErrorCode code) { return NAMES[code]; }

ErrorCode error_code_named(const char *name) {
  ErrorCode code = ERROR_USAGE;
  while (code < ERROR_SYSTEM && strcmp(NAMES[code], name) != 0) code++;
  return code;
}

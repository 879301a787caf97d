// How every failure is reported: a function fills its caller's Error, then returns false, NULL or
// 0. An Error starts zeroed and owns nothing.
//
//     static bool check_port(int port, Error *error) {
//       return port <= 65535 || FAIL(error, ERROR_USAGE, "%d is not a valid port", port);
//     }
//
//     Error error = {0};
//     if (!check_port(port, &error)) log_line("%s", error.message);
//
// Pass `&(Error){0}` to ignore a failure.
#ifndef TRACED_BASE_ERROR_H
#define TRACED_BASE_ERROR_H

#include <stdbool.h>

typedef enum {
  ERROR_NONE,
  ERROR_USAGE,  // an invalid command line or request
  ERROR_UNAUTHORIZED,
  ERROR_FORBIDDEN,
  ERROR_NOT_FOUND,
  ERROR_METHOD,
  ERROR_NOT_READY,
  ERROR_TOO_LARGE,
  ERROR_BAD_INPUT,  // a file that cannot be imported
  ERROR_NEEDS_STACKS,
  ERROR_SQL,
  ERROR_TIME_LIMIT,
  ERROR_OVER_LIMIT,   // the message names the limit and its flag
  ERROR_BUSY,         // also a limit, but retrying later may succeed
  ERROR_UNAVAILABLE,  // another server, such as ClickHouse, did not do its part
  ERROR_CANCELLED,
  ERROR_DAMAGED_STORE,
  ERROR_NO_MEMORY,
  ERROR_NO_SPACE,
  ERROR_SYSTEM,
} ErrorCode;

typedef struct {
  ErrorCode code;
  char message[640];
} Error;

// The first failure is the cause and later ones are its effects, so both of these functions do
// nothing if `error` is already set.
void error_set(Error *error, ErrorCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Derives the code from errno, and appends errno's description to the message.
void error_set_errno(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool error_occurred(const Error *error) { return error->code != ERROR_NONE; }

// The code as the HTTP API spells it, such as "not_found".
const char *error_code_name(ErrorCode code);
// The inverse of error_code_name. Returns ERROR_SYSTEM for an unknown name.
ErrorCode error_code_named(const char *name);

// Each of these sets the error and evaluates to false, for use in `return FAIL(...)`.
#define FAIL(error, code, ...) (error_set(error, code, __VA_ARGS__), false)
#define FAIL_WITH(error, cause) FAIL(error, (cause)->code, "%s", (cause)->message)
#define FAIL_ERRNO(error, ...) (error_set_errno(error, __VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, ERROR_NO_MEMORY, "out of memory")

#endif

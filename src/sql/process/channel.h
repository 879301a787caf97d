// Messages between a process that runs SQL and its parent, over a pair of pipes. A message is a
// kind and a row of values. The owner sets the first group of members, zeroes the rest, and calls
// channel_free, which does not close the pipes.
//
//     child:  READY                              once, when it has started
//     parent: QUERY, and without a trace: (STATEMENT PARAMETERS...)... SET_UP_END
//     child:  STARTED ROW... END                 or only END, if the query does not start
//
// Before END, the child may send MEMORY at any time, and waits for the parent to send it back.
#ifndef TRACED_SQL_PROCESS_CHANNEL_H
#define TRACED_SQL_PROCESS_CHANNEL_H

#include "base/buffer.h"
#include "base/value.h"

typedef enum {
  MESSAGE_READY,
  MESSAGE_QUERY,       // QueryField
  MESSAGE_STATEMENT,   // its SQL
  MESSAGE_PARAMETERS,  // to run that statement with
  MESSAGE_SET_UP_END,  // no values
  MESSAGE_STARTED,     // the JSON member of origins.h
  MESSAGE_ROW,         // the first has the names of the columns
  MESSAGE_MEMORY,      // from the child, the bytes that it wants; from the parent, no values
  MESSAGE_END,         // EndField
} MessageKind;

typedef enum {
  QUERY_SQL,
  QUERY_TRACE_PATH,  // NULL if there is no trace
  QUERY_SOURCE_NAME,
  QUERY_WORK_DIRECTORY,
  QUERY_TIME_LIMIT,
  QUERY_MEMORY_LIMIT,
  QUERY_TOTAL_MEMORY_LIMIT,
  QUERY_DISK_LIMIT,
  QUERY_NESTING_LIMIT,
  QUERY_IS_HEAVY,  // from the start, because the request that it belongs to is
  QUERY_WITH_ORIGINS,
  QUERY_ONLY_COMPILES,
  QUERY_KEPT_TABLES,
  QUERY_FIELD_COUNT
} QueryField;

typedef enum { END_CODE, END_MESSAGE, END_IS_INVALID, END_KEPT_MEMORY, END_FIELD_COUNT } EndField;

// Valid until the next one is received. Every text is followed by a NUL.
typedef struct {
  MessageKind kind;
  const Value *cells;
  size_t count;
} Message;

typedef struct {
  int in;
  int out;
  // For pipes that do not block: waits until `fd` has one of poll's `events`. May be NULL.
  bool (*wait)(void *context, int fd, short events, Error *error);
  void *context;

  bool is_closed;  // by the other side
  Buffer unsent;
  Buffer received;
  size_t consumed;
  Buffer cells;
} Channel;

// Small messages are collected, and go out once there are enough of them, or with channel_flush.
bool channel_send(Channel *channel, MessageKind kind, const Value *cells, size_t count,
                  Error *error);
bool channel_flush(Channel *channel, Error *error);

// The bytes are not trusted, since a process with corrupted memory may have sent them.
bool channel_receive(Channel *channel, Message *message, Error *error);

// Always returns false.
bool channel_fail_garbled(Error *error);

// Drops what is unsent or unread, and leaves the channel usable.
void channel_free(Channel *channel);

#endif

// The child processes that run SQL. Each is a fresh start of this very program, which inherits
// nothing but standard error. One is kept ready, so that a query need not wait for that start. A
// process that has stayed small is used again, preferably for the trace that it has open.
//
// Any thread may use the pool. The owner calls sql_pool_destroy. No process outlives the pool, nor
// the program if it is killed.
#ifndef TRACED_SQL_PROCESS_POOL_H
#define TRACED_SQL_PROCESS_POOL_H

#include <sys/types.h>

#include "base/files.h"

typedef struct SqlPool SqlPool;

typedef struct SqlProcess {
  SqlPool *pool;
  pid_t pid;
  int requests;  // the two pipes, which do not block
  int answers;
  Path trace;  // the file that it keeps open, or empty
  ino_t inode;
  int64_t memory;     // see sql_process_note_memory
  double idle_since;  // in monotonic_seconds()
  struct SqlProcess *next;
} SqlProcess;

SqlPool *sql_pool_create(Error *error);

// Returns a process for the caller's exclusive use. `trace` is the file that it will open, or NULL.
SqlProcess *sql_pool_take(SqlPool *pool, const char *trace, Error *error);

// For a process that has answered its query in full.
void sql_pool_give_back(SqlPool *pool, SqlProcess *process);

// Instead of sql_pool_give_back: kills the process unless it has ended, frees it, and returns its
// status as waitpid gives it.
int sql_process_end(SqlProcess *process);

// Records what the process has been granted, or what it keeps after a query.
void sql_process_note_memory(SqlProcess *process, int64_t size);

// The sum of those sizes.
int64_t sql_pool_memory(const SqlPool *pool);

// Ends the idle processes that have run a query. Returns false if there is none.
bool sql_pool_drop_idle(SqlPool *pool);

// Ends the processes that have long been idle, or that keep a removed file's disk space in use.
void sql_pool_sweep(SqlPool *pool);

// Every process must have been given back or ended. Accepts NULL.
void sql_pool_destroy(SqlPool *pool);

#endif

// The main function of a process that pool.h starts. It answers the queries that arrive on standard
// input, one at a time, and keeps the last trace open for the next.
#ifndef TRACED_SQL_PROCESS_CHILD_H
#define TRACED_SQL_PROCESS_CHILD_H

#include <signal.h>

// The program's only argument. main must then call sql_child_main.
#define SQL_CHILD_ARGUMENT "--sql-process"

// The process dies of this signal if a query outlasts its time limit within one step of SQLite.
enum { TIME_LIMIT_SIGNAL = SIGPROF };

// Returns the exit status.
int sql_child_main(void);

#endif

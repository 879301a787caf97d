// Makes SQLite charge the thread's budget for its memory, and for the files that it opens to write
// under one. Its own limits would hold for the whole process. Nothing here owns memory.
#ifndef TRACED_STORE_DB_DB_BUDGET_H
#define TRACED_STORE_DB_DB_BUDGET_H

// The name of the file system to open connections with. NULL if memory is short.
const char *db_budget_vfs(void);

#endif

// Makes SQLite charge its memory to the current thread's budget, and also the files that it opens
// for writing while a budget is active. SQLite's own limits would apply to the whole process.
// Nothing here owns memory.
#ifndef TRACED_STORE_DB_DB_BUDGET_H
#define TRACED_STORE_DB_DB_BUDGET_H

// Returns the name of the VFS to open connections with, or NULL if memory is short.
const char *db_budget_vfs(void);

#endif

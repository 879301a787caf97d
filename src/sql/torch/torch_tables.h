// The internal tables behind the views of sql/pytorch.sql, for work that SQLite's sorter and window
// functions do too slowly. Each computes its rows anew for every scan. SQLite owns the tables.
#ifndef TRACED_SQL_TORCH_TORCH_TABLES_H
#define TRACED_SQL_TORCH_TORCH_TABLES_H

#include "sql/session.h"

enum { MAX_TORCH_COLUMNS = 16 };

// A scan's `state` starts zeroed. `start` and `clear` may be NULL. Failures go to the session's
// error.
typedef struct {
  const char *name;
  const char *schema;
  size_t state_size;
  bool (*start)(void *state, SqlSession *session);
  // Fills a row, whose texts are valid until the next call. False at the end, and on failure.
  bool (*next)(void *state, SqlSession *session, Value *row);
  void (*clear)(void *state);
} TorchTable;

extern const TorchTable TORCH_OPERATOR_SUMS;                // operators.c
extern const TorchTable TORCH_LAUNCHES, TORCH_LAUNCH_SUMS;  // launches.c
extern const TorchTable TORCH_GAPS, TORCH_DEVICES;          // gaps.c
extern const TorchTable TORCH_GAP_CAUSES;                   // gap_causes.c
extern const TorchTable TORCH_KERNEL_SUMS;                  // kernels.c
extern const TorchTable TORCH_COLLECTIVES;                  // collectives.c

// Returns SQLite's status.
int torch_tables_register(sqlite3 *db, SqlSession *session);

#endif

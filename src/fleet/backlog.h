// A thread of the daemon that keeps publishing its listed traces, and tries again while ClickHouse
// is down. Any thread may ask for its counts. The owner calls backlog_stop.
#ifndef TRACED_FLEET_BACKLOG_H
#define TRACED_FLEET_BACKLOG_H

#include "fleet/settings.h"
#include "store/store.h"

typedef struct Backlog Backlog;

// Borrows its arguments. Fails for a bad URL or credentials file, but not if ClickHouse is down.
Backlog *backlog_start(const FleetSettings *settings, Store *store, Error *error);

typedef struct {
  int64_t waiting;    // ready traces that ClickHouse is not known to have as they are now
  int64_t published;  // traces that were sent or changed there
  int64_t rows;
  int64_t failures;  // attempts that ClickHouse failed, and traces that could not be read
  bool is_up;        // whether the last attempt succeeded
} BacklogCounts;

bool backlog_count(Backlog *backlog, BacklogCounts *counts, Error *error);

// Abandons what is under way. Accepts NULL.
void backlog_stop(Backlog *backlog);

#endif

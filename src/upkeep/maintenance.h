// The daemon's periodic jobs: scanning watched directories, grouping their files, deleting old
// traces, enforcing the store's size limit, and retrying failed imports. It is used by one thread.
// The owner calls maintenance_destroy.
#ifndef TRACED_UPKEEP_MAINTENANCE_H
#define TRACED_UPKEEP_MAINTENANCE_H

#include "import/worker.h"
#include "upkeep/quota.h"

typedef struct Maintenance Maintenance;

typedef struct {
  Buffer watched;       // const char *: directories; freed by whoever fills it
  double watch_quiet;   // seconds that a watched file must stay unchanged
  double retained_age;  // in seconds; 0 keeps traces forever
} MaintenanceSettings;

// Borrows `settings`, `store`, `worker` and `quota`.
Maintenance *maintenance_create(const MaintenanceSettings *settings, Store *store, Worker *worker,
                                Quota *quota, Error *error);

// Runs the jobs that are due, and logs failures. Returns the seconds until the next job is due.
double maintenance_run_due(Maintenance *maintenance);

// Accepts NULL.
void maintenance_destroy(Maintenance *maintenance);

#endif

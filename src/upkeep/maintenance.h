// What a daemon does by the clock: it scans watched directories, deletes old traces, holds the
// store to its size, and tries failed imports again. One thread uses it. The owner calls
// maintenance_destroy.
#ifndef TRACED_UPKEEP_MAINTENANCE_H
#define TRACED_UPKEEP_MAINTENANCE_H

#include "import/worker.h"
#include "upkeep/quota.h"

typedef struct Maintenance Maintenance;

typedef struct {
  Buffer watched;       // const char *: directories. Whoever fills it in frees it
  double watch_quiet;   // seconds, as is the next
  double retained_age;  // 0 keeps traces for good
} MaintenanceSettings;

// Borrows all four.
Maintenance *maintenance_create(const MaintenanceSettings *settings, Store *store, Worker *worker,
                                Quota *quota, Error *error);

// Does those that are due, and logs what fails. Gives the seconds until the next one is.
double maintenance_run_due(Maintenance *maintenance);

// Accepts NULL.
void maintenance_destroy(Maintenance *maintenance);

#endif

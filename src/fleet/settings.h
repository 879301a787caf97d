// How to reach ClickHouse, and what to publish there. The strings belong to whoever fills it in.
#ifndef TRACED_FLEET_SETTINGS_H
#define TRACED_FLEET_SETTINGS_H

#include <stdbool.h>

typedef struct {
  const char *url;               // NULL unless ClickHouse is used
  const char *credentials_file;  // or NULL, for the environment's
  const char *cluster;           // or NULL
  bool publishes_events;
} FleetSettings;

#endif

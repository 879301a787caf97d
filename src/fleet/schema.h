// Makes and finds the tables of sql/clickhouse.sql on one server. Nothing here owns memory.
#ifndef TRACED_FLEET_SCHEMA_H
#define TRACED_FLEET_SCHEMA_H

#include "fleet/clickhouse.h"

typedef struct {
  char database[256];
  char cluster[256];  // empty if the tables are not sharded
} FleetSchema;

// The ending of the names of the tables that hold this server's own rows.
static inline const char *fleet_schema_local(const FleetSchema *schema) {
  return *schema->cluster ? "_local" : "";
}

// Makes the database and the tables that the server lacks. It asks no other shard. `cluster` may be
// NULL if the tables are not sharded, or exist already.
bool fleet_schema_create(FleetSchema *schema, ClickHouse *server, const char *cluster,
                         Error *error);

#endif

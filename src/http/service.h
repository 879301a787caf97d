// The state that all requests share. The Server owns it.
#ifndef TRACED_HTTP_SERVICE_H
#define TRACED_HTTP_SERVICE_H

#include <stdatomic.h>

#include "fleet/backlog.h"
#include "http/connections.h"
#include "http/flame_cache.h"
#include "http/settings.h"
#include "http/slots.h"
#include "http/statistics.h"
#include "http/throttle.h"
#include "http/tokens.h"
#include "http/trace_pool.h"
#include "import/worker.h"
#include "sql/process/pool.h"
#include "upkeep/quota.h"

typedef struct {
  const ServerSettings *settings;
  bool is_loopback;
  Path prefix;           // empty, or such as "/traced"
  char cookie_name[32];  // includes the port, because a host's ports share their cookies
  Store *store;
  Worker *worker;
  Quota *quota;
  Tokens *tokens;  // NULL without a token file
  TracePool *traces;
  SqlPool *sql;
  Slots *slots;
  FlameCache *flames;
  Statistics *statistics;
  Backlog *backlog;  // NULL without ClickHouse
  Connections *connections;
  Throttle throttle;
  atomic_bool stopping;
} Service;

#endif

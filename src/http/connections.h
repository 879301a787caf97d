// Decides which connections stay open. Only a request that is being served holds one of the
// --max-connections slots. Any other connection, such as a silent or an idle one, gives way to a
// new one, and the head of a request must arrive within a short time.
//
// To close a connection, this shuts its socket down, which its thread then notices. Any thread may
// use the set. The owner calls connections_destroy.
#ifndef TRACED_HTTP_CONNECTIONS_H
#define TRACED_HTTP_CONNECTIONS_H

#include "base/error.h"
#include "http/perfetto_session.h"
#include "http/settings.h"

typedef struct Connections Connections;
typedef struct Connection Connection;

typedef enum {
  CONNECTION_AWAITS_HEAD,  // or its TLS handshake
  CONNECTION_UNSERVED,     // its request is incomplete, anonymous or refused
  CONNECTION_IDLE,         // between requests
  CONNECTION_SERVED,       // see connection_take_slot
  CONNECTION_CLOSING,
} ConnectionState;

Connections *connections_create(const ServerSettings *settings, Error *error);

// Borrows `socket` until connection_remove. May close another connection to make room. Returns NULL
// if memory has run out, and has then closed this one.
Connection *connections_add(Connections *connections, int socket);

// Fails with ERROR_BUSY if all slots are taken, unless it can take that of a connection whose
// awaited body has stalled. A second call changes only `awaits_body`.
bool connection_take_slot(Connection *connection, bool awaits_body, Error *error);

// Gives up the slot, if the connection has one. `state` is CONNECTION_UNSERVED or CONNECTION_IDLE.
void connection_set_state(Connection *connection, ConnectionState state);

// For the connection's own requests only.
PerfettoSession *connection_perfetto_session(Connection *connection);

// Call this before the socket is closed. Accepts NULL.
void connection_remove(Connection *connection);

// Closes the connections whose head is overdue. Call this about once a second.
void connections_sweep(Connections *connections);

typedef struct {
  size_t open;
  size_t dropped;  // in all, to make room or for an overdue head
} ConnectionCounts;

ConnectionCounts connections_counts(Connections *connections);

// Accepts NULL.
void connections_destroy(Connections *connections);

#endif

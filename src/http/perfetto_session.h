// What a connection keeps between the queries of Perfetto's client: the file of
// sql/perfetto/kept_tables.h, and the trace that it belongs to. A session starts zeroed. Its
// Connection owns it, and calls perfetto_session_end on closing.
#ifndef TRACED_HTTP_PERFETTO_SESSION_H
#define TRACED_HTTP_PERFETTO_SESSION_H

#include "http/tokens.h"
#include "store/catalog/entry.h"

typedef struct {
  Path tables;    // empty until the first query
  Digest owner;   // the key of the token that made the file
  TraceId trace;  // of the last query
} PerfettoSession;

// Makes the file, unless this token has one already. A proxy may use one connection for several
// clients, so another token's file is removed.
bool perfetto_session_begin(PerfettoSession *session, const Identity *identity,
                            const char *directory, Error *error);

// The id to look up: "latest", until the client has made a table or view. From then on it stays
// with one trace, since ids mean nothing in another.
const char *perfetto_session_trace(const PerfettoSession *session);

// Removes the file, and leaves the session as it started.
void perfetto_session_end(PerfettoSession *session);

#endif

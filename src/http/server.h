// The HTTP daemon: the API of docs/http.md and the page. Each connection has its own thread.
// The owner calls server_stop.
#ifndef TRACED_HTTP_SERVER_H
#define TRACED_HTTP_SERVER_H

#include "http/settings.h"
#include "ingest/worker.h"

typedef struct Server Server;

// Borrows all three. It is listening when this returns.
Server *server_start(const ServerSettings *settings, Store *store, Worker *worker, Error *error);

// Such as "http://127.0.0.1:9011/".
const char *server_url(const Server *server);

// Cancels the requests in progress. Accepts NULL.
void server_stop(Server *server);

#endif

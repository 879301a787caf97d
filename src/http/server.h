// The HTTP daemon: the API of docs/http.md and the page. Each connection has its own thread.
// The owner calls server_stop.
#ifndef TRACED_HTTP_SERVER_H
#define TRACED_HTTP_SERVER_H

#include "http/settings.h"
#include "import/worker.h"
#include "upkeep/quota.h"

typedef struct Server Server;

// Takes over `socket`, which is listening already or is -1, and borrows the other arguments. The
// server is listening when this returns.
Server *server_start(const ServerSettings *settings, int socket, Store *store, Worker *worker,
                     Quota *quota, Error *error);

// Closes overdue connections, and pooled traces whose files have been removed, which frees their
// disk space. Also frees the flame graphs that have not been used for a while.
void server_sweep(Server *server);

// Such as "http://127.0.0.1:9011/".
const char *server_url(const Server *server);

// Cancels the requests in progress. Accepts NULL.
void server_stop(Server *server);

#endif

// libmicrohttpd's callbacks, which take a request from its headers to its line in the log. The
// first argument of each is the Service. exchange_continue allocates the request's state on its
// first call, and exchange_end frees it.
#ifndef TRACED_HTTP_EXCHANGE_H
#define TRACED_HTTP_EXCHANGE_H

#include <microhttpd.h>

// Called for the headers, for each piece of the body, and once more at its end.
enum MHD_Result exchange_continue(void *service, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *size, void **state);

void exchange_end(void *service, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason);

// Keeps the service's set of connections up to date.
void exchange_note_connection(void *context, struct MHD_Connection *connection, void **state,
                              enum MHD_ConnectionNotificationCode event);

#endif

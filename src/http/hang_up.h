// Ends a request whose body is still arriving, in such a way that the client can read the error.
// Nothing here owns memory.
#ifndef TRACED_HTTP_HANG_UP_H
#define TRACED_HTTP_HANG_UP_H

#include "http/request.h"

// Writes the error reply straight to the socket, because libmicrohttpd cannot queue a reply in the
// middle of a body. The caller must then have the connection closed.
void hang_up_with_error(Request *request, const Error *error);

// Reads and discards the rest of the body, until the client stops sending or 30 seconds have
// passed. Closing with unread bytes would reset the connection, and many clients do not read the
// reply until they have sent everything.
void hang_up_drain(const Request *request);

#endif

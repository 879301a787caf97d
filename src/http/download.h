// Streams a reply whose bytes are pushed, as an export's are. libmicrohttpd pulls them, so the
// writer runs on a thread of its own, with a pipe between the two. The request owns the Download.
#ifndef TRACED_HTTP_DOWNLOAD_H
#define TRACED_HTTP_DOWNLOAD_H

#include "export/output.h"
#include "http/request.h"

// Writes the body and flushes it. If it fails before its first flush, the request gets an error
// status. If it fails later, the reply ends without its final chunk, so the client can tell.
typedef bool (*BodyWriter)(Request *request, Output *output, Error *error);

// Sets the reply, once `write` has given its first bytes. `type` is the media type.
bool download_start(Request *request, const char *type, BodyWriter write, Error *error);

// Waits for the writer. Accepts NULL.
void download_destroy(Download *download);

#endif

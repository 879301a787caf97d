// Sets a request's reply, which the request then owns. A later reply replaces an earlier one.
#ifndef TRACED_HTTP_REPLY_H
#define TRACED_HTTP_REPLY_H

#include "http/gzip_reply.h"
#include "http/request.h"

// The value of the header WWW-Authenticate.
#define CHALLENGE "Bearer realm=\"traced\""

// reply, reply_buffer and reply_stream take over `body`, even when they fail. A NULL or failed body
// is reported as a lack of memory. `type` is the media type, or NULL. The last two compress the
// body if the client accepts that.
bool reply(Request *request, unsigned status, const char *type, struct MHD_Response *body,
           Error *error);
bool reply_buffer(Request *request, unsigned status, const char *type, Buffer *body, Error *error);
bool reply_stream(Request *request, const char *type, BodyStream body, Error *error);
void reply_error(Request *request, const Error *error);

// Like reply_error, with another protocol's body, which it takes over.
void reply_failure(Request *request, const Error *error, const char *type, Buffer *body);

// Like reply_buffer for a JSON body. It escapes all that is not ASCII, and adds a final newline.
bool reply_json(Request *request, unsigned status, Buffer *body, Error *error);

// Replies with the request's entry, as store_describe writes it.
bool reply_entry(Request *request, unsigned status, Error *error);

// Adds a header to the reply that has been set.
bool reply_header(Request *request, const char *name, const char *value, Error *error);

// Marks the reply as a download, whose file name is `name` followed by `suffix`.
bool reply_as_file(Request *request, Text name, const char *suffix, Error *error);

// The status and the body that reply_error sends.
unsigned error_status(const Error *error);
void error_body(const Error *error, Buffer *out);

#endif

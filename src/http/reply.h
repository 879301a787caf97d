// The ways to answer a request. The request owns its answer.
#ifndef TRACED_HTTP_REPLY_H
#define TRACED_HTTP_REPLY_H

#include "http/request.h"

// Each of these sets the request's answer, and takes over the body that it is given.
bool reply(Request *request, unsigned status, const char *type, struct MHD_Response *body,
           Error *error);
bool reply_buffer(Request *request, unsigned status, const char *type, Buffer *body, Error *error);
void reply_error(Request *request, const Error *error);

// Like reply_buffer for a JSON body. It escapes all that is not ASCII, and adds a final newline.
bool reply_json(Request *request, unsigned status, Buffer *body, Error *error);

// Replies with the request's entry, as store_describe writes it.
bool reply_entry(Request *request, unsigned status, Error *error);

// Adds to the answer that has been set.
bool reply_header(Request *request, const char *name, const char *value, Error *error);

// Has the answer saved as `name` and then `suffix`.
bool reply_as_file(Request *request, Text name, const char *suffix, Error *error);

// What reply_error sends.
unsigned error_status(const Error *error);
void error_body(const Error *error, Buffer *out);

#endif

// Writes a request's body, raw or the file in a multipart form, to the store's work directory.
// The owner calls upload_destroy, which removes the file unless it has been moved.
#ifndef TRACED_HTTP_UPLOAD_H
#define TRACED_HTTP_UPLOAD_H

#include "http/form.h"
#include "http/request.h"

// Fails at once if Content-Length is over a limit.
Upload *upload_create(const Request *request, Error *error);

bool upload_write(Upload *upload, Text bytes, Error *error);

// Returns the complete file's path, or NULL on failure.
const char *upload_finish(Upload *upload, Digest *sha256, Error *error);

// The file's name in the form, or "upload".
const char *upload_name(const Upload *upload);

// NULL unless the body is a form.
const FormFields *upload_fields(const Upload *upload);

// Accepts NULL.
void upload_destroy(Upload *upload);

#endif

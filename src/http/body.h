// Receives a request's body, undoes its Content-Encoding, and hands it to the request's upload or
// else to its `body`. A Body starts zeroed, and its owner calls body_free.
#ifndef TRACED_HTTP_BODY_H
#define TRACED_HTTP_BODY_H

#include "http/request.h"
#include "input/compression/unpacked_size.h"

typedef struct {
  bool is_deflated;
  Buffer head;  // the first bytes, until they show which wrapper the deflate stream has
  struct z_stream_s *inflater;
  bool is_gzip;  // by the header at first, and then by those bytes
  bool has_ended;
  UnpackedSize inflated;
} Body;

// Checks the headers that describe the body. Call this once the request has its upload, if any.
bool body_begin(Body *body, const Request *request, Error *error);

bool body_write(Body *body, Request *request, Text bytes, Error *error);

// Fails if the encoded body was cut short.
bool body_finish(const Body *body, Error *error);

void body_free(Body *body);

#endif

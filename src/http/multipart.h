// Splits a multipart body (RFC 2046) into its parts as it arrives, in pieces of any size. The
// parser of libmicrohttpd is not used, because it misreads valid boundaries and parameters.
//
// The owner sets `reader`, zeroes the rest, and calls multipart_begin and multipart_free.
#ifndef TRACED_HTTP_MULTIPART_H
#define TRACED_HTTP_MULTIPART_H

#include "base/buffer.h"

// The values of a part's headers, or NO_TEXT. They last only for the call that gets them.
typedef struct {
  Text disposition;
  Text type;
  Text encoding;  // which is not undone
} PartHeaders;

typedef struct {
  bool (*begin)(void *context, const PartHeaders *headers, Error *error);
  bool (*write)(void *context, Text bytes, Error *error);
  bool (*end)(void *context, Error *error);
  void *context;
} PartReader;

typedef struct {
  PartReader reader;
  enum { IN_PREAMBLE, IN_HEADERS, IN_PART, IN_EPILOGUE } place;
  Buffer delimiter;
  Buffer pending;  // bytes whose meaning depends on those that follow
} Multipart;

// `type` is the value of the Content-Type header, which has the boundary.
bool multipart_begin(Multipart *multipart, Text type, Error *error);

bool multipart_write(Multipart *multipart, Text bytes, Error *error);

// Fails unless the closing boundary has arrived.
bool multipart_finish(const Multipart *multipart, Error *error);

void multipart_free(Multipart *multipart);

#endif

// Compresses the bodies of replies with gzip.
#ifndef TRACED_HTTP_GZIP_REPLY_H
#define TRACED_HTTP_GZIP_REPLY_H

#include <microhttpd.h>

#include "base/buffer.h"

// A body that is made while it is sent. The members are libmicrohttpd's.
typedef struct {
  MHD_ContentReaderCallback read;
  void *context;
  MHD_ContentReaderFreeCallback destroy;  // may be NULL
} BodyStream;

// Whether bodies of a media type, which may be NULL, gain from compression.
bool is_compressible(const char *type);

// Appends the compressed bytes to `out`, or sets its `failed`.
void gzip_whole(Text plain, Buffer *out);

// Replaces `stream` with one that owns and compresses it. Whatever it has read is sent before it
// reads more, so nothing is held back by a slow source or lost to a failing one. Returns false,
// changing nothing, if memory has run out.
bool gzip_stream(BodyStream *stream);

#endif

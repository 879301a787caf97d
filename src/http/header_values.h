// Parses the values of HTTP headers, as RFC 9110 defines them. Nothing here owns memory.
#ifndef TRACED_HTTP_HEADER_VALUES_H
#define TRACED_HTTP_HEADER_VALUES_H

#include "base/buffer.h"

// Removes and returns what precedes the first `separator` outside quotes, without spaces around it.
Text header_next(Text *rest, char separator);

// Whether the value, less its parameters, is `word` in any case.
bool header_is(Text value, const char *word);

// Appends a parameter's value, which may be quoted or not. The extended form of RFC 8187, as in
// `filename*=UTF-8''a%20b`, is preferred. Returns false if there is no such parameter.
bool header_parameter(Text value, const char *name, Buffer *out);

// Whether an Accept-Encoding header allows gzip, and does not prefer the plain bytes.
bool header_accepts_gzip(Text value);

// Whether an If-None-Match header matches an entity tag, by the weak comparison.
bool header_has_tag(Text value, const char *tag);

typedef enum { RANGE_WHOLE, RANGE_PART, RANGE_UNSATISFIABLE } RangeKind;

typedef struct {
  RangeKind kind;
  int64_t start;
  int64_t size;
} ByteRange;

// What a Range header selects of `size` bytes. No header, a malformed one, and one with several
// ranges select the whole.
ByteRange header_range(Text value, int64_t size);

#endif

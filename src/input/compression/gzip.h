// Decodes gzip (RFC 1952) with any number of members. input/decoder.h says who owns what.
#ifndef TRACED_INPUT_COMPRESSION_GZIP_H
#define TRACED_INPUT_COMPRESSION_GZIP_H

#include "input/compression/inflater.h"
#include "input/decoder.h"

bool is_gzip(Text head);
Stream *gzip_open(Window *packed, InflateEngine engine, Warnings *warnings, Error *error);

#endif

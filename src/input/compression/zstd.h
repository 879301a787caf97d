// Decodes zstd (RFC 8878) with any number of frames. input/decoder.h says who owns what.
#ifndef TRACED_INPUT_COMPRESSION_ZSTD_H
#define TRACED_INPUT_COMPRESSION_ZSTD_H

#include "input/decoder.h"

bool is_zstd(Text head);
Stream *zstd_open(Window *packed, Warnings *warnings, Error *error);

#endif

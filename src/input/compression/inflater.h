// Raw deflate, by ISA-L or zlib. The owner calls inflater_destroy.
#ifndef TRACED_INPUT_COMPRESSION_INFLATER_H
#define TRACED_INPUT_COMPRESSION_INFLATER_H

#include "input/stream.h"

typedef enum {
  INFLATE_FASTEST,  // ISA-L if it was there at build time, else zlib
  INFLATE_ZLIB,
} InflateEngine;

typedef enum { INFLATE_MORE, INFLATE_DONE, INFLATE_CUT, INFLATE_DAMAGED } InflateState;

typedef struct Inflater Inflater;

Inflater *inflater_create(InflateEngine engine, Error *error);

// Prepares for a new deflate stream.
void inflater_reset(Inflater *inflater);

// Inflates part of `input` into the spare capacity of `out`. After INFLATE_DONE, `input` is at the
// first byte after the deflate stream.
bool inflater_run(Inflater *inflater, Window *input, Buffer *out, InflateState *state,
                  Error *error);

// The CRC-32 of the output since the last reset.
uint32_t inflater_crc(const Inflater *inflater);

// Accepts NULL.
void inflater_destroy(Inflater *inflater);

#endif

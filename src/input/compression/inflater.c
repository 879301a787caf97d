#include "input/compression/inflater.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#ifdef HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#endif

#include "base/numbers.h"

struct Inflater {
  InflateState (*step)(Inflater *inflater, Window *input, Buffer *out);
  uint32_t crc;
  size_t held;  // bytes at the window's start that the engine has already taken
  z_stream zlib;
#ifdef HAVE_ISAL
  struct inflate_state isal;
#endif
};

static InflateState step_zlib(Inflater *inflater, Window *input, Buffer *out) {
  z_stream *zlib = &inflater->zlib;
  Bytef *start = (Bytef *)out->data + out->size;
  zlib->next_in = (const Bytef *)input->at;
  zlib->avail_in = (uInt)window_size(input);
  zlib->next_out = start;
  zlib->avail_out = (uInt)(out->capacity - out->size);
  int result = inflate(zlib, Z_NO_FLUSH);

  size_t produced = (size_t)(zlib->next_out - start);
  inflater->crc = (uint32_t)crc32_z(inflater->crc, start, produced);
  out->size += produced;
  input->at = (const char *)zlib->next_in;
  if (result == Z_STREAM_END) return INFLATE_DONE;
  return result == Z_OK || result == Z_BUF_ERROR ? INFLATE_MORE : INFLATE_DAMAGED;
}

#ifdef HAVE_ISAL
// ISA-L reads up to eight bytes ahead and keeps them, so the last eight that it took stay in the
// window until it is known whether they belong to the gzip trailer.
static InflateState step_isal(Inflater *inflater, Window *input, Buffer *out) {
  struct inflate_state *isal = &inflater->isal;
  uint8_t *start = (uint8_t *)out->data + out->size;
  isal->next_in = (uint8_t *)input->at + inflater->held;
  isal->avail_in = (uint32_t)(window_size(input) - inflater->held);
  isal->next_out = start;
  isal->avail_out = (uint32_t)(out->capacity - out->size);
  int result = isal_inflate(isal);

  // After a bad match, ISA-L counts its bytes without having written them, and avail_in is wrong.
  size_t produced = (size_t)(isal->next_out - start);
  if (result == ISAL_INVALID_SYMBOL || result == ISAL_INVALID_LOOKBACK) {
    produced -= min_size(produced, ISAL_DEF_MAX_MATCH);
  }
  inflater->crc = crc32_gzip_refl(inflater->crc, start, produced);
  out->size += produced;
  bool done = result == ISAL_DECOMP_OK && isal->block_state == ISAL_BLOCK_FINISH;
  size_t taken = (size_t)((const char *)isal->next_in - input->at);
  inflater->held = min_size(taken, done ? (size_t)isal->read_in_length / 8 : 8);
  input->at += taken - inflater->held;
  return done ? INFLATE_DONE : result < 0 ? INFLATE_DAMAGED : INFLATE_MORE;
}
#endif

Inflater *inflater_create(InflateEngine engine, Error *error) {
  Inflater *inflater = allocate(sizeof *inflater, error);
  if (!inflater) return NULL;
  if (inflateInit2(&inflater->zlib, -MAX_WBITS) != Z_OK) {
    free(inflater);
    (void)FAIL_MEMORY(error);
    return NULL;
  }
  inflater->step = step_zlib;
#ifdef HAVE_ISAL
  if (engine == INFLATE_FASTEST) inflater->step = step_isal;
#else
  (void)engine;
#endif
  return inflater;
}

void inflater_reset(Inflater *inflater) {
  inflater->crc = 0;
  inflater->held = 0;
  inflateReset(&inflater->zlib);
#ifdef HAVE_ISAL
  isal_inflate_init(&inflater->isal);
#endif
}

bool inflater_run(Inflater *inflater, Window *input, Buffer *out, InflateState *state,
                  Error *error) {
  if (!window_fill(input, inflater->held + 1, error)) return false;
  bool starved = window_size(input) == inflater->held;
  size_t before = out->size;
  *state = inflater->step(inflater, input, out);
  if (*state == INFLATE_MORE && starved && out->size == before) *state = INFLATE_CUT;
  return true;
}

uint32_t inflater_crc(const Inflater *inflater) { return inflater->crc; }

void inflater_destroy(Inflater *inflater) {
  if (!inflater) return;
  inflateEnd(&inflater->zlib);
  free(inflater);
}

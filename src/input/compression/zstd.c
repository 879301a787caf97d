#include "input/compression/zstd.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "base/numbers.h"

#define MAGIC TEXT("\x28\xb5\x2f\xfd")

typedef enum { BETWEEN_FRAMES, IN_FRAME, AFTER_DAMAGE, FINISHED } ZstdState;

typedef struct {
  Decoder base;
  ZSTD_DCtx *context;
  size_t wanted;  // how much input the library asks for next
  ZstdState state;
  size_t charged;  // to the budget, for the context and its decompression window
  BudgetId budget_id;
} Zstd;

bool is_zstd(Text head) {
  // pzstd starts with a skippable frame.
  return text_starts_with(head, MAGIC) ||
         (head.size >= 4 &&
          (load_le32(head.data) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START);
}

static bool start_frame(Zstd *zstd, Error *error) {
  Window *packed = &zstd->base.packed;
  if (!window_skip_zeros(packed, error) || !window_fill(packed, MAGIC.size, error)) return false;
  zstd->state = !window_size(packed)           ? FINISHED
                : is_zstd(window_text(packed)) ? IN_FRAME
                                               : AFTER_DAMAGE;
  if (zstd->state == AFTER_DAMAGE) decoder_warn(&zstd->base, WARNING_COMPRESSION_JUNK);
  return true;
}

static bool handle_fault(Zstd *zstd, ZSTD_ErrorCode code, Error *error) {
  if (code == ZSTD_error_memory_allocation) return FAIL_MEMORY(error);
  if (code == ZSTD_error_frameParameter_windowTooLarge) {
    return FAIL(error, ERROR_BAD_INPUT,
                "the zstd frame at byte %lld needs a window over 128 MiB; unpack it with "
                "`zstd -dc --long=31 FILE | traced import -`",
                (long long)window_offset(&zstd->base.packed));
  }
  decoder_warn(&zstd->base, code == ZSTD_error_checksum_wrong ? WARNING_CHECKSUM_MISMATCH
                                                              : WARNING_COMPRESSION_DAMAGED);
  zstd->state = AFTER_DAMAGE;
  return true;
}

static bool charge(Zstd *zstd, size_t size) {
  if (size != zstd->charged && !budget_resize(&zstd->budget_id, zstd->charged, size)) return false;
  zstd->charged = size;
  return true;
}

static bool read_frame(Zstd *zstd, Buffer *out, Error *error) {
  Window *packed = &zstd->base.packed;
  if (!window_fill(packed, 1, error)) return false;
  // A failing call discards its output, so each gets no more than the one block that it asks for.
  ZSTD_inBuffer input = {packed->at, min_size(window_size(packed), max_size(zstd->wanted, 1)), 0};
  ZSTD_outBuffer output = {out->data + out->size, out->capacity - out->size, 0};
  zstd->wanted = ZSTD_decompressStream(zstd->context, &output, &input);
  if (ZSTD_isError(zstd->wanted)) return handle_fault(zstd, ZSTD_getErrorCode(zstd->wanted), error);
  if (!charge(zstd, ZSTD_sizeof_DCtx(zstd->context))) return FAIL_MEMORY(error);
  packed->at += input.pos;
  out->size += output.pos;
  if (!zstd->wanted) {
    zstd->state = BETWEEN_FRAMES;
  } else if (!input.size && !output.pos) {
    decoder_warn(&zstd->base, WARNING_COMPRESSION_CUT);
    zstd->state = FINISHED;
  }
  return true;
}

static bool find_next_frame(Zstd *zstd, Buffer *out, Error *error) {
  if (!window_skip_to(&zstd->base.packed, MAGIC, error)) return false;
  if (window_size(&zstd->base.packed)) buffer_add(out, LOST_BYTES_MARK);
  ZSTD_DCtx_reset(zstd->context, ZSTD_reset_session_only);
  zstd->wanted = 0;
  zstd->state = BETWEEN_FRAMES;
  return true;
}

static bool read_zstd(Stream *stream, Buffer *out, Error *error) {
  Zstd *zstd = (Zstd *)stream;
  bool ok = true;
  for (size_t before = out->size; ok && out->size == before && zstd->state != FINISHED;) {
    ok = zstd->state == BETWEEN_FRAMES ? start_frame(zstd, error)
         : zstd->state == IN_FRAME     ? read_frame(zstd, out, error)
                                       : find_next_frame(zstd, out, error);
  }
  return ok;
}

static void close_zstd(Stream *stream) {
  charge((Zstd *)stream, 0);
  ZSTD_freeDCtx(((Zstd *)stream)->context);
  decoder_close(stream);
}

Stream *zstd_open(Window *packed, Warnings *warnings, Error *error) {
  Zstd *zstd = decoder_create(sizeof *zstd, packed, warnings, error);
  if (!zstd) return NULL;
  zstd->base.stream.read = read_zstd;
  zstd->base.stream.close = close_zstd;
  zstd->context = ZSTD_createDCtx();
  if (zstd->context) return &zstd->base.stream;
  close_zstd(&zstd->base.stream);
  (void)FAIL_MEMORY(error);
  return NULL;
}

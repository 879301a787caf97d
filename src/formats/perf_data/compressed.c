#include "formats/perf_data/compressed.h"

#include <zstd_errors.h>

void decompressor_feed(Decompressor *decompressor, Record compressed) {
  Fields fields = record_fields(compressed);
  // The second version is padded, and so states its size.
  Text packed = record_type(compressed) == RECORD_COMPRESSED2
                    ? take_bytes(&fields, take_u64(&fields))
                    : fields.rest;
  decompressor->input = (ZSTD_inBuffer){packed.data, packed.size, 0};
  decompressor->offset = compressed.offset;
}

static bool give_up(Decompressor *decompressor) {
  warnings_add(decompressor->reading->warnings, WARNING_COMPRESSION_DAMAGED, decompressor->offset);
  decompressor->is_damaged = true;
  return false;
}

static bool charge(Decompressor *decompressor, size_t size) {
  if (!budget_resize(&decompressor->budget_id, decompressor->charged, size)) return false;
  decompressor->charged = size;
  return true;
}

// Returns false if that made no progress.
static bool unpack_more(Decompressor *decompressor) {
  Error *error = decompressor->reading->error;
  Buffer *output = &decompressor->output;
  if (!decompressor->context) decompressor->context = ZSTD_createDCtx();
  if (!decompressor->context || !buffer_reserve(output, ZSTD_DStreamOutSize()))
    return FAIL_MEMORY(error);
  output->size -= decompressor->taken;
  memmove(output->data, output->data + decompressor->taken, output->size);
  decompressor->taken = 0;

  size_t consumed = decompressor->input.pos;
  ZSTD_outBuffer room = {output->data + output->size, ZSTD_DStreamOutSize(), 0};
  size_t result = ZSTD_decompressStream(decompressor->context, &room, &decompressor->input);
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ||
      !charge(decompressor, ZSTD_sizeof_DCtx(decompressor->context))) {
    return FAIL_MEMORY(error);
  }
  if (ZSTD_isError(result)) return give_up(decompressor);
  output->size += room.pos;
  return unpacked_size_add(&decompressor->unpacked_size, (int64_t)room.pos, error) &&
         builder_check_cancel(decompressor->reading->builder, error) &&
         (room.pos || decompressor->input.pos > consumed);
}

bool decompressor_next(Decompressor *decompressor, Record *record) {
  while (!decompressor->is_damaged) {
    Text rest = text_after(buffer_text(&decompressor->output), decompressor->taken);
    size_t size = rest.size < RECORD_HEADER_SIZE ? SIZE_MAX : stated_record_size(rest.data);
    if (size < RECORD_HEADER_SIZE) return give_up(decompressor);
    if (size <= rest.size) {
      *record = (Record){{rest.data, size}, decompressor->offset};
      decompressor->taken += size;
      return true;
    }
    if (!unpack_more(decompressor)) break;
  }
  return false;
}

void decompressor_free(Decompressor *decompressor) {
  charge(decompressor, 0);
  ZSTD_freeDCtx(decompressor->context);
  buffer_free(&decompressor->output);
}

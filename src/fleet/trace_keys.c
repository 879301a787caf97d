#include "fleet/trace_keys.h"

#include <xxhash.h>

#include "builder/frame_reader.h"
#include "store/tracefile/column_codec.h"

uint64_t key_of_id(const Buffer *keys, int64_t id, Error *error) {
  if ((uint64_t)id < BUFFER_COUNT(uint64_t, keys)) return BUFFER_ITEMS(uint64_t, keys)[id];
  return FAIL_DAMAGED(error, "a row names a function, frame or stack that is missing");
}

// Replaces the contents of `out` with the columns of `frames` from `name` on.
static void encode_frame(const Frame *frame, Buffer *out) {
  out->size = 0;
  put_nullable_text(out, frame->name);
  put_nullable_text(out, frame->file);
  put_nullable_text(out, frame->module);
  put_nullable_text(out, frame->category);
  put_nullable_text(out, frame->line_file);
  put_i64(out, frame->line);
  put_i64(out, frame->start_line);
  put_i64(out, frame->start_column);
}

static bool add_frame(TraceKeys *keys, const StoredFrame *stored, Uploader *uploader,
                      Buffer *scratch, Error *error) {
  const Frame *frame = &stored->frame;
  encode_frame(&(Frame){stored->function_name, frame->file, frame->module,
                        .start_line = frame->start_line, frame->start_column},
               scratch);
  uint64_t function = content_key(buffer_text(scratch));
  BUFFER_ITEMS(uint64_t, &keys->functions)[stored->function] = function;
  encode_frame(frame, scratch);
  if (!buffer_check(scratch, error)) return false;
  // The second hash tells apart two frames whose keys collide.
  uint64_t hashes[] = {content_key(buffer_text(scratch)),
                       XXH3_64bits_withSeed(scratch->data, scratch->size, 1)};
  keys->may_have_steps |= text_starts_with(frame->name, TEXT("ProfilerStep#"));
  if (!BUFFER_PUSH(&keys->frames, hashes[0])) return FAIL_MEMORY(error);
  if (!uploader_is_new(uploader, KEY_OF(hashes), error)) return !error_occurred(error);
  Buffer *out = &uploader->pending[UPLOAD_FRAMES];
  size_t start = out->size;
  put_u64(out, hashes[0]);
  put_u64(out, hashes[1]);
  put_u64(out, function);
  buffer_add(out, buffer_text(scratch));
  return uploader_count_row(uploader, out->size - start, error);
}

static bool add_frames(TraceKeys *keys, const Trace *trace, Uploader *uploader, Error *error) {
  FrameReader reader;
  Buffer scratch = {0};
  bool ok = frame_reader_open(&reader, trace, error) &&
            (buffer_zero_extend(&keys->functions,
                                (frame_reader_function_count(&reader) + 1) * sizeof(uint64_t)) ||
             FAIL_MEMORY(error));
  while (ok && frame_reader_next_page(&reader, error)) {
    for (size_t row = 0; ok && row < reader.page.count; row++) {
      StoredFrame stored;
      frame_reader_get(&reader, row, &stored);
      ok = add_frame(keys, &stored, uploader, &scratch, error);
    }
  }
  frame_reader_free(&reader);
  buffer_free(&scratch);
  return !error_occurred(error);
}

static bool add_stack(TraceKeys *keys, const StackTable *table, int64_t id, Uploader *uploader,
                      Error *error) {
  const StackEntry *stack = stack_entry(table, id);
  char columns[3 * sizeof(uint64_t)];  // stack, parent and frame
  Text contents = {columns + sizeof(uint64_t), 2 * sizeof(uint64_t)};
  store_le64(columns + sizeof(uint64_t), key_of_id(&keys->stacks, stack->parent, error));
  store_le64(columns + 2 * sizeof(uint64_t), key_of_id(&keys->frames, stack->frame, error));
  uint64_t key = content_key(contents);
  store_le64(columns, key);
  if (!BUFFER_PUSH(&keys->stacks, key)) return FAIL_MEMORY(error);
  if (error_occurred(error) || !uploader_is_new(uploader, KEY_OF(columns), error))
    return !error_occurred(error);
  Buffer *out = &uploader->pending[UPLOAD_STACKS];
  size_t start = out->size;
  buffer_append(out, columns, sizeof columns);
  put_i64(out, stack->depth);
  put_text(out, stack_name(table, id));
  return uploader_count_row(uploader, out->size - start, error);
}

bool trace_keys_find(TraceKeys *keys, Trace *trace, Uploader *uploader, Error *error) {
  bool ok = ((buffer_zero_extend(&keys->frames, sizeof(uint64_t)) &&
              buffer_zero_extend(&keys->stacks, sizeof(uint64_t))) ||
             FAIL_MEMORY(error)) &&
            add_frames(keys, trace, uploader, error) && stack_table_load(&trace->stacks, error);
  for (size_t id = 1; ok && id <= stack_count(&trace->stacks); id++) {
    ok = add_stack(keys, &trace->stacks, (int64_t)id, uploader, error);
  }
  return ok;
}

void trace_keys_free(TraceKeys *keys) {
  BUFFERS_FREE(&keys->frames, &keys->functions, &keys->stacks);
}

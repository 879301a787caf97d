#include "builder/frame_reader.h"

#include "base/id_array.h"
#include "builder/name_location.h"

static uint32_t add_path(StoredFunctions *functions, Text path, Error *error) {
  return path.data ? interner_add(&functions->paths, path, error) : 0;
}

static bool add_functions(StoredFunctions *functions, PackedPage *page, Error *error) {
  const PackedColumn *names = packed_column(page, COLUMN_OF(functions, name), error);
  const PackedColumn *files = packed_column(page, COLUMN_OF(functions, file), error);
  const PackedColumn *modules = packed_column(page, COLUMN_OF(functions, module), error);
  const int64_t *lines = packed_integers(page, COLUMN_OF(functions, start_line), error);
  const int64_t *columns = packed_integers(page, COLUMN_OF(functions, start_column), error);
  if (!names || !files || !modules || !lines || !columns) return false;
  for (size_t row = 0; row < page->count; row++) {
    size_t id = page->first_row + row + 1;
    Text name = packed_text(names, row);
    buffer_add(&functions->names, name);
    BUFFER_PUSH(&functions->name_ends, functions->names.size);
    id_array_set(&functions->is_unnamed, id, !name.data);
    id_array_set(&functions->files, id, add_path(functions, packed_text(files, row), error));
    id_array_set(&functions->modules, id, add_path(functions, packed_text(modules, row), error));
    id_array_set(&functions->start_lines, id, (uint32_t)lines[row]);
    id_array_set(&functions->start_columns, id, (uint32_t)columns[row]);
  }
  return buffer_check(&functions->names, error) && buffer_check(&functions->name_ends, error) &&
         buffer_check(&functions->is_unnamed, error) && buffer_check(&functions->files, error) &&
         buffer_check(&functions->modules, error) && buffer_check(&functions->start_lines, error) &&
         buffer_check(&functions->start_columns, error) && !error_occurred(error);
}

bool frame_reader_open(FrameReader *reader, const Trace *trace, Error *error) {
  *reader = (FrameReader){.page = packed_page(trace->packed, TABLE_frames)};
  PackedPage page = packed_page(trace->packed, TABLE_functions);
  bool ok = buffer_zero_extend(&reader->functions.name_ends, sizeof(size_t)) || FAIL_MEMORY(error);
  while (ok && packed_page_next(&page)) ok = add_functions(&reader->functions, &page, error);
  packed_page_free(&page);
  return ok && mapping_table_load(&reader->mappings, trace->packed, error);
}

bool frame_reader_next_page(FrameReader *reader, Error *error) {
  PackedPage *page = &reader->page;
  return packed_page_next(page) &&
         (reader->function_ids = packed_integers(page, COLUMN_OF(frames, function_id), error)) &&
         (reader->lines = packed_integers(page, COLUMN_OF(frames, line), error)) &&
         (reader->names = packed_column(page, COLUMN_OF(frames, name), error)) &&
         (reader->files = packed_column(page, COLUMN_OF(frames, file), error)) &&
         (reader->categories = packed_column(page, COLUMN_OF(frames, category), error)) &&
         mapping_table_read_page(&reader->mappings, page, error);
}

static Text function_name(const StoredFunctions *functions, size_t id) {
  if (!id || id_array_get(&functions->is_unnamed, id)) return NO_TEXT;
  const size_t *ends = BUFFER_ITEMS(size_t, &functions->name_ends);
  return text_between(functions->names.data + ends[id - 1], functions->names.data + ends[id]);
}

void frame_reader_get(const FrameReader *reader, size_t row, StoredFrame *stored) {
  const StoredFunctions *functions = &reader->functions;
  size_t id = (size_t)reader->function_ids[row];
  if (id > frame_reader_function_count(reader)) id = 0;
  stored->function = (uint32_t)id;
  stored->function_name = function_name(functions, id);
  Frame *frame = &stored->frame;
  frame->name = packed_text(reader->names, row);
  frame->file = interner_key(&functions->paths, id_array_get(&functions->files, id));
  frame->module = interner_key(&functions->paths, id_array_get(&functions->modules, id));
  frame->category = packed_text(reader->categories, row);
  frame->line = reader->lines[row];
  frame->start_line = id_array_get(&functions->start_lines, id);
  frame->start_column = id_array_get(&functions->start_columns, id);
  Text file = packed_text(reader->files, row);
  frame->line_file = text_equal(file, frame->file) ? NO_TEXT : file;
  mapping_table_locate(&reader->mappings, row, frame);
  frame_locate(frame);  // an older release may have stored it without its file
}

void frame_reader_free(FrameReader *reader) {
  StoredFunctions *functions = &reader->functions;
  BUFFERS_FREE(&functions->names, &functions->name_ends, &functions->is_unnamed, &functions->files,
               &functions->modules, &functions->start_lines, &functions->start_columns);
  interner_free(&functions->paths);
  mapping_table_free(&reader->mappings);
  packed_page_free(&reader->page);
}

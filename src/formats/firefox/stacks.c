#include "formats/firefox/stacks.h"

#include <stdio.h>

#include "formats/firefox/gecko_location.h"

enum { RESOURCE_IS_LIBRARY = 1 };

// The function, resource and source columns, which frames refer to. Each buffer holds int32_t
// values from cell_index.
typedef struct {
  Buffer name, file, source, resource, line, column;
  Buffer resource_name, resource_type, resource_library;
  Buffer source_file;
} Functions;

static Buffer load_indices(const Column *column, Error *error) {
  Buffer indices = {0};
  ColumnCursor cells = column_read(column);
  while (cells.left) {
    int32_t index = cell_index(column_next(&cells));
    BUFFER_PUSH(&indices, index);
  }
  column_cursor_free(&cells);
  buffer_check(&indices, error);
  return indices;
}

static int32_t index_at(const Buffer *indices, int32_t row) {
  bool exists = row >= 0 && (size_t)row < BUFFER_COUNT(int32_t, indices);
  return exists ? BUFFER_ITEMS(int32_t, indices)[row] : NO_INDEX;
}

static Functions load_functions(const FirefoxTables *tables, Error *error) {
  return (Functions){.name = load_indices(&tables->functions.name, error),
                     .file = load_indices(&tables->functions.file, error),
                     .source = load_indices(&tables->functions.source, error),
                     .resource = load_indices(&tables->functions.resource, error),
                     .line = load_indices(&tables->functions.line, error),
                     .column = load_indices(&tables->functions.column, error),
                     .resource_name = load_indices(&tables->resources.name, error),
                     .resource_type = load_indices(&tables->resources.type, error),
                     .resource_library = load_indices(&tables->resources.library, error),
                     .source_file = load_indices(&tables->source_files, error)};
}

static void free_functions(Functions *functions) {
  BUFFERS_FREE(&functions->name, &functions->file, &functions->source, &functions->resource,
               &functions->line, &functions->column, &functions->resource_name,
               &functions->resource_type, &functions->resource_library, &functions->source_file);
}

static Text module_of(const FirefoxStacks *stacks, const Functions *functions, int32_t resource) {
  Text name =
      string_list_at(&stacks->libraries.names, index_at(&functions->resource_library, resource));
  if (name.size || index_at(&functions->resource_type, resource) != RESOURCE_IS_LIBRARY)
    return name;
  return string_list_at(&stacks->strings, index_at(&functions->resource_name, resource));
}

static Frame describe_function(const FirefoxStacks *stacks, const Functions *functions,
                               int32_t row) {
  int32_t file = index_at(&functions->file, row);
  if (file < 0) file = index_at(&functions->source_file, index_at(&functions->source, row));
  Frame frame = {.name = string_list_at(&stacks->strings, index_at(&functions->name, row)),
                 .file = string_list_at(&stacks->strings, file),
                 .module = module_of(stacks, functions, index_at(&functions->resource, row)),
                 .start_line = index_at(&functions->line, row),
                 .start_column = index_at(&functions->column, row)};
  // FunctionTrace gives a native function no line, and its module as the file.
  if (stacks->profile->meta.is_functiontrace && frame.start_line < 0) {
    frame.module = frame.file;
    frame.file = NO_TEXT;
  }
  return frame;
}

static Frame describe_location(const FirefoxStacks *stacks, int32_t string) {
  Text location = string_list_at(&stacks->strings, string);
  uint64_t address;
  if (!location.data) return (Frame){0};
  if (!gecko_location_address(location, &address)) return gecko_location_frame(location);
  return (Frame){.name = location, .module = library_list_find(&stacks->libraries, address)};
}

// samply names a frame that has no symbol after its address, without the library.
static void set_address(const FirefoxStacks *stacks, int32_t library, Cell cell, Frame *frame) {
  int64_t address;
  if (!cell_scaled(cell, 0, &address) || address < 0) return;
  frame->mapping = library_list_mapping(&stacks->libraries, library);
  frame->address = (uint64_t)address;
  uint64_t named;
  if (frame->mapping.file.size && gecko_location_address(frame->name, &named) &&
      named == frame->address) {
    frame->name = TEXT("");
  }
}

// A truncated file may have lost its names. Numbered placeholders keep its frames distinct.
static FrameId nameless_frame(const FirefoxStacks *stacks, int64_t row) {
  warnings_add(stacks->reading->warnings, WARNING_MISSING_FRAME, stacks->offset);
  char name[32];
  snprintf(name, sizeof name, "(frame %lld)", (long long)row);
  return reading_frame(stacks->reading, &(Frame){.name = text_of(name)});
}

// Appends a FrameId for each row of the frame table.
static void load_frames(const FirefoxStacks *stacks, const FirefoxTables *tables, Buffer *ids) {
  const Reading *reading = stacks->reading;
  Functions functions = load_functions(tables, reading->error);
  bool is_gecko = tables->frames.location.count;
  ColumnCursor references =
      column_read(is_gecko ? &tables->frames.location : &tables->frames.function);
  ColumnCursor lines = column_read(&tables->frames.line);
  ColumnCursor categories = column_read(&tables->frames.category);
  ColumnCursor libraries = column_read(&tables->frames.library);
  ColumnCursor addresses = column_read(&tables->frames.address);
  for (int64_t row = 0; references.left && builder_check_cancel(reading->builder, reading->error);
       row++) {
    int32_t reference = cell_index(column_next(&references));
    Frame frame = is_gecko ? describe_location(stacks, reference)
                           : describe_function(stacks, &functions, reference);
    int32_t line = cell_index(column_next(&lines));
    if (line > 0) frame.line = line;
    frame.category = string_list_at(&stacks->categories, cell_index(column_next(&categories)));
    int32_t library = cell_index(column_next(&libraries));
    Text module = string_list_at(&stacks->libraries.names, library);
    if (module.size) frame.module = module;
    if (library < 0)
      library = index_at(&functions.resource_library, index_at(&functions.resource, reference));
    set_address(stacks, library, column_next(&addresses), &frame);
    FrameId id = frame.name.data ? reading_frame(reading, &frame) : nameless_frame(stacks, row);
    BUFFER_PUSH(ids, id);
  }
  COLUMN_CURSORS_FREE(&references, &lines, &categories, &libraries, &addresses);
  free_functions(&functions);
}

static int32_t prefix_from_offset(int32_t offset, size_t row) {
  if (!offset) return NO_INDEX;
  return offset > 0 && (size_t)offset <= row ? (int32_t)(row - (size_t)offset) : BAD_INDEX;
}

// A valid prefix is an earlier row. Any other becomes an unknown frame, which also rules out
// cycles.
static void add_row(FirefoxStacks *stacks, int32_t prefix, FrameId frame) {
  const FirefoxStack *caller = firefox_stack_row(stacks, prefix);
  FirefoxStack row = {.parent = firefox_stack(stacks, prefix), .frame = frame};
  row.depth = caller ? caller->depth + 1 : prefix != NO_INDEX;
  row.stack = reading_stack(stacks->reading, row.parent, frame);
  BUFFER_PUSH(&stacks->rows, row);
}

static void load_rows(FirefoxStacks *stacks, const FirefoxTables *tables) {
  const Reading *reading = stacks->reading;
  Buffer ids = {0};
  load_frames(stacks, tables, &ids);
  bool has_offsets = tables->stacks.prefix_offset.count;
  ColumnCursor frames = column_read(&tables->stacks.frame);
  ColumnCursor prefixes =
      column_read(has_offsets ? &tables->stacks.prefix_offset : &tables->stacks.prefix);
  stacks->rows.size = 0;
  for (size_t row = 0;
       frames.left && prefixes.left && builder_check_cancel(reading->builder, reading->error);
       row++) {
    int32_t frame = cell_index(column_next(&frames));
    int32_t prefix = cell_index(column_next(&prefixes));
    bool is_known = frame >= 0 && (size_t)frame < BUFFER_COUNT(FrameId, &ids);
    add_row(stacks, has_offsets ? prefix_from_offset(prefix, row) : prefix,
            is_known ? BUFFER_ITEMS(FrameId, &ids)[frame] : nameless_frame(stacks, frame));
  }
  if (frames.left || prefixes.left) {
    warnings_add(reading->warnings, WARNING_UNEQUAL_COLUMNS, stacks->offset);
  }
  COLUMN_CURSORS_FREE(&frames, &prefixes);
  buffer_check(&ids, reading->error);
  buffer_check(&stacks->rows, reading->error);
  buffer_free(&ids);
}

void firefox_stacks_load(FirefoxStacks *stacks, const FirefoxThread *thread) {
  Error *error = stacks->reading->error;
  const FirefoxTables *shared = &stacks->profile->shared;
  const FirefoxLibraries *libraries = &firefox_process(stacks->profile, thread->process)->libraries;
  bool is_first = !stacks->has_thread;
  bool is_new_process = is_first || stacks->process != thread->process;
  stacks->has_thread = true;
  stacks->process = thread->process;
  stacks->offset = thread->offset;

  if (is_first) string_list_load(&stacks->categories, &stacks->profile->meta.categories, error);
  if (!libraries->name.count) {
    library_list_load(&stacks->libraries, &thread->libraries, error);
  } else if (is_new_process) {
    library_list_load(&stacks->libraries, libraries, error);
  }
  if (!shared->strings.count) {
    string_list_load(&stacks->strings, &thread->tables.strings, error);
  } else if (is_first) {
    string_list_load(&stacks->strings, &shared->strings, error);
  }
  if (shared->stacks.frame.count) {
    if (is_first) load_rows(stacks, shared);
    return;
  }
  // In versions 58 and 59 the source table is shared, but the tables that refer to it are per
  // thread.
  FirefoxTables tables = thread->tables;
  tables.source_files = shared->source_files;
  load_rows(stacks, &tables);
}

StackId firefox_stack(const FirefoxStacks *stacks, int32_t index) {
  const FirefoxStack *row = firefox_stack_row(stacks, index);
  if (row) return row->stack;
  if (index == NO_INDEX) return 0;
  return reading_stack(stacks->reading, 0, reading_missing_frame(stacks->reading, stacks->offset));
}

void firefox_stacks_free(FirefoxStacks *stacks) {
  string_list_free(&stacks->categories);
  string_list_free(&stacks->strings);
  library_list_free(&stacks->libraries);
  buffer_free(&stacks->rows);
}

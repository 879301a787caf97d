// Reads the frames of a trace in the order of their ids, each joined with its function. The owner
// calls frame_reader_free, even if frame_reader_open failed:
//
//     FrameReader reader;
//     bool ok = frame_reader_open(&reader, trace, error);
//     while (ok && frame_reader_next_page(&reader, error)) {
//       for (size_t row = 0; row < reader.page.count; row++) frame_reader_get(&reader, row,
//       &frame);
//     }
//     frame_reader_free(&reader);
#ifndef TRACED_BUILDER_FRAME_READER_H
#define TRACED_BUILDER_FRAME_READER_H

#include "base/interner.h"
#include "store/tracefile/mapping_table.h"
#include "store/tracefile/trace.h"

typedef struct {
  Frame frame;
  Text function_name;  // lacks the address that the frame's name may have
  uint32_t function;   // 0 if a damaged trace lacks it
} StoredFrame;

// Frames name their functions in any order, so all functions are held in memory.
typedef struct {
  Buffer names;      // back to back
  Buffer name_ends;  // size_t, by function id, after a 0
  Interner paths;
  // Id arrays, by function id.
  Buffer is_unnamed;
  Buffer files;  // in `paths`, like the modules
  Buffer modules;
  Buffer start_lines;
  Buffer start_columns;
} StoredFunctions;

typedef struct {
  StoredFunctions functions;
  MappingTable mappings;
  PackedPage page;
  const int64_t *function_ids;
  const int64_t *lines;
  const PackedColumn *names;
  const PackedColumn *files;
  const PackedColumn *categories;
} FrameReader;

bool frame_reader_open(FrameReader *reader, const Trace *trace, Error *error);

static inline size_t frame_reader_function_count(const FrameReader *reader) {
  return BUFFER_COUNT(size_t, &reader->functions.name_ends) - 1;
}

// Returns false after the last page, and on failure.
bool frame_reader_next_page(FrameReader *reader, Error *error);

// `row` counts within the page. The texts are valid until the next page.
void frame_reader_get(const FrameReader *reader, size_t row, StoredFrame *stored);

void frame_reader_free(FrameReader *reader);

#endif

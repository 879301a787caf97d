// Decodes one stored chunk of details, a column at a time. A chunk of format 1 looks like one whose
// args are all whole. Safe on damaged blobs. The owner calls details_chunk_destroy.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_CHUNK_H
#define TRACED_STORE_TRACEFILE_DETAILS_CHUNK_H

#include "store/tracefile/column_codec.h"
#include "store/tracefile/details_layout.h"

// What the chunks of one reader share. It starts zeroed, and its owner frees the first two.
typedef struct {
  Codec codec;
  Buffer scratch;
  size_t memory;  // held by all those chunks
} ChunkDecoder;

// The columns in which a record has values: first its times, then its JSON or its members in order.
typedef struct {
  uint32_t first_column;  // index into shape_columns
  uint16_t time_count;
  uint16_t json_count;
  uint32_t record_count;
} DetailsShape;

typedef struct {
  uint16_t shape;
  uint16_t rank;  // a column has the record's value at its shape's first_value + rank
} ChunkRecord;

// Where one column has the values of one shape.
typedef struct {
  uint32_t first_value;
  uint16_t position;  // among the shape's members
  bool is_present;
} ShapeValues;

typedef struct {
  char *data;  // followed by a zero byte, in a padded buffer
  uint32_t size;
  bool is_checked;  // known to be strict and compact
} ColumnText;

typedef struct {
  Text stored;
  bool is_framed;
  bool is_loaded;   // the members below are filled
  Buffer by_shape;  // ShapeValues, by shape
  Buffer values;    // int64_t: a time; or twice an integer; or twice an index into `texts`, plus 1
  Buffer texts;     // ColumnText
  Buffer bytes;     // the frame's contents, if `texts` point into them
} DetailsColumn;

typedef struct {
  int64_t first_id;
  size_t record_count;
  size_t column_count;
  Buffer records;        // ChunkRecord
  Buffer shapes;         // DetailsShape
  Buffer shape_columns;  // uint16_t
  Buffer columns;        // DetailsColumn
  Buffer keys;           // Text, by column: without quotes or escapes, but between quotes in memory
  Buffer head;
  Buffer frames;
  ChunkDecoder *decoder;
  size_t memory;
} DetailsChunk;

// Copies what it needs of `blob`, and borrows the decoder.
DetailsChunk *details_chunk_open(ChunkDecoder *decoder, int64_t first_id, Text blob, Error *error);

// The slow paths of the two functions below.
bool details_chunk_load(DetailsChunk *chunk, size_t number, Error *error);
bool details_chunk_check(DetailsChunk *chunk, size_t number, ColumnText *text, Error *error);

// Returns a loaded column, or NULL on failure.
static inline const DetailsColumn *details_chunk_column(DetailsChunk *chunk, size_t number,
                                                        Error *error) {
  const DetailsColumn *column = BUFFER_ITEMS(DetailsColumn, &chunk->columns) + number;
  return column->is_loaded || details_chunk_load(chunk, number, error) ? column : NULL;
}

// Returns strict, compact JSON for an odd entry of a column's values, or NO_TEXT on failure.
static inline Text details_chunk_text(DetailsChunk *chunk, size_t number, int64_t value,
                                      Error *error) {
  const DetailsColumn *column = BUFFER_ITEMS(DetailsColumn, &chunk->columns) + number;
  ColumnText *text = BUFFER_ITEMS(ColumnText, &column->texts) + (value >> 1);
  if (!text->is_checked && !details_chunk_check(chunk, number, text, error)) return NO_TEXT;
  return (Text){text->data, text->size};
}

// Accepts NULL.
void details_chunk_destroy(DetailsChunk *chunk);

#endif

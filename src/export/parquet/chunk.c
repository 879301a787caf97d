#include "export/parquet/chunk.h"

#include <math.h>
#include <zstd.h>

#include "export/parquet/encodings.h"
#include "export/parquet/thrift.h"

enum { COMPRESSION_LEVEL = 1, MAX_DICTIONARY_RANGE = 1 << 16, MAX_STATISTIC_SIZE = 512 };

typedef enum { DATA_PAGE = 0, DICTIONARY_PAGE = 2 } PageType;

typedef struct {
  ParquetColumn *column;
  int64_t *values;
  size_t count;  // of values, which is without NULLs
  size_t rows;
  Value min;  // both NULL if there are no statistics
  Value max;
  Encoding encoding;
  size_t dictionary_size;
  int64_t start;
  int64_t data_page_offset;
  int64_t uncompressed_bytes;
} Chunk;

static void measure_integers(Chunk *chunk) {
  int64_t min = INT64_MAX;
  int64_t max = INT64_MIN;
  for (size_t i = 0; i < chunk->count; i++) {
    min = min_int64(min, chunk->values[i]);
    max = max_int64(max, chunk->values[i]);
  }
  chunk->min = integer_value(min);
  chunk->max = integer_value(max);
}

// Neither SQLite nor the store has NaN. The format wants a bound of zero to cover both zeros.
static void measure_doubles(Chunk *chunk) {
  double min = INFINITY;
  double max = -INFINITY;
  for (size_t i = 0; i < chunk->count; i++) {
    double value;
    memcpy(&value, &chunk->values[i], sizeof value);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  chunk->min = real_value(min == 0 ? -0.0 : min);
  chunk->max = real_value(max == 0 ? 0.0 : max);
}

static void measure_texts(Chunk *chunk) {
  const Interner *texts = &chunk->column->texts;
  Text min = interner_key(texts, 1);
  Text max = min;
  for (uint32_t id = 2; id <= interner_count(texts); id++) {
    Text text = interner_key(texts, id);
    if (text_compare(text, min) < 0) min = text;
    if (text_compare(text, max) > 0) max = text;
  }
  if (min.size > MAX_STATISTIC_SIZE || max.size > MAX_STATISTIC_SIZE) return;
  chunk->min = blob_value(min);
  chunk->max = blob_value(max);
}

// Integers in a narrow range get a dictionary, unless they ascend in small steps, as ids do.
static void plan_integers(ChunkWriter *writer, Chunk *chunk) {
  measure_integers(chunk);
  int64_t min = chunk->min.integer;
  uint64_t range = (uint64_t)chunk->max.integer - (uint64_t)min;
  chunk->encoding = ENCODING_DELTA_BINARY_PACKED;
  writer->ids.size = 0;
  if (range >= MAX_DICTIONARY_RANGE || range > chunk->count / 2 ||
      !buffer_zero_extend(&writer->ids, (range + 1) * sizeof(uint32_t))) {
    return;
  }
  uint32_t *ids = BUFFER_ITEMS(uint32_t, &writer->ids);
  uint32_t last_id = 0;
  for (int64_t *value = chunk->values, *end = value + chunk->count; value < end; value++) {
    uint32_t *id = &ids[*value - min];
    if (!*id) {
      *id = ++last_id;
      encode_numbers(&writer->page, value, 1);
    }
    *value = *id;
  }
  chunk->dictionary_size = last_id;
}

// Texts get a dictionary, unless hardly any of them repeat.
static void plan_texts(ChunkWriter *writer, Chunk *chunk) {
  measure_texts(chunk);
  const Interner *texts = &chunk->column->texts;
  size_t plain_size = 0;
  for (size_t i = 0; i < chunk->count; i++) {
    plain_size += sizeof(uint32_t) + interner_key(texts, (uint32_t)chunk->values[i]).size;
  }
  size_t dictionary_bytes = sizeof(uint32_t) * interner_count(texts) + texts->keys.size;
  if (plain_size <= dictionary_bytes + dictionary_bytes / 4) return;
  chunk->dictionary_size = interner_count(texts);
  for (uint32_t id = 1; id <= chunk->dictionary_size; id++) {
    encode_byte_array(&writer->page, interner_key(texts, id));
  }
}

// Finds the statistics and the encoding, and leaves any dictionary in the writer's page.
static void plan(ChunkWriter *writer, Chunk *chunk) {
  if (!chunk->count) return;
  if (chunk->column->type == PARQUET_INT64) {
    plan_integers(writer, chunk);
  } else if (chunk->column->type == PARQUET_DOUBLE) {
    measure_doubles(chunk);
  } else {
    plan_texts(writer, chunk);
  }
  if (chunk->dictionary_size) chunk->encoding = ENCODING_RLE_DICTIONARY;
}

static void encode_data(const Chunk *chunk, Buffer *page) {
  const ParquetColumn *column = chunk->column;
  encode_levels(page, BUFFER_ITEMS(uint8_t, &column->is_defined), chunk->rows, chunk->count);
  if (chunk->encoding == ENCODING_RLE_DICTIONARY) {
    encode_indexes(page, chunk->values, chunk->count, chunk->dictionary_size);
  } else if (chunk->encoding == ENCODING_DELTA_BINARY_PACKED) {
    encode_deltas(page, chunk->values, chunk->count);
  } else if (parquet_is_byte_array(column->type)) {
    for (size_t i = 0; i < chunk->count; i++) {
      encode_byte_array(page, interner_key(&column->texts, (uint32_t)chunk->values[i]));
    }
  } else {
    encode_numbers(page, chunk->values, chunk->count);
  }
}

static bool compress_page(ChunkWriter *writer, Error *error) {
  Text page = buffer_text(&writer->page);
  size_t room = ZSTD_compressBound(page.size);
  if (!buffer_check(&writer->page, error)) return false;
  if (room > INT32_MAX) return FAIL(error, ERROR_TOO_LARGE, "the texts are too long for Parquet");
  writer->compressed.size = 0;
  if (!writer->zstd) writer->zstd = ZSTD_createCCtx();
  if (!writer->zstd || !buffer_reserve(&writer->compressed, room)) return FAIL_MEMORY(error);
  size_t size = ZSTD_compressCCtx(writer->zstd, writer->compressed.data, room, page.data, page.size,
                                  COMPRESSION_LEVEL);
  if (ZSTD_isError(size)) return FAIL_MEMORY(error);
  writer->compressed.size = size;
  return true;
}

static void put_page_header(const ChunkWriter *writer, const Chunk *chunk, PageType type,
                            Buffer *out) {
  enum { TYPE = 1, UNCOMPRESSED_SIZE, COMPRESSED_SIZE, DATA_HEADER = 5, DICTIONARY_HEADER = 7 };
  enum { NUM_VALUES = 1, ENCODING, DEFINITION_LEVEL_ENCODING, REPETITION_LEVEL_ENCODING };
  bool is_data = type == DATA_PAGE;
  Thrift header = {.out = out};
  thrift_i32(&header, TYPE, (int32_t)type);
  thrift_i32(&header, UNCOMPRESSED_SIZE, (int32_t)writer->page.size);
  thrift_i32(&header, COMPRESSED_SIZE, (int32_t)writer->compressed.size);
  Thrift inner = thrift_struct(&header, is_data ? DATA_HEADER : DICTIONARY_HEADER);
  thrift_i32(&inner, NUM_VALUES, (int32_t)(is_data ? chunk->rows : chunk->dictionary_size));
  thrift_i32(&inner, ENCODING, (int32_t)(is_data ? chunk->encoding : ENCODING_PLAIN));
  if (is_data) {
    thrift_i32(&inner, DEFINITION_LEVEL_ENCODING, ENCODING_RLE);
    thrift_i32(&inner, REPETITION_LEVEL_ENCODING, ENCODING_RLE);
  }
  thrift_end(&inner);
  thrift_end(&header);
}

static bool write_page(ChunkWriter *writer, Chunk *chunk, PageType type, Buffer *out,
                       Error *error) {
  if (!compress_page(writer, error)) return false;
  size_t start = out->size;
  put_page_header(writer, chunk, type, out);
  chunk->uncompressed_bytes += (int64_t)(out->size - start + writer->page.size);
  buffer_add(out, buffer_text(&writer->compressed));
  writer->offset += (int64_t)(out->size - start);
  writer->page.size = 0;
  return true;
}

static Text plain_bytes(const Value *value) {
  return value->type == VALUE_BLOB ? value->text : KEY_OF(value->integer);
}

static void put_statistics(const Chunk *chunk, Thrift statistics) {
  enum { NULL_COUNT = 3, MAX_VALUE = 5, MIN_VALUE, IS_MAX_VALUE_EXACT, IS_MIN_VALUE_EXACT };
  thrift_i64(&statistics, NULL_COUNT, (int64_t)(chunk->rows - chunk->count));
  if (chunk->min.type != VALUE_NULL) {
    thrift_binary(&statistics, MAX_VALUE, plain_bytes(&chunk->max));
    thrift_binary(&statistics, MIN_VALUE, plain_bytes(&chunk->min));
    thrift_true(&statistics, IS_MAX_VALUE_EXACT);
    thrift_true(&statistics, IS_MIN_VALUE_EXACT);
  }
  thrift_end(&statistics);
}

static void put_column_chunk(const Chunk *chunk, int64_t end, Buffer *footer) {
  enum { FILE_OFFSET = 2, META_DATA };
  enum { TYPE = 1, ENCODINGS, PATH, CODEC, NUM_VALUES, UNCOMPRESSED_SIZE, COMPRESSED_SIZE };
  enum { DATA_PAGE_OFFSET = 9, DICTIONARY_PAGE_OFFSET = 11, STATISTICS };
  enum { CODEC_ZSTD = 6 };
  Thrift outer = {.out = footer};
  thrift_i64(&outer, FILE_OFFSET, 0);
  Thrift meta = thrift_struct(&outer, META_DATA);
  thrift_i32(&meta, TYPE, parquet_physical_type(chunk->column->type));
  thrift_list(&meta, ENCODINGS, THRIFT_I32, chunk->dictionary_size ? 3 : 2);
  if (chunk->dictionary_size) put_zigzag(footer, ENCODING_PLAIN);
  put_zigzag(footer, ENCODING_RLE);
  put_zigzag(footer, chunk->encoding);
  thrift_list(&meta, PATH, THRIFT_BINARY, 1);
  put_sized(footer, buffer_text(&chunk->column->name));
  thrift_i32(&meta, CODEC, CODEC_ZSTD);
  thrift_i64(&meta, NUM_VALUES, (int64_t)chunk->rows);
  thrift_i64(&meta, UNCOMPRESSED_SIZE, chunk->uncompressed_bytes);
  thrift_i64(&meta, COMPRESSED_SIZE, end - chunk->start);
  thrift_i64(&meta, DATA_PAGE_OFFSET, chunk->data_page_offset);
  if (chunk->dictionary_size) thrift_i64(&meta, DICTIONARY_PAGE_OFFSET, chunk->start);
  put_statistics(chunk, thrift_struct(&meta, STATISTICS));
  thrift_end(&meta);
  thrift_end(&outer);
}

bool chunk_write(ChunkWriter *writer, ParquetColumn *column, Buffer *out, Buffer *footer,
                 Error *error) {
  Chunk chunk = {column, BUFFER_ITEMS(int64_t, &column->values),
                 BUFFER_COUNT(int64_t, &column->values), column->is_defined.size,
                 .start = writer->offset};
  plan(writer, &chunk);
  if (chunk.dictionary_size && !write_page(writer, &chunk, DICTIONARY_PAGE, out, error))
    return false;
  chunk.data_page_offset = writer->offset;
  encode_data(&chunk, &writer->page);
  if (!write_page(writer, &chunk, DATA_PAGE, out, error)) return false;
  put_column_chunk(&chunk, writer->offset, footer);
  writer->uncompressed_bytes += chunk.uncompressed_bytes;
  return buffer_check(&writer->ids, error);
}

void chunk_writer_free(ChunkWriter *writer) {
  ZSTD_freeCCtx(writer->zstd);
  BUFFERS_FREE(&writer->page, &writer->compressed, &writer->ids);
}

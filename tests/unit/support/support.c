#include "support/support.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"
#include "import/convert.h"
#include "sql/query.h"

static Buffer buffers;  // Buffer *
static Buffer traces;   // Trace *
static Path directory;
static uint64_t random_state;

void support_set_up(void) {
  const char *base = getenv("TMPDIR");
  directory = path_format("%s/traced-test-XXXXXX", base ? base : "/tmp");
  ck_assert_ptr_nonnull(mkdtemp(directory.text));
}

void support_tear_down(void) {
  for (size_t i = 0; i < BUFFER_COUNT(Trace *, &traces); i++) {
    trace_close(BUFFER_ITEMS(Trace *, &traces)[i]);
  }
  for (size_t i = 0; i < BUFFER_COUNT(Buffer *, &buffers); i++) {
    buffer_free(BUFFER_ITEMS(Buffer *, &buffers)[i]);
    free(BUFFER_ITEMS(Buffer *, &buffers)[i]);
  }
  buffer_free(&traces);
  buffer_free(&buffers);
  directory_remove(directory.text);
}

void random_seed(int seed) { random_state = (uint64_t)seed; }

uint64_t random_bits(void) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  uint64_t mixed = (random_state ^ random_state >> 32) * 0x9E3779B97F4A7C15U;
  return mixed ^ mixed >> 29;
}

int64_t random_below(int64_t bound) { return (int64_t)(random_bits() % (uint64_t)bound); }

Buffer *new_buffer(void) {
  Buffer *buffer = allocate(sizeof *buffer, &(Error){0});
  buffer_append(&buffers, &buffer, sizeof(Buffer *));
  return buffer;
}

const char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  Buffer *text = new_buffer();
  REQUIRE(vasprintf(&text->data, pattern, arguments) >= 0);
  va_end(arguments);
  return text->data;
}

Text json(const char *text) {
  Buffer *copy = new_buffer();
  for (; *text; text++) buffer_append(copy, *text == '\'' ? "\"" : text, 1);
  buffer_pad(copy);
  return buffer_text(copy);
}

const char *scratch_directory(void) { return directory.text; }

const char *new_path(void) {
  static int count;
  return format("%s/%d", directory.text, ++count);
}

Text read_source_file(const char *path) {
  int fd = open(format("%s/%s", SOURCE_DIRECTORY, path), O_RDONLY);
  ck_assert_msg(fd >= 0, "cannot open %s", path);
  Buffer *bytes = new_buffer();
  ck_assert(file_read_all(fd, bytes, &(Error){0}));
  close(fd);
  return buffer_text(bytes);
}

typedef struct {
  Stream stream;
  Text rest;
  size_t chunk_size;
} MemoryStream;

static bool read_memory(Stream *stream, Buffer *out, Error *error) {
  (void)error;
  MemoryStream *memory = (MemoryStream *)stream;
  size_t size =
      min_size(min_size(memory->rest.size, memory->chunk_size), out->capacity - out->size);
  buffer_append(out, memory->rest.data, size);
  memory->rest = text_after(memory->rest, size);
  return true;
}

static void close_memory(Stream *stream) { free(stream); }

Stream *memory_stream(Text bytes, size_t chunk_size) {
  MemoryStream *memory = allocate(sizeof *memory, &(Error){0});
  *memory = (MemoryStream){{read_memory, .close = close_memory}, bytes, chunk_size};
  return &memory->stream;
}

static Trace *try_open(const char *path, Error *error) {
  Trace *trace = trace_open(path, error);
  buffer_append(&traces, &trace, sizeof(Trace *));
  return trace;
}

Trace *open_trace(const char *path) {
  Error error = {0};
  Trace *trace = try_open(path, &error);
  ASSERT_OK(&error);
  return trace;
}

Trace *try_import(Text bytes, size_t run_size, Error *error) {
  Conversion conversion = {
      "test", new_path(), {directory.text, run_size}, .progress = &(Progress){0}};
  bool converted = convert(memory_stream(bytes, SIZE_MAX), &conversion, error);
  return converted ? try_open(conversion.output, error) : NULL;
}

Trace *import(Text bytes) {
  Error error = {0};
  Trace *trace = try_import(bytes, DEFAULT_RUN_SIZE, &error);
  ASSERT_OK(&error);
  return trace;
}

const char *try_rows(Trace *trace, const char *sql, Error *error) {
  Buffer *reply = new_buffer();
  Query *query = query_start(trace, text_of(sql), (QueryOptions){.format = ROWS_JSON}, error);
  bool ok = query && query_write(query, reply, SIZE_MAX, error) && buffer_pad(reply);
  query_destroy(query);
  if (!ok) return NULL;
  Buffer *result = new_buffer();
  const char *end = reply->data + reply->size - strlen("]}\n");
  for (const char *at = strstr(reply->data, "\"rows\":[") + strlen("\"rows\":["); at < end; at++) {
    if (*at != '\n') buffer_append(result, *at == '"' ? "'" : at, 1);
  }
  buffer_pad(result);
  return result->data;
}

const char *rows(Trace *trace, const char *sql) {
  Error error = {0};
  const char *result = try_rows(trace, sql, &error);
  ck_assert_msg(result, "%s: %s", error.message, sql);
  return result;
}

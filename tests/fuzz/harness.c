#include "harness.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/numbers.h"
#include "input/json/scan.h"

static Path directory;
bool threads_are_refused;
bool is_thorough;

void fail_property(const char *file, int line, const char *what) {
  fprintf(stderr, "%s:%d: a property fails: %s\n", file, line, what);
  abort();
}

static void remove_scratch_directory(void) { directory_remove(directory.text); }

void harness_set_up(void) {
  const char *base = getenv("TMPDIR");
  if (!base) base = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
  directory = path_format("%s/traced-fuzz-XXXXXX", base);
  REQUIRE(mkdtemp(directory.text));
  REQUIRE(atexit(remove_scratch_directory) == 0);
}

const char *scratch_directory(void) { return directory.text; }

Path fresh_path(const char *name) {
  Path path = path_format("%s/%s", directory.text, name);
  unlink(path.text);
  return path;
}

void read_file(const char *path, Buffer *out) {
  Error error = {0};
  int fd = file_open_input(path, &error);
  if (fd >= 0) file_read_all(fd, out, &error);
  REQUIRE_OK(&error);
  close(fd);
}

// The linker's --wrap option dictates these two names.
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  return threads_are_refused ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}

size_t choose(Text input, const char *purpose, size_t bound) {
  return XXH3_64bits_withSeed(input.data, input.size, XXH3_64bits(purpose, strlen(purpose))) %
         bound;
}

bool should_run_slow_check(Text input, const char *purpose, size_t odds) {
  return is_thorough || !choose(input, purpose, odds);
}

void require_valid_utf8(Text text) {
  for (size_t size; text.size; text = text_after(text, size)) {
    size = (unsigned char)*text.data < 0x80 ? 1 : utf8_length(text);
    REQUIRE(size);
  }
}

void require_json_or_nothing(Text text) {
  Buffer padded = {0};
  buffer_add(&padded, text);
  REQUIRE(buffer_pad(&padded));
  REQUIRE(!text.size || json_skip_accepted(padded.data) == padded.data + padded.size);
  buffer_free(&padded);
}

Window whole_window(Text bytes) {
  return (Window){bytes.data, bytes.data + bytes.size, .ended = true,
                  .end_offset = (int64_t)bytes.size};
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
  MemoryStream *memory = malloc(sizeof *memory);
  REQUIRE(memory);
  *memory = (MemoryStream){{read_memory, .close = close_memory}, bytes, chunk_size};
  return &memory->stream;
}

#include "http/conditional.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "http/header_values.h"
#include "http/reply.h"

typedef struct {
  char text[sizeof(Digest) + sizeof "W/\"\""];
} Tag;

// It is weak because it stands for the plain and the compressed bytes alike.
static Tag weak_tag(uint64_t hash) {
  Tag tag;
  snprintf(tag.text, sizeof tag.text, "W/\"%016" PRIx64 "\"", hash);
  return tag;
}

static bool client_has(const Request *request, const Tag *tag) {
  return header_has_tag(text_of(request_header(request, "If-None-Match")), tag->text);
}

static bool add_tag(Request *request, const Tag *tag, Error *error) {
  MHD_del_response_header(request->response, "Cache-Control", "no-store");
  return reply_header(request, "Cache-Control", "private, no-cache", error) &&
         reply_header(request, "ETag", tag->text, error);
}

static bool reply_unchanged(Request *request, const Tag *tag, Error *error) {
  return reply_buffer(request, MHD_HTTP_NOT_MODIFIED, NULL, &(Buffer){0}, error) &&
         reply_header(request, "Vary", "Accept-Encoding", error) && add_tag(request, tag, error);
}

static void mix(uint64_t *hash, Text text) {
  *hash = XXH3_64bits_withSeed(text.data, text.size, *hash + 1);
}

static void mix_number(uint64_t *hash, int64_t number) {
  mix(hash, (Text){(const char *)&number, sizeof number});
}

static enum MHD_Result mix_parameter(void *hash, enum MHD_ValueKind kind, const char *key,
                                     size_t key_size, const char *value, size_t value_size) {
  (void)kind;
  mix(hash, (Text){key, key_size});
  mix(hash, (Text){value, value_size});
  return MHD_YES;
}

// A trace's file is replaced when it is rebuilt or symbolized, or when its run grows. The entry can
// be newer than the open file for a moment, so both count.
static bool mix_trace(uint64_t *hash, const Entry *entry, const Trace *trace) {
  struct stat file;
  if (fstat(trace->fd, &file) != 0) return false;
  mix_number(hash, (int64_t)file.st_ino);
  mix_number(hash, file.st_size);
  mix(hash, text_of(entry->id.text));
  mix(hash, text_of(entry->checksum.text));
  mix(hash, text_of(entry->name));
  mix(hash, text_of(trace->source_name));
  return true;
}

// Returns false if the reply can have no tag.
static bool make_tag(const Request *request, Tag *tag) {
  // Another build may answer differently, and a preset is a file that may be edited.
  struct stat program;
  if (request_parameter(request, "preset") || stat("/proc/self/exe", &program) != 0) return false;
  uint64_t hash = 0;
  mix_number(&hash, program.st_size);
  mix_number(&hash, program.st_mtim.tv_sec);
  mix_number(&hash, program.st_mtim.tv_nsec);
  mix(&hash, text_of(request->path));
  MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, mix_parameter, &hash);
  const Trace *base = request->analysis.base;
  bool ok = request->trace && mix_trace(&hash, &request->entry, request->trace) &&
            (!base || mix_trace(&hash, &request->base_entry, base));
  *tag = weak_tag(hash);
  return ok;
}

bool conditional_answer(Request *request, bool (*answer)(Request *, Error *), Error *error) {
  Tag tag;
  if (request_header(request, "If-None-Match")) {
    if (!request_open_trace(request, error) ||
        !request_open_base(request, request->entry.id.text, error)) {
      return false;
    }
    if (make_tag(request, &tag) && client_has(request, &tag))
      return reply_unchanged(request, &tag, error);
  }
  return answer(request, error) && (request->status != MHD_HTTP_OK || !make_tag(request, &tag) ||
                                    add_tag(request, &tag, error));
}

bool conditional_reply_asset(Request *request, const char *type, Text bytes, Error *error) {
  Tag tag = weak_tag(XXH3_64bits(bytes.data, bytes.size));
  if (client_has(request, &tag)) return reply_unchanged(request, &tag, error);
  Buffer body = {0};
  buffer_add(&body, bytes);
  return reply_buffer(request, MHD_HTTP_OK, type, &body, error) && add_tag(request, &tag, error);
}

static bool refuse_range(Request *request, int64_t size, Error *error) {
  Error refusal = {0};
  error_set(&refusal, ERROR_USAGE, "the range lies beyond the file's %" PRId64 " bytes", size);
  Buffer body = {0};
  error_body(&refusal, &body);
  return reply_buffer(request, MHD_HTTP_RANGE_NOT_SATISFIABLE, JSON_TYPE, &body, error) &&
         reply_header(request, "Content-Range", path_format("bytes */%" PRId64, size).text, error);
}

// If-Range has the tag of the part that the client holds. If that is of another file, the client
// needs all of this one.
static ByteRange choose_range(const Request *request, const Tag *tag, int64_t size) {
  const char *held = request_header(request, "If-Range");
  bool applies = !client_has(request, tag) && (!held || !strcmp(held, tag->text));
  return header_range(applies ? text_of(request_header(request, "Range")) : NO_TEXT, size);
}

bool conditional_reply_file(Request *request, int fd, const char *version, Error *error) {
  Tag tag;
  snprintf(tag.text, sizeof tag.text, "\"%s\"", version);
  struct stat file;
  if (fstat(fd, &file) != 0) {
    error_set_errno(error, "cannot read the file's size");
    close(fd);
    return false;
  }
  ByteRange range = choose_range(request, &tag, file.st_size);
  if (range.kind == RANGE_UNSATISFIABLE) {
    close(fd);
    return refuse_range(request, file.st_size, error);
  }
  struct MHD_Response *body =
      MHD_create_response_from_fd_at_offset64((uint64_t)range.size, fd, (uint64_t)range.start);
  if (!body) close(fd);
  unsigned status = client_has(request, &tag)  ? MHD_HTTP_NOT_MODIFIED
                    : range.kind == RANGE_PART ? MHD_HTTP_PARTIAL_CONTENT
                                               : MHD_HTTP_OK;
  Path extent = path_format("bytes %" PRId64 "-%" PRId64 "/%" PRId64, range.start,
                            range.start + range.size - 1, (int64_t)file.st_size);
  return reply(request, status, "application/octet-stream", body, error) &&
         add_tag(request, &tag, error) && reply_header(request, "Accept-Ranges", "bytes", error) &&
         (range.kind != RANGE_PART || reply_header(request, "Content-Range", extent.text, error));
}

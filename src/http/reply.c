#include "http/reply.h"

#include "base/escape.h"
#include "base/json_writer.h"
#include "http/header_values.h"

enum { MIN_SIZE_TO_COMPRESS = 1 << 10, STREAM_BLOCK_SIZE = 64 << 10 };

bool reply(Request *request, unsigned status, const char *type, struct MHD_Response *body,
           Error *error) {
  static const char *const HEADERS[][2] = {
      {"Content-Security-Policy",
       "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"},
  };
  if (request->response) MHD_destroy_response(request->response);
  request->response = body;
  request->status = status;
  bool ok = body && (!type || MHD_add_response_header(body, "Content-Type", type));
  for (size_t i = 0; ok && i < COUNT_OF(HEADERS); i++) {
    ok = MHD_add_response_header(body, HEADERS[i][0], HEADERS[i][1]);
  }
  return ok || FAIL_MEMORY(error);
}

static bool may_compress(const Request *request, const char *type) {
  return is_compressible(type) &&
         header_accepts_gzip(text_of(request_header(request, "Accept-Encoding")));
}

static bool describe_encoding(Request *request, const char *type, bool is_gzip, Error *error) {
  return (!is_compressible(type) || reply_header(request, "Vary", "Accept-Encoding", error)) &&
         (!is_gzip || reply_header(request, "Content-Encoding", "gzip", error));
}

bool reply_buffer(Request *request, unsigned status, const char *type, Buffer *body, Error *error) {
  bool is_gzip = !body->failed && body->size >= MIN_SIZE_TO_COMPRESS && may_compress(request, type);
  if (is_gzip) {
    Buffer plain = *body;
    *body = (Buffer){0};
    gzip_whole(buffer_text(&plain), body);
    buffer_free(&plain);
  }
  // The library can take over only memory that is from malloc.
  enum MHD_ResponseMemoryMode mode =
      body->is_spilled ? MHD_RESPMEM_MUST_COPY : MHD_RESPMEM_MUST_FREE;
  struct MHD_Response *response =
      body->failed ? NULL : MHD_create_response_from_buffer(body->size, body->data, mode);
  if (response && !body->is_spilled) *body = (Buffer){0};
  buffer_free(body);
  return reply(request, status, type, response, error) &&
         describe_encoding(request, type, is_gzip, error);
}

bool reply_stream(Request *request, const char *type, BodyStream body, Error *error) {
  bool is_gzip = may_compress(request, type) && gzip_stream(&body);
  struct MHD_Response *response = MHD_create_response_from_callback(
      MHD_SIZE_UNKNOWN, STREAM_BLOCK_SIZE, body.read, body.context, body.destroy);
  if (!response && body.destroy) body.destroy(body.context);
  // Otherwise libmicrohttpd 0.9.75 sends a last chunk, which spoils the connection's next reply.
  if (response && request->is_head)
    MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
  return reply(request, MHD_HTTP_OK, type, response, error) &&
         describe_encoding(request, type, is_gzip, error);
}

bool reply_json(Request *request, unsigned status, Buffer *body, Error *error) {
  Buffer ascii = {.failed = body->failed};
  escape_json_to_ascii(&ascii, buffer_text(body));
  buffer_add_char(&ascii, '\n');
  buffer_free(body);
  return reply_buffer(request, status, JSON_TYPE, &ascii, error);
}

bool reply_entry(Request *request, unsigned status, Error *error) {
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  store_describe(request->service->store, &request->entry, &json);
  return reply_json(request, status, &body, error);
}

bool reply_header(Request *request, const char *name, const char *value, Error *error) {
  return (request->response && MHD_add_response_header(request->response, name, value)) ||
         FAIL_MEMORY(error);
}

// A trace's name is untrusted, so only safe ASCII characters go into the header.
bool reply_as_file(Request *request, Text name, const char *suffix, Error *error) {
  enum { MAX_FILE_NAME_LENGTH = 100 };
  char plain[MAX_FILE_NAME_LENGTH + 1] = {0};
  if (name.size > MAX_FILE_NAME_LENGTH) name = text_after(name, name.size - MAX_FILE_NAME_LENGTH);
  for (size_t i = 0; i < name.size; i++) {
    char c = name.data[i];
    bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    plain[i] = (char)(is_letter || is_digit(c) || c == '-' || (c == '.' && i) ? c : '_');
  }
  Path value = path_format("attachment; filename=\"%s%s\"", name.size ? plain : "trace", suffix);
  return reply_header(request, "Content-Disposition", value.text, error);
}

unsigned error_status(const Error *error) {
  switch (error->code) {
    case ERROR_USAGE:
    case ERROR_SQL:
      return MHD_HTTP_BAD_REQUEST;
    case ERROR_UNAUTHORIZED:
      return MHD_HTTP_UNAUTHORIZED;
    case ERROR_BUSY:
      return MHD_HTTP_TOO_MANY_REQUESTS;
    case ERROR_FORBIDDEN:
      return MHD_HTTP_FORBIDDEN;
    case ERROR_NOT_FOUND:
      return MHD_HTTP_NOT_FOUND;
    case ERROR_METHOD:
      return MHD_HTTP_METHOD_NOT_ALLOWED;
    case ERROR_NOT_READY:
    case ERROR_CANCELLED:
      return MHD_HTTP_CONFLICT;
    case ERROR_TOO_LARGE:
      return MHD_HTTP_CONTENT_TOO_LARGE;
    case ERROR_BAD_INPUT:
    case ERROR_NEEDS_STACKS:
    case ERROR_OVER_LIMIT:
    case ERROR_TIME_LIMIT:  // not 408, which browsers answer by sending the request again
      return MHD_HTTP_UNPROCESSABLE_CONTENT;
    case ERROR_UNAVAILABLE:
      return MHD_HTTP_SERVICE_UNAVAILABLE;
    case ERROR_NO_SPACE:
      return MHD_HTTP_INSUFFICIENT_STORAGE;
    default:
      return MHD_HTTP_INTERNAL_SERVER_ERROR;
  }
}

void error_body(const Error *error, Buffer *out) {
  JsonWriter json = json_writer(out);
  json_begin_object(&json, NULL);
  json_put_error(&json, "error", error);
  json_end_object(&json);
  buffer_add_char(out, '\n');
}

void reply_error(Request *request, const Error *error) {
  Buffer body = {0};
  error_body(error, &body);
  reply_failure(request, error, JSON_TYPE, &body);
}

void reply_failure(Request *request, const Error *error, const char *type, Buffer *body) {
  Error ignored = {0};
  reply_buffer(request, error_status(error), type, body, &ignored);
  if (error->code == ERROR_UNAUTHORIZED) {
    reply_header(request, "WWW-Authenticate", CHALLENGE, &ignored);
  }
  if (error->code == ERROR_BUSY) reply_header(request, "Retry-After", "5", &ignored);
}

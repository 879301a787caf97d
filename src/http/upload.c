#include "http/upload.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/quantity.h"

enum { FORM_BUFFER_SIZE = 64 << 10 };

struct Upload {
  const Service *service;
  Path path;
  int fd;
  struct MHD_PostProcessor *form;  // NULL for a raw body
  char name[NAME_CAPACITY];
  bool has_file;
  int64_t received;  // bytes of the body so far
  Reservation reserved;
  uint64_t size;  // bytes of the file so far
  Sha256 sha256;
  Error failure;  // set by write_form_part, which cannot return one
};

static bool check_size(const Upload *upload, int64_t size, Error *error) {
  int64_t limit = upload->service->settings->max_upload_size;
  if (limit && size > limit) {
    return FAIL(error, ERROR_TOO_LARGE,
                "the upload is over the limit of %s; --max-upload-size raises it",
                format_size(limit).text);
  }
  return true;
}

static bool make_room(Upload *upload, int64_t size, Error *error) {
  return check_size(upload, size, error) &&
         quota_reserve(upload->service->quota, size, &upload->reserved, error);
}

static bool write_file(Upload *upload, Text bytes, Error *error) {
  upload->size += bytes.size;
  sha256_add(&upload->sha256, bytes);
  return file_write(upload->fd, bytes, error);
}

static enum MHD_Result write_form_part(void *context, enum MHD_ValueKind kind, const char *key,
                                       const char *filename, const char *type, const char *encoding,
                                       const char *data, uint64_t offset, size_t size) {
  (void)kind, (void)type, (void)encoding;
  Upload *upload = context;
  if (!filename && (!key || strcmp(key, "file") != 0)) return MHD_YES;
  if (offset != upload->size) {
    error_set(&upload->failure, ERROR_USAGE, "the form has several files; send one at a time");
    return MHD_NO;
  }
  if (filename && !upload->has_file && entry_check_name(filename, &(Error){0})) {
    snprintf(upload->name, sizeof upload->name, "%s", filename);
  }
  upload->has_file = true;
  return write_file(upload, (Text){data, size}, &upload->failure) ? MHD_YES : MHD_NO;
}

static bool fail_form(const Upload *upload, Error *error) {
  const Error *failure = &upload->failure;
  return error_occurred(failure) ? FAIL_WITH(error, failure)
                                 : FAIL(error, ERROR_USAGE, "the multipart form is malformed");
}

Upload *upload_create(const Request *request, Error *error) {
  static const char FORM_TYPE[] = MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA;
  Upload *upload = allocate(sizeof *upload, error);
  if (!upload) return NULL;
  const Service *service = request->service;
  *upload =
      (Upload){service, store_temporary_path(store_paths(service->store)), -1, .name = "upload"};
  int64_t announced = request_announced_size(request);
  if (check_size(upload, announced, error) && quota_check(service->quota, announced, error) &&
      sha256_begin(&upload->sha256, error)) {
    upload->fd = file_create(upload->path.text, error);
  }
  const char *type = request_header(request, "Content-Type");
  if (upload->fd >= 0 && type && !strncasecmp(type, FORM_TYPE, strlen(FORM_TYPE))) {
    upload->form =
        MHD_create_post_processor(request->connection, FORM_BUFFER_SIZE, write_form_part, upload);
    if (!upload->form) fail_form(upload, error);
  }
  if (!error_occurred(error)) return upload;
  upload_destroy(upload);
  return NULL;
}

bool upload_write(Upload *upload, Text bytes, Error *error) {
  upload->received += (int64_t)bytes.size;
  if (!make_room(upload, upload->received, error)) return false;
  if (!upload->form) return write_file(upload, bytes, error);
  return MHD_post_process(upload->form, bytes.data, bytes.size) || fail_form(upload, error);
}

static bool finish_form(Upload *upload, Error *error) {
  bool is_whole = MHD_destroy_post_processor(upload->form);
  upload->form = NULL;
  if (!is_whole || error_occurred(&upload->failure)) return fail_form(upload, error);
  return upload->has_file || FAIL(error, ERROR_USAGE, "the form has no file");
}

const char *upload_finish(Upload *upload, Digest *sha256, Error *error) {
  if (upload->form && !finish_form(upload, error)) return NULL;
  *sha256 = sha256_end(&upload->sha256);
  quota_settle(upload->service->quota, &upload->reserved);
  return upload->path.text;
}

const char *upload_name(const Upload *upload) { return upload->name; }

void upload_destroy(Upload *upload) {
  if (!upload) return;
  if (upload->form) MHD_destroy_post_processor(upload->form);
  if (upload->fd >= 0) close(upload->fd);
  unlink(upload->path.text);
  sha256_end(&upload->sha256);
  quota_release(upload->service->quota, &upload->reserved);
  free(upload);
}

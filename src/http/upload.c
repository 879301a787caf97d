#include "http/upload.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/quantity.h"

struct Upload {
  const Service *service;
  Path path;
  int fd;
  Form *form;        // NULL for a raw body
  int64_t received;  // bytes of the body so far
  Reservation reserved;
  Sha256 sha256;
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

static bool write_file(void *context, Text bytes, Error *error) {
  Upload *upload = context;
  sha256_add(&upload->sha256, bytes);
  return file_write(upload->fd, bytes, error);
}

Upload *upload_create(const Request *request, Error *error) {
  Upload *upload = allocate(sizeof *upload, error);
  if (!upload) return NULL;
  const Service *service = request->service;
  *upload = (Upload){service, store_temporary_path(store_paths(service->store)), .fd = -1};
  int64_t announced = request_announced_size(request);
  if (check_size(upload, announced, error) && quota_check(service->quota, announced, error) &&
      sha256_begin(&upload->sha256, error)) {
    upload->fd = file_create(upload->path.text, error);
  }
  const char *type = request_header(request, "Content-Type");
  if (upload->fd >= 0 && is_form_type(type))
    upload->form = form_create(type, write_file, upload, error);
  if (!error_occurred(error)) return upload;
  upload_destroy(upload);
  return NULL;
}

bool upload_write(Upload *upload, Text bytes, Error *error) {
  upload->received += (int64_t)bytes.size;
  if (!make_room(upload, upload->received, error)) return false;
  return upload->form ? form_write(upload->form, bytes, error) : write_file(upload, bytes, error);
}

const char *upload_finish(Upload *upload, Digest *sha256, Error *error) {
  if (upload->form && !form_finish(upload->form, error)) return NULL;
  *sha256 = sha256_end(&upload->sha256);
  quota_settle(upload->service->quota, &upload->reserved);
  return upload->path.text;
}

const FormFields *upload_fields(const Upload *upload) {
  return upload->form ? form_fields(upload->form) : NULL;
}

const char *upload_name(const Upload *upload) {
  const FormFields *fields = upload_fields(upload);
  return fields && fields->file_name.size ? fields->file_name.data : "upload";
}

void upload_destroy(Upload *upload) {
  if (!upload) return;
  form_destroy(upload->form);
  if (upload->fd >= 0) close(upload->fd);
  unlink(upload->path.text);
  sha256_end(&upload->sha256);
  quota_release(upload->service->quota, &upload->reserved);
  free(upload);
}

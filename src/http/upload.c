#include "http/upload.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FORM_BUFFER_SIZE = 64 << 10 };

struct Upload {
  Path path;
  int fd;
  struct MHD_PostProcessor *form;  // NULL for a raw body
  char name[512];
  bool has_file;
  uint64_t size;  // of the form's file so far
  Error failure;  // inside the form's callback
};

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
  if (filename && *filename && !upload->has_file) {
    snprintf(upload->name, sizeof upload->name, "%s", filename);
  }
  upload->has_file = true;
  upload->size += size;
  return file_write(upload->fd, (Text){data, size}, &upload->failure) ? MHD_YES : MHD_NO;
}

static bool fail_form(const Upload *upload, Error *error) {
  const Error *failure = &upload->failure;
  return error_occurred(failure) ? FAIL_WITH(error, failure)
                                 : FAIL(error, ERROR_USAGE, "the multipart form is malformed");
}

Upload *upload_create(const Request *request, Error *error) {
  static const char FORM_TYPE[] = MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA;
  TraceId unique;
  Upload *upload = trace_id_generate(&unique, error) ? allocate(sizeof *upload, error) : NULL;
  if (!upload) return NULL;
  *upload = (Upload){.name = "upload"};
  upload->path =
      path_format("%s/%s.upload", store_work_directory(request->service->store), unique.text);
  upload->fd = file_create(upload->path.text, error);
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
  if (!upload->form) return file_write(upload->fd, bytes, error);
  return MHD_post_process(upload->form, bytes.data, bytes.size) || fail_form(upload, error);
}

const char *upload_finish(Upload *upload, Error *error) {
  if (!upload->form) return upload->path.text;
  bool is_whole = MHD_destroy_post_processor(upload->form);
  upload->form = NULL;
  if (!is_whole || error_occurred(&upload->failure)) fail_form(upload, error);
  if (!upload->has_file) error_set(error, ERROR_USAGE, "the form has no file");
  return error_occurred(error) ? NULL : upload->path.text;
}

const char *upload_name(const Upload *upload) { return upload->name; }

void upload_destroy(Upload *upload) {
  if (!upload) return;
  if (upload->form) MHD_destroy_post_processor(upload->form);
  if (upload->fd >= 0) close(upload->fd);
  unlink(upload->path.text);
  free(upload);
}

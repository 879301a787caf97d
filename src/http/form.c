#include "http/form.h"

#include <stdio.h>
#include <stdlib.h>

#include "http/header_values.h"
#include "http/multipart.h"

enum { MAX_FIELD_SIZE = 8 << 10 };

typedef enum {
  PART_NAME,
  PART_TAG,
  PART_RECORDED,
  PART_CHARSET,  // which browsers may add
  PART_FILE,
  PART_FILE_LIST,  // a multipart body of its own, as RFC 2388 had it
  PART_UNFILLED,   // a browser's file input with no file chosen, unless it turns out to have bytes
  PART_IGNORED,
} PartKind;

static const char *const PART_NAMES[] = {"name", "tag", "recorded", "_charset_", "file"};

struct Form {
  FileWriter write_file;
  void *context;
  Multipart parts;
  Multipart file_list;
  PartKind kind;  // of the current part
  Buffer value;   // of the current field
  bool has_file;
  FormFields fields;
};

bool is_form_type(const char *type) { return header_is(text_of(type), "multipart/form-data"); }

static bool fail_for_several_files(Error *error) {
  return FAIL(error, ERROR_USAGE, "the form has several files; send one at a time");
}

static bool check_encoding(Text value, Error *error) {
  return !value.size || header_is(value, "binary") || header_is(value, "8bit") ||
         header_is(value, "7bit") ||
         FAIL(error, ERROR_USAGE, "a form's parts must have no Content-Transfer-Encoding");
}

static bool begin_file(void *context, const PartHeaders *headers, Error *error) {
  Form *form = context;
  if (form->has_file) return fail_for_several_files(error);
  if (!check_encoding(headers->encoding, error)) return false;
  form->has_file = true;
  Buffer *name = &form->fields.file_name;
  header_parameter(headers->disposition, "filename", name);
  if (!buffer_pad(name)) return FAIL_MEMORY(error);
  if (!entry_check_name(name->data, &(Error){0})) name->size = 0;
  return true;
}

static bool write_file(void *context, Text bytes, Error *error) {
  const Form *form = context;
  return form->write_file(form->context, bytes, error);
}

static bool end_file(void *context, Error *error) {
  (void)context, (void)error;
  return true;
}

// The list goes into a header and the log, so it gets only characters that are safe there.
static void note_ignored(IgnoredFields *ignored, const char *name) {
  char *end = strchr(ignored->text, '\0');
  size_t room = (size_t)(ignored->text + sizeof ignored->text - end);
  const char *separator = *ignored->text ? ", " : "";
  if (room <= strlen(separator) + 1) return;
  snprintf(end, room, "%s%s", separator, *name ? name : "?");
  for (char *c = end + strlen(separator); *c; c++) {
    if (*c <= ' ' || *c > '~' || *c == ',') *c = '?';
  }
}

// A part with a file name is the file, unless it is called like a field.
static bool choose_kind(Form *form, Text disposition, Error *error) {
  Buffer *name = &form->value;
  name->size = 0;
  bool has_file_name = header_parameter(disposition, "filename", name);
  PartKind other = name->size ? PART_FILE : has_file_name ? PART_UNFILLED : PART_IGNORED;
  name->size = 0;
  header_parameter(disposition, "name", name);
  if (!buffer_pad(name)) return FAIL_MEMORY(error);
  size_t kind = 0;
  while (kind < COUNT_OF(PART_NAMES) && strcmp(name->data, PART_NAMES[kind]) != 0) kind++;
  form->kind = kind < COUNT_OF(PART_NAMES) ? (PartKind)kind : other;
  if (form->kind == PART_IGNORED) note_ignored(&form->fields.ignored, name->data);
  return true;
}

static bool begin_part(void *context, const PartHeaders *headers, Error *error) {
  Form *form = context;
  if (header_is(headers->type, "multipart/mixed")) {
    form->kind = PART_FILE_LIST;
    return form->file_list.delimiter.size ? fail_for_several_files(error)
                                          : multipart_begin(&form->file_list, headers->type, error);
  }
  if (!choose_kind(form, headers->disposition, error)) return false;
  form->value.size = 0;
  if (form->kind == PART_FILE) return begin_file(form, headers, error);
  return form->kind == PART_IGNORED || check_encoding(headers->encoding, error);
}

static bool write_part(void *context, Text bytes, Error *error) {
  Form *form = context;
  if (form->kind == PART_IGNORED) return true;
  if (form->kind == PART_UNFILLED) {
    form->kind = PART_FILE;
    if (!begin_file(form, &(PartHeaders){0}, error)) return false;
  }
  if (form->kind == PART_FILE) return write_file(form, bytes, error);
  if (form->kind == PART_FILE_LIST) return multipart_write(&form->file_list, bytes, error);
  if (form->value.size + bytes.size > MAX_FIELD_SIZE || memchr(bytes.data, 0, bytes.size)) {
    return FAIL(error, ERROR_USAGE, "the form's field '%s' must be text of at most %d KiB",
                PART_NAMES[form->kind], MAX_FIELD_SIZE >> 10);
  }
  return buffer_add(&form->value, bytes) || FAIL_MEMORY(error);
}

static bool check_is_first(const Form *form, bool is_given, Error *error) {
  return !is_given ||
         FAIL(error, ERROR_USAGE, "the form has the field '%s' twice", PART_NAMES[form->kind]);
}

static bool end_part(void *context, Error *error) {
  Form *form = context;
  FormFields *fields = &form->fields;
  if (form->kind == PART_FILE_LIST) return multipart_finish(&form->file_list, error);
  Text value = buffer_text(&form->value);
  if (!value.size) return true;
  switch (form->kind) {
    case PART_NAME:
      return check_is_first(form, fields->name.size, error) &&
             ((buffer_add(&fields->name, value) && buffer_pad(&fields->name)) ||
              FAIL_MEMORY(error)) &&
             entry_check_name(fields->name.data, error);
    case PART_TAG:
      return tags_add_list(&fields->tags, value, error);
    case PART_RECORDED:
      return check_is_first(form, fields->has_recorded, error) &&
             (fields->has_recorded = date_parse("recorded", value, &fields->recorded, error));
    default:
      return true;
  }
}

Form *form_create(const char *type, FileWriter write, void *context, Error *error) {
  Form *form = allocate(sizeof *form, error);
  if (!form) return NULL;
  form->write_file = write;
  form->context = context;
  form->parts.reader = (PartReader){begin_part, write_part, end_part, form};
  form->file_list.reader = (PartReader){begin_file, write_file, end_file, form};
  if (multipart_begin(&form->parts, text_of(type), error)) return form;
  form_destroy(form);
  return NULL;
}

bool form_write(Form *form, Text bytes, Error *error) {
  return multipart_write(&form->parts, bytes, error);
}

bool form_finish(const Form *form, Error *error) {
  return multipart_finish(&form->parts, error) &&
         (form->has_file || FAIL(error, ERROR_USAGE, "the form has no file"));
}

const FormFields *form_fields(const Form *form) { return &form->fields; }

void form_destroy(Form *form) {
  if (!form) return;
  multipart_free(&form->parts);
  multipart_free(&form->file_list);
  BUFFERS_FREE(&form->value, &form->fields.name, &form->fields.file_name);
  free(form);
}

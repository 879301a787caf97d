// Reads the form of an upload (RFC 7578): one file, and before or after it the fields name, tag and
// recorded. Of any other field, only the name is kept. The owner calls form_destroy.
#ifndef TRACED_HTTP_FORM_H
#define TRACED_HTTP_FORM_H

#include "store/catalog/entry.h"

typedef struct Form Form;

// Their names, joined by commas and cut to fit.
typedef struct {
  char text[200];
} IgnoredFields;

// An empty field counts as absent.
typedef struct {
  Buffer name;       // a C string, or empty
  Buffer file_name;  // likewise
  Tags tags;
  bool has_recorded;
  DateSpan recorded;
  IgnoredFields ignored;
} FormFields;

typedef bool (*FileWriter)(void *context, Text bytes, Error *error);

// Whether a Content-Type header, or NULL, is that of a form.
bool is_form_type(const char *type);

// The file's bytes go to `write`.
Form *form_create(const char *type, FileWriter write, void *context, Error *error);

bool form_write(Form *form, Text bytes, Error *error);

// Fails unless the form is whole and has a file.
bool form_finish(const Form *form, Error *error);

const FormFields *form_fields(const Form *form);

// Accepts NULL.
void form_destroy(Form *form);

#endif

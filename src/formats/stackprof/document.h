// One interface for walking the hashes and arrays of either JSON or a Marshal dump, modelled on
// input/json/reader.h. A Document borrows the Reading. Its owner calls document_close.
#ifndef TRACED_FORMATS_STACKPROF_DOCUMENT_H
#define TRACED_FORMATS_STACKPROF_DOCUMENT_H

#include "formats/reader.h"
#include "input/marshal/marshal.h"

typedef struct {
  const Reading *reading;
  bool is_marshal;
  JsonReader json;
  MarshalReader marshal;
  Buffer key;  // from the latest document_step at any depth; an integer key is in decimal
  Buffer scratch;
} Document;

typedef struct {
  Document *document;
  JsonWalk json;
  MarshalItem marshal;
} DocumentWalk;

// Stands for a value that is not an integer.
#define NO_INTEGER INT64_MIN

Document document_open(const Reading *reading);

// Starts walking a hash. Any other value is skipped and yields no pairs, with a warning unless it
// is nil.
DocumentWalk document_walk_hash(Document *document);

// Moves to the next pair's value, which the caller then takes, skips or walks.
bool document_step(DocumentWalk *walk);

#define document_at_key(document, name) text_equal(buffer_text(&(document)->key), TEXT(name))

// Returns NO_INTEGER if the value is not an integer.
int64_t document_take_integer(Document *document);

// Returns UTF-8, or NO_TEXT for nil. The text is valid until the document's next use.
Text document_take_text(Document *document);

// Returns any value as strict JSON, or NO_TEXT if it cannot be read. The text is valid until the
// document's next use.
Text document_take_json(Document *document);

// Copies an array of integers, of any length, to `spool`.
SpoolPart document_spool_integers(Document *document, Spool *spool);

void document_skip(Document *document);

// Whether damage or a failure has ended the reading.
bool document_has_stopped(const Document *document);

// Frees the document, and warns about any data after the outermost hash. Returns false if there has
// been a failure.
bool document_close(Document *document);

#endif

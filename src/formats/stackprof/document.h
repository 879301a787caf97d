// Walks hashes and arrays in the manner of input/json/reader.h, whether they are JSON or a Marshal
// dump. A Document borrows the Reading. Its owner calls document_close.
#ifndef TRACED_FORMATS_STACKPROF_DOCUMENT_H
#define TRACED_FORMATS_STACKPROF_DOCUMENT_H

#include "formats/reader.h"
#include "input/marshal/marshal.h"

typedef struct {
  const Reading *reading;
  bool is_marshal;
  JsonReader json;
  MarshalReader marshal;
  Buffer key;  // of the pair stepped to last, at any depth; an integer is in decimal
  Buffer scratch;
} Document;

typedef struct {
  Document *document;
  JsonWalk json;
  MarshalItem marshal;
} DocumentWalk;

// Stands in a spool for an element that is no integer.
#define NO_INTEGER INT64_MIN

Document document_open(const Reading *reading);

// Any other kind of value is skipped and has no items; unless it is nil, that is a warning.
DocumentWalk document_walk_hash(Document *document);

// Moves to the next pair's value, which the caller then takes, skips or walks.
bool document_step(DocumentWalk *walk);

#define document_at_key(document, name) text_equal(buffer_text(&(document)->key), TEXT(name))

// NO_INTEGER for any other value.
int64_t document_take_integer(Document *document);

// UTF-8, or NO_TEXT for nil. Like the next, it is valid until the document's next use.
Text document_take_text(Document *document);

// Any value as strict JSON, or NO_TEXT if it is lost.
Text document_take_json(Document *document);

// Takes an array of integers, of any length.
SpoolPart document_spool_integers(Document *document, Spool *spool);

void document_skip(Document *document);

// Whether damage or a failure has ended the reading.
bool document_has_stopped(const Document *document);

// Warns of anything after the outermost hash. False if there has been a failure.
bool document_close(Document *document);

#endif

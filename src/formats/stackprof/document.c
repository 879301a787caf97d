#include "formats/stackprof/document.h"

#include "input/json/number.h"
#include "input/marshal/to_json.h"

Document document_open(const Reading *reading) {
  Window *input = reading->input;
  bool is_marshal = window_fill(input, MARSHAL_SIGNATURE.size, reading->error) &&
                    text_starts_with(window_text(input), MARSHAL_SIGNATURE);
  if (is_marshal) input->at += MARSHAL_SIGNATURE.size;
  return (Document){
      reading, is_marshal, reading_json(reading),
      .marshal = {.input = input, .warnings = reading->warnings, .error = reading->error}};
}

static MarshalItem begin_container(MarshalReader *marshal, MarshalKind kind) {
  MarshalItem item = marshal_begin(marshal);
  if (item.kind != kind && item.kind != MARSHAL_NIL) marshal_warn(marshal, WARNING_BAD_RECORD);
  if (item.kind != kind) marshal_end(marshal, &item);
  return item;
}

DocumentWalk document_walk_hash(Document *document) {
  return document->is_marshal ? (DocumentWalk){document, .marshal = begin_container(
                                                             &document->marshal, MARSHAL_HASH)}
                              : (DocumentWalk){document, .json = json_walk_object(&document->json)};
}

// Converts symbols and integers to text too, as they would be in the keys of the JSON form.
static Text take_marshal_text(Document *document) {
  const Reading *reading = document->reading;
  MarshalItem item = marshal_take(&document->marshal);
  if (item.kind == MARSHAL_TEXT) {
    return repair_utf8(marshal_text(&document->marshal, item.text), &document->scratch,
                       reading->warnings, window_offset(reading->input));
  }
  if (item.value.type == VALUE_INTEGER) {
    document->scratch.size = 0;
    buffer_add_int(&document->scratch, item.value.integer);
    return buffer_text(&document->scratch);
  }
  if (item.kind != MARSHAL_NIL) marshal_warn(&document->marshal, WARNING_BAD_RECORD);
  return NO_TEXT;
}

bool document_step(DocumentWalk *walk) {
  Document *document = walk->document;
  document->key.size = 0;
  if (document->is_marshal) {
    if (!marshal_step(&document->marshal, &walk->marshal)) return false;
    buffer_add(&document->key, take_marshal_text(document));
  } else {
    if (!json_step(&walk->json)) return false;
    buffer_add(&document->key, buffer_text(&document->json.key));
  }
  return !document_has_stopped(document);
}

static inline int64_t take_json_integer(JsonReader *json) {
  int64_t integer;
  return json_scaled_integer(json_take(json), 0, &integer) ? integer : NO_INTEGER;
}

int64_t document_take_integer(Document *document) {
  if (!document->is_marshal) return take_json_integer(&document->json);
  Value value = marshal_take(&document->marshal).value;
  return value.type == VALUE_INTEGER ? value.integer : NO_INTEGER;
}

Text document_take_text(Document *document) {
  return document->is_marshal ? take_marshal_text(document) : json_take_text(&document->json);
}

Text document_take_json(Document *document) {
  if (!document->is_marshal) return json_take(&document->json);
  Buffer *json = &document->scratch;
  bool ok = marshal_take_json(&document->marshal, json) &&
            (buffer_pad(json) || FAIL_MEMORY(document->reading->error));
  return ok ? buffer_text(json) : NO_TEXT;
}

static void spool_marshal_integers(MarshalReader *marshal, Spool *spool) {
  for (MarshalItem array = begin_container(marshal, MARSHAL_ARRAY);
       marshal_step(marshal, &array);) {
    int64_t integer = NO_INTEGER;
    if (marshal_take_integer(marshal, &integer) || !marshal->stopped) spool_put(spool, integer);
  }
}

static void spool_json_integers(JsonReader *json, Spool *spool) {
  for (JsonWalk array = json_walk_array(json); json_step(&array);) {
    int64_t integer = take_json_integer(json);
    if (!json->stopped) spool_put(spool, integer);
  }
}

SpoolPart document_spool_integers(Document *document, Spool *spool) {
  int64_t start = spool_position(spool);
  if (document->is_marshal) {
    spool_marshal_integers(&document->marshal, spool);
  } else {
    spool_json_integers(&document->json, spool);
  }
  return (SpoolPart){start, spool_position(spool)};
}

void document_skip(Document *document) {
  if (document->is_marshal) {
    marshal_take(&document->marshal);
  } else {
    json_skip(&document->json);
  }
}

bool document_has_stopped(const Document *document) {
  return document->marshal.stopped || document->json.stopped;
}

bool document_close(Document *document) {
  Error *error = document->reading->error;
  bool ok =
      (document->is_marshal ? marshal_finish(&document->marshal) : json_finish(&document->json)) &&
      buffer_check(&document->key, error) && buffer_check(&document->scratch, error);
  json_reader_free(&document->json);
  marshal_reader_free(&document->marshal);
  BUFFERS_FREE(&document->key, &document->scratch);
  return ok;
}

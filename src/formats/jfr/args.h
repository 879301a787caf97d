// Writes an event's fields as the JSON of a slice's args. Threads, classes and methods become their
// names, and other structs become objects. Nothing here owns memory.
#ifndef TRACED_FORMATS_JFR_ARGS_H
#define TRACED_FORMATS_JFR_ARGS_H

#include "base/json_writer.h"
#include "formats/jfr/values.h"

// Adds a member named after the value's field. Stops adding once the output is over the string size
// limit, which the caller has to check.
void jfr_put_arg(JfrDecoder *decoder, const JfrValue *value, JsonWriter *json, Buffer *scratch);

#endif

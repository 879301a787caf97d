// Describes any Ruby value in JSON.
//
//     :name, /name/, Name       "name"
//     a Time                    "2024-05-06T07:08:09.000010Z"
//     an object or struct       {"class": "Point", "@x": 1}
//     one with marshal_dump     {"class": "Rational", "value": [1, 3]}
//     one with _dump            "#<BigDecimal>", like a key that is no text or number
//     one inside itself         "#<cycle>"
#ifndef TRACED_INPUT_MARSHAL_TO_JSON_H
#define TRACED_INPUT_MARSHAL_TO_JSON_H

#include "input/marshal/marshal.h"

// Takes the next item, and leaves strict JSON in the caller's buffer, padded for input/json/scan.h.
// False if the reader has stopped, and with a warning if the item is too large or too deep.
bool marshal_take_json(MarshalReader *reader, Buffer *out);

#endif

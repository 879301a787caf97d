// jansson's opinion, apart from the scanner's header because both have names that start with json_.
#ifndef TRACED_TESTS_UNIT_SUPPORT_ORACLE_H
#define TRACED_TESTS_UNIT_SUPPORT_ORACLE_H

#include "base/text.h"

bool oracle_accepts(Text text);
bool oracle_finds_equal(Text a, Text b);

#endif

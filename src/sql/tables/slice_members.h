// Reads one top-level member of a slice's args, with the end event's args merged over the begin
// event's. Nothing here owns memory.
#ifndef TRACED_SQL_TABLES_SLICE_MEMBERS_H
#define TRACED_SQL_TABLES_SLICE_MEMBERS_H

#include "store/tracefile/event_scan.h"

// Gives MEMBER_UNKNOWN if the args have to be read whole. Positions ascend in the order of the
// merged args, but may have gaps. Texts stay valid until another slice's args are read.
bool slice_member(const EventScan *slice, ArgsKey *key, ArgsMember *member, Error *error);

// Like slice_member, but reads the args whole into `scratch` if it has to. As in json_extract, the
// first of several members with the same name counts.
bool slice_first_member(const EventScan *slice, ArgsKey *key, ArgsMember *member, Buffer *scratch,
                        Error *error);

#endif

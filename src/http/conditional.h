// Entity tags and ranges: replies that leave out what the client already has. Clients must ask
// before each use of what they have kept, because a token may be revoked, a trace deleted, and a
// path such as `latest` come to mean another trace. Nothing here owns memory.
#ifndef TRACED_HTTP_CONDITIONAL_H
#define TRACED_HTTP_CONDITIONAL_H

#include "http/request.h"

// Runs `answer` and tags its reply, or replies with 304 without running it. The reply must depend
// on nothing but the request's parameters, its trace and its base.
bool conditional_answer(Request *request, bool (*answer)(Request *, Error *), Error *error);

// Replies with bytes that are compiled into the program, or with 304.
bool conditional_reply_asset(Request *request, const char *type, Text bytes, Error *error);

// Replies with the file, the range of it that is asked for, 304 or 416. Takes over `fd`. `version`
// is plain text that no file with other bytes has.
bool conditional_reply_file(Request *request, int fd, const char *version, Error *error);

#endif

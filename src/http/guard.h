// The daemon's access checks: which hosts, sites and tokens may send requests, and which of the
// server's files they may import. Nothing here owns memory.
#ifndef TRACED_HTTP_GUARD_H
#define TRACED_HTTP_GUARD_H

#include "http/request.h"

// Refuses a Host header that does not name this server, which defeats DNS rebinding. Also refuses
// requests that a browser sends on behalf of another site.
bool guard_check(const Request *request, bool is_api, Error *error);

// Sets the request's identity from its Authorization header, or else its cookie, and fails unless
// that grants `needed`. Without a token file, everybody has write access.
bool guard_authorize(Request *request, Access needed, Error *error);

// Fails if the token of an authorized request no longer grants `needed`.
bool guard_confirm(const Request *request, Access needed, Error *error);

// Call this before a reply reveals whether a token is right. If it is wrong, this waits for the
// client's turn, without holding a connection slot.
void guard_delay_wrong_token(const Request *request);

// Fails unless each allowed path is a directory.
bool guard_check_settings(const ServerSettings *settings, Error *error);

// Opens a regular file that lies under an --allow-path directory once links are resolved. Returns a
// descriptor for the caller to close, or -1 on failure.
int guard_open_path(const ServerSettings *settings, const char *path, Error *error);

#endif

// The token file, and the cookies that stand for its tokens. The file is read again whenever it has
// changed, and only digests of its tokens are kept. Any thread may use it. The owner calls
// tokens_destroy.
#ifndef TRACED_HTTP_TOKENS_H
#define TRACED_HTTP_TOKENS_H

#include "base/digest.h"

typedef enum { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE } Access;

typedef struct {
  Access access;
  char name[64];  // of the token, for the log; empty if there is none
  Digest key;     // signs its cookies
} Identity;

typedef struct Tokens Tokens;

// Borrows `path`. Fails unless the file is well-formed and has a token.
Tokens *tokens_create(const char *path, Error *error);

// Both return ACCESS_NONE for an unknown token or cookie. They compare digests, so their timing
// does not reveal how close a guess was.
Identity tokens_identify(Tokens *tokens, Text token);
Identity tokens_identify_cookie(Tokens *tokens, const char *cookie);

typedef struct {
  char text[96];
} Cookie;

// A cookie is its expiry time, signed with the token's key. It therefore survives a restart, stops
// working when the token is revoked, and does not reveal the token.
Cookie cookie_for(const Identity *identity, int64_t expiry);

// Accepts NULL.
void tokens_destroy(Tokens *tokens);

#endif

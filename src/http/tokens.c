#include "http/tokens.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/config_lines.h"
#include "base/files.h"
#include "base/log.h"

enum { MIN_TOKEN_LENGTH = 16 };

struct Tokens {
  const char *path;
  pthread_mutex_t lock;
  Path version;       // the file's inode, size and change time when it was last read
  Buffer identities;  // Identity
};

static Digest key_of(Text token) { return sha256_sign(TEXT("traced token"), token); }

static bool is_printable_ascii(const char *text) {
  while (*text >= ' ' && *text <= '~') text++;
  return !*text;
}

// No message quotes the line, because any word of a malformed line may be a token.
static bool add_identity(void *context, char *line, Error *error) {
  Buffer *identities = context;
  char *name;
  const char *kind = strtok_r(line, " \t", &name);
  const char *token = strtok_r(NULL, " \t", &name);
  Identity identity = {.access = !strcmp(kind, "read-write")  ? ACCESS_WRITE
                                 : !strcmp(kind, "read-only") ? ACCESS_READ
                                                              : ACCESS_NONE};
  if (!identity.access || !token) {
    return FAIL(error, ERROR_USAGE,
                "expected 'read-only TOKEN [NAME]' or 'read-write TOKEN [NAME]'");
  }
  name += strspn(name, " \t");
  if (strlen(token) < MIN_TOKEN_LENGTH || !is_printable_ascii(token)) {
    return FAIL(error, ERROR_USAGE, "a token is at least %d ASCII characters", MIN_TOKEN_LENGTH);
  }
  if (strlen(name) >= sizeof identity.name) return FAIL(error, ERROR_USAGE, "the name is too long");
  snprintf(identity.name, sizeof identity.name, "%s", name);
  identity.key = key_of(text_of(token));
  if (!*identity.key.text) return FAIL_MEMORY(error);
  for (size_t i = 0; i < BUFFER_COUNT(Identity, identities); i++) {
    if (digests_equal(&BUFFER_ITEMS(Identity, identities)[i].key, &identity.key)) {
      return FAIL(error, ERROR_USAGE, "this token is on an earlier line too");
    }
  }
  return BUFFER_PUSH(identities, identity) || FAIL_MEMORY(error);
}

static bool load(Tokens *tokens, Error *error) {
  Buffer text = {0};
  buffer_free(&tokens->identities);
  bool ok = config_visit_lines(tokens->path, &text, add_identity, &tokens->identities, error) &&
            (tokens->identities.size || FAIL(error, ERROR_USAGE, "%s has no token", tokens->path));
  if (!ok) buffer_free(&tokens->identities);  // the bad edit may have been a revocation
  if (text.data) explicit_bzero(text.data, text.capacity);
  buffer_free(&text);
  return ok;
}

static bool refresh(Tokens *tokens, Error *error) {
  struct stat status = {0};
  stat(tokens->path, &status);
  Path version = path_format("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                             (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  if (!strcmp(version.text, tokens->version.text)) return true;
  if (status.st_mode & S_IROTH) log_line("warning: every user may read %s", tokens->path);
  bool ok = load(tokens, error);
  // A lack of memory or descriptors is temporary, so the next request then reads the file again.
  bool is_final = ok || error->code == ERROR_USAGE || error->code == ERROR_NOT_FOUND;
  tokens->version = is_final ? version : (Path){""};
  return ok;
}

Tokens *tokens_create(const char *path, Error *error) {
  Tokens *tokens = allocate(sizeof *tokens, error);
  if (!tokens) return NULL;
  *tokens = (Tokens){path, .lock = PTHREAD_MUTEX_INITIALIZER};
  if (refresh(tokens, error)) return tokens;
  tokens_destroy(tokens);
  return NULL;
}

// Compares `proof` with each token's key, or with its signature of `message` if there is one.
static Identity identify(Tokens *tokens, const Digest *proof, Text message) {
  Identity found = {0};
  Error problem = {0};
  pthread_mutex_lock(&tokens->lock);
  if (!refresh(tokens, &problem)) log_line("no token is accepted: %s", problem.message);
  for (size_t i = 0; i < BUFFER_COUNT(Identity, &tokens->identities); i++) {
    const Identity *identity = BUFFER_ITEMS(Identity, &tokens->identities) + i;
    Digest right = message.data ? sha256_sign(text_of(identity->key.text), message) : identity->key;
    if (digests_equal(&right, proof)) found = *identity;
  }
  pthread_mutex_unlock(&tokens->lock);
  return found;
}

Identity tokens_identify(Tokens *tokens, Text token) {
  Digest key = key_of(token);
  return identify(tokens, &key, NO_TEXT);
}

Identity tokens_identify_cookie(Tokens *tokens, const char *cookie) {
  const char *dot = strchr(cookie, '.');
  int64_t expiry;
  if (!dot || !text_to_int64(text_between(cookie, dot), &expiry) || expiry < time(NULL)) {
    return (Identity){0};
  }
  Digest signature = digest_from(dot + 1);
  return identify(tokens, &signature, text_between(cookie, dot));
}

Cookie cookie_for(const Identity *identity, int64_t expiry) {
  Cookie cookie;
  size_t size = (size_t)snprintf(cookie.text, sizeof cookie.text, "%lld", (long long)expiry);
  Digest signature = sha256_sign(text_of(identity->key.text), (Text){cookie.text, size});
  snprintf(cookie.text + size, sizeof cookie.text - size, ".%s", signature.text);
  return cookie;
}

void tokens_destroy(Tokens *tokens) {
  if (!tokens) return;
  buffer_free(&tokens->identities);
  free(tokens);
}

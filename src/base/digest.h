// Digests of bytes and files, as hexadecimal text. Only a Sha256 in progress owns memory.
#ifndef TRACED_BASE_DIGEST_H
#define TRACED_BASE_DIGEST_H

#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>

#include "base/error.h"
#include "base/text.h"

enum { SHA256_SIZE = 32 };

typedef struct {
  char text[2 * SHA256_SIZE + 1];  // empty if there is no digest
} Digest;

// An incremental SHA-256. Every sha256_begin needs a sha256_end, which frees the state.
typedef struct {
  gnutls_hash_hd_t state;
} Sha256;

bool sha256_begin(Sha256 *sha256, Error *error);
void sha256_add(Sha256 *sha256, Text bytes);
// Returns an empty digest if the hash was never begun, or has already ended.
Digest sha256_end(Sha256 *sha256);

bool sha256_of_file(const char *path, Digest *digest, Error *error);

// HMAC-SHA-256. Returns an empty digest on failure.
Digest sha256_sign(Text key, Text message);

// XXH3, which is ten times as fast as SHA-256. It detects damage, but not forgery.
bool checksum_of_file(const char *path, Digest *digest, Error *error);

// Compares in constant time. An empty digest equals nothing, not even another empty one.
bool digests_equal(const Digest *a, const Digest *b);

// Copies hexadecimal text into a Digest, truncating it if it is too long.
Digest digest_from(const char *text);

#endif

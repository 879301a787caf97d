#include "base/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/buffer.h"

enum { READ_SIZE = 256 << 10 };

static Digest to_hex(const unsigned char *bytes, size_t size) {
  static const char DIGITS[] = "0123456789abcdef";
  Digest digest = {0};
  for (size_t i = 0; i < size; i++) {
    digest.text[2 * i] = DIGITS[bytes[i] >> 4];
    digest.text[2 * i + 1] = DIGITS[bytes[i] & 0xF];
  }
  return digest;
}

bool sha256_begin(Sha256 *sha256, Error *error) {
  if (gnutls_hash_init(&sha256->state, GNUTLS_DIG_SHA256) == 0) return true;
  sha256->state = NULL;
  return FAIL_MEMORY(error);
}

void sha256_add(Sha256 *sha256, Text bytes) { gnutls_hash(sha256->state, bytes.data, bytes.size); }

Digest sha256_end(Sha256 *sha256) {
  unsigned char bytes[SHA256_SIZE];
  if (!sha256->state) return (Digest){0};
  gnutls_hash_deinit(sha256->state, bytes);
  sha256->state = NULL;
  return to_hex(bytes, sizeof bytes);
}

Digest sha256_sign(Text key, Text message) {
  unsigned char bytes[SHA256_SIZE];
  int result =
      gnutls_hmac_fast(GNUTLS_MAC_SHA256, key.data, key.size, message.data, message.size, bytes);
  return result == 0 ? to_hex(bytes, sizeof bytes) : (Digest){0};
}

static bool feed_file(const char *path, void (*add)(void *state, Text bytes), void *state,
                      Error *error) {
  char *bytes = allocate(READ_SIZE, error);
  if (!bytes) return false;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t size = -1;
  while (fd >= 0 && (size = TEMP_FAILURE_RETRY(read(fd, bytes, READ_SIZE))) > 0) {
    add(state, (Text){bytes, (size_t)size});
  }
  bool ok = size == 0 || FAIL_ERRNO(error, "cannot read %s", path);
  if (fd >= 0) close(fd);
  free(bytes);
  return ok;
}

static void add_to_sha256(void *sha256, Text bytes) { sha256_add(sha256, bytes); }

bool sha256_of_file(const char *path, Digest *digest, Error *error) {
  Sha256 sha256;
  bool ok = sha256_begin(&sha256, error) && feed_file(path, add_to_sha256, &sha256, error);
  *digest = sha256_end(&sha256);
  return ok;
}

static void add_to_checksum(void *state, Text bytes) {
  XXH3_64bits_update(state, bytes.data, bytes.size);
}

bool checksum_of_file(const char *path, Digest *digest, Error *error) {
  XXH3_state_t *state = XXH3_createState();
  if (!state) return FAIL_MEMORY(error);
  XXH3_64bits_reset(state);
  bool ok = feed_file(path, add_to_checksum, state, error);
  XXH64_canonical_t bytes;
  XXH64_canonicalFromHash(&bytes, XXH3_64bits_digest(state));
  *digest = to_hex(bytes.digest, sizeof bytes.digest);
  XXH3_freeState(state);
  return ok;
}

bool digests_equal(const Digest *a, const Digest *b) {
  return gnutls_memcmp(a->text, b->text, sizeof a->text) == 0 && *a->text;
}

Digest digest_from(const char *text) {
  Digest digest = {0};
  snprintf(digest.text, sizeof digest.text, "%s", text);
  return digest;
}

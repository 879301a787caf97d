#include "symbols/stamp.h"

#include <xxhash.h>

#include "base/files.h"
#include "symbols/directory_walk.h"
#include "symbols/settings.h"

static void add_text(uint64_t *hash, Text text) {
  *hash = XXH3_64bits_withSeed(text.data, text.size, *hash);
}

static bool add_file(void *hash, const char *path, const struct stat *status, Error *error) {
  (void)error;
  int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_ctim.tv_sec,
                     status->st_ctim.tv_nsec};
  add_text(hash, text_of(path_base_name(path)));
  add_text(hash, (Text){(const char *)facts, sizeof facts});
  return true;
}

uint64_t symbols_current_stamp(bool is_trusted) {
  uint64_t hash = is_trusted;
  add_text(&hash, text_of(symbol_settings.debuginfod));
  for (size_t i = 0; i < symbol_settings.directory_count; i++)
    directory_walk(symbol_settings.directories[i], add_file, &hash, &(Error){0});
  for (unsigned byte = 0; is_trusted && byte <= UINT8_MAX; byte++) {
    Path path = path_format(SYSTEM_DEBUG_DIRECTORY "/.build-id/%02x", byte);
    struct stat status;
    if (stat(path.text, &status) == 0) add_file(&hash, path.text, &status, &(Error){0});
  }
  return hash | 2;
}

#include "store/dedup.h"

#include <unistd.h>

typedef struct {
  const StorePaths *paths;
  const Entry *entry;
  const char *link;  // to make
  bool is_found;
  bool is_named_source;
} Search;

// Links first, so that what is checked is what is kept.
static bool link_if_sound(Search *search, Path file, const Digest *expected,
                          bool (*digest_file)(const char *, Digest *, Error *)) {
  Digest digest;
  if (link(file.text, search->link) != 0) return false;
  search->is_found =
      digest_file(search->link, &digest, &(Error){0}) && digests_equal(&digest, expected);
  if (!search->is_found) unlink(search->link);
  return search->is_found;
}

// The visitors return false, with no error, to end the search.
static bool try_upload(void *context, Entry *twin, Error *error) {
  (void)error;
  Search *search = context;
  // A twin that is still queued will look for this one in its turn.
  return twin->state == STATE_QUEUED || !strcmp(twin->id.text, search->entry->id.text) ||
         !link_if_sound(search, store_upload_path(search->paths, twin->id), &twin->sha256,
                        sha256_of_file);
}

void dedup_upload(Store *store, const Entry *entry) {
  const StorePaths *paths = store_paths(store);
  Path draft = store_temporary_path(paths);
  Path upload = store_upload_path(paths, entry->id);
  Search search = {paths, entry, .link = draft.text};
  Error ignored = {0};
  catalog_visit_sha256(store_catalog(store), &entry->sha256, try_upload, &search, &ignored);
  int lock = search.is_found ? store_paths_lock(paths, &ignored) : -1;
  if (lock >= 0) {
    if (file_exists(upload.text)) file_publish(draft.text, upload.text, &ignored);
    close(lock);
  }
  unlink(draft.text);
}

static bool try_trace(void *context, Entry *twin, Error *error) {
  (void)error;
  Search *search = context;
  search->is_named_source = *twin->source_name;
  return twin->state != STATE_READY || strcmp(twin->fingerprint, search->entry->fingerprint) != 0 ||
         !link_if_sound(search, store_trace_path(search->paths, twin->id), &twin->checksum,
                        checksum_of_file);
}

bool dedup_trace(Store *store, Entry *entry, const char *output) {
  Search search = {store_paths(store), entry, .link = output};
  catalog_visit_sha256(store_catalog(store), &entry->sha256, try_trace, &search, &(Error){0});
  if (search.is_found && search.is_named_source && !*entry->source_name) {
    memcpy(entry->source_name, entry->name, sizeof entry->name);
  }
  return search.is_found;
}

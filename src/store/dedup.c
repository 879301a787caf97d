#include "store/dedup.h"

#include <unistd.h>

#include "store/usage.h"

typedef struct {
  const StorePaths *paths;
  const Entry *entry;
  const char *link;  // the path of the link to create
  IsCurrent is_current;
  Path fingerprint;  // of the duplicate
  bool is_found;
  bool has_source_name;
} Search;

// Links before it checks the digest, so that the file cannot be replaced in between.
static bool link_if_intact(Search *search, Path file, const Digest *expected,
                           bool (*digest_file)(const char *, Digest *, Error *)) {
  Digest digest;
  if (link(file.text, search->link) != 0) return false;
  search->is_found =
      digest_file(search->link, &digest, &(Error){0}) && digests_equal(&digest, expected);
  if (!search->is_found) unlink(search->link);
  return search->is_found;
}

// Both visitors end the search by returning false without an error.
static bool try_upload(void *context, Entry *duplicate, Error *error) {
  (void)error;
  Search *search = context;
  // A duplicate that is still queued will find this upload when its own import starts.
  return duplicate->state == STATE_QUEUED || !strcmp(duplicate->id.text, search->entry->id.text) ||
         !link_if_intact(search, store_upload_path(search->paths, duplicate->id),
                         &duplicate->sha256, sha256_of_file);
}

void dedup_upload(Store *store, const Entry *entry) {
  const StorePaths *paths = store_paths(store);
  Path temporary = store_temporary_path(paths);
  Path upload = store_upload_path(paths, entry->id);
  Search search = {paths, entry, .link = temporary.text};
  Error ignored = {0};
  catalog_visit_sha256(store_catalog(store), &entry->sha256, try_upload, &search, &ignored);
  int lock = search.is_found ? store_lock(store, &ignored) : -1;
  if (lock >= 0 && file_exists(upload.text)) {
    usage_will_change(paths, entry->id);
    file_publish(temporary.text, upload.text, &ignored);
  }
  store_unlock(store, lock, true);
  unlink(temporary.text);
}

static bool try_trace(void *context, Entry *duplicate, Error *error) {
  (void)error;
  Search *search = context;
  search->has_source_name = *duplicate->source_name;
  search->fingerprint = path_format("%s", duplicate->fingerprint);
  return duplicate->state != STATE_READY || !search->is_current(duplicate, search->entry) ||
         !link_if_intact(search, store_trace_path(search->paths, duplicate->id),
                         &duplicate->checksum, checksum_of_file);
}

bool dedup_trace(Store *store, Entry *entry, IsCurrent is_current, const char *output) {
  Search search = {store_paths(store), entry, output, .is_current = is_current};
  catalog_visit_sha256(store_catalog(store), &entry->sha256, try_trace, &search, &(Error){0});
  if (search.is_found)
    memcpy(entry->fingerprint, search.fingerprint.text, sizeof entry->fingerprint);
  if (search.is_found && search.has_source_name && !*entry->source_name) {
    memcpy(entry->source_name, entry->name, sizeof entry->name);
  }
  return search.is_found;
}

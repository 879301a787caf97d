#include "symbols/bundle.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interner.h"
#include "input/compression/archive.h"
#include "input/file_stream.h"
#include "input/unpack.h"
#include "symbols/elf_file.h"
#include "symbols/text_tables.h"

enum { SIGNATURE_SIZE = 512 };

struct Bundle {
  Bundle *outer;
  FileIndex *files;
  pthread_mutex_t lock;  // for the rest
  Buffer unread;         // a path and a name for each file of bundle_add_file, as C strings
  Error failure;         // of reading those
  Interner taken_whole;  // the paths of those that had only companions
};

// The search of one file for companions.
typedef struct {
  Bundle *bundle;
  UnpackedSize size;
  bool has_companions;
  bool has_more;  // other files, or damage
} Collection;

static Path without_compression_suffix(const char *name) {
  static const char *const SUFFIXES[] = {".gz", ".zst", ".xz", ".bz2"};
  const char *dot = strrchr(name, '.');
  for (size_t i = 0; dot && i < COUNT_OF(SUFFIXES); i++)
    if (!strcmp(dot, SUFFIXES[i])) return path_format("%.*s", (int)(dot - name), name);
  return path_format("%s", name);
}

bool is_companion(const char *name, Text head) {
  Path plain = without_compression_suffix(name);
  Text base_name = text_of(path_base_name(plain.text));
  // perf keeps a list of probes beside each binary in its cache.
  return is_elf(head) || is_kallsyms(base_name, head) || is_jit_map_name(base_name) ||
         (text_equal(base_name, TEXT("probes")) && build_id_in_cache_path(name).text[0]);
}

Bundle *bundle_create(Bundle *outer, const char *scratch_directory, Error *error) {
  FileIndex *files = file_index_create(scratch_directory, error);
  Bundle *bundle = files ? allocate(sizeof *bundle, error) : NULL;
  if (bundle) *bundle = (Bundle){outer, files, .lock = PTHREAD_MUTEX_INITIALIZER};
  if (!bundle) file_index_destroy(files);
  return bundle;
}

bool bundle_add_member(Bundle *bundle, const char *name, Window *content, size_t *file,
                       Error *error) {
  *file = file_index_count(bundle->files);
  return file_index_add_member(bundle->files, without_compression_suffix(name).text, content,
                               error);
}

bool bundle_add_link(Bundle *bundle, const char *name, size_t file, Error *error) {
  return file_index_add_alias(bundle->files, without_compression_suffix(name).text, file, error);
}

bool bundle_add_file(Bundle *bundle, const char *path, const char *name, Error *error) {
  buffer_append(&bundle->unread, path, strlen(path) + 1);
  buffer_append(&bundle->unread, name, strlen(name) + 1);
  return buffer_check(&bundle->unread, error);
}

// Adds `source` if it is a companion, and those in it if it is an archive. Damage is passed over,
// since the import of the same file reports it.
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_ARCHIVE_DEPTH
static bool collect(Collection *collection, Stream *source, const char *name, int depth,
                    Error *error) {
  Warnings warnings = WARNINGS_INIT;
  Error failure = {0};
  Window input = window_open(source);
  bool ok = unpack_window(&input, source, &collection->size, &warnings, &failure) &&
            window_fill(&input, SIGNATURE_SIZE, &failure);
  bool is_packed = is_archive(window_text(&input));
  if (ok && !is_packed && is_companion(name, window_text(&input))) {
    collection->has_companions = true;
    bundle_add_member(collection->bundle, name, &input, &(size_t){0}, &failure);
  } else if (ok && is_packed && depth < MAX_ARCHIVE_DEPTH) {
    Archive *archive = archive_open(&input, &collection->size, &warnings, &failure);
    const char *inner;
    for (Stream *member; ok && archive && (member = archive_next(archive, &inner, &failure));)
      ok = archive_link_target(archive) ||
           collect(collection, member, inner ? inner : name, depth + 1, &failure);
    archive_close(archive);
  } else {
    collection->has_more = true;
  }
  window_close(&input);
  collection->has_more |=
      error_occurred(&failure) || warnings_tally(&warnings, WARNING_DAMAGED_ARCHIVE).count;
  return !error_occurred(&failure) || failure.code == ERROR_BAD_INPUT || FAIL_WITH(error, &failure);
}

static void read_file(Bundle *bundle, const char *path, const char *name, Progress *progress,
                      Error *error) {
  struct stat status;
  // A pipe can be read only once, which is left to the import.
  bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  int fd = is_regular ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  if (fd < 0) return;
  char head[SIGNATURE_SIZE];
  ssize_t size = pread(fd, head, sizeof head, 0);
  Text start = {head, size > 0 ? (size_t)size : 0};
  if (is_companion(name, start) && !strcmp(name, without_compression_suffix(name).text) &&
      !strcmp(path_base_name(name), path_base_name(path))) {
    file_index_add_file(bundle->files, path, error);
  } else {
    Progress within = progress_within(progress);
    Stream *source = file_stream_open(fd, &within, error);
    Collection collection = {.bundle = bundle};
    if (source && collect(&collection, source, name, 0, error) && collection.has_companions &&
        !collection.has_more)
      interner_add(&bundle->taken_whole, text_of(path), error);
  }
  close(fd);
}

FileIndex *bundle_files(Bundle *bundle, Progress *progress, Error *error) {
  pthread_mutex_lock(&bundle->lock);
  for (size_t at = 0; at < bundle->unread.size && !error_occurred(&bundle->failure);) {
    const char *path = bundle->unread.data + at;
    const char *name = path + strlen(path) + 1;
    at += strlen(path) + strlen(name) + 2;
    read_file(bundle, path, name, progress, &bundle->failure);
  }
  bundle->unread.size = 0;
  bool ok = !error_occurred(&bundle->failure) || FAIL_WITH(error, &bundle->failure);
  pthread_mutex_unlock(&bundle->lock);
  return ok ? bundle->files : NULL;
}

bool bundle_has_all_of(Bundle *bundle, const char *path) {
  pthread_mutex_lock(&bundle->lock);
  bool has_all = interner_find(&bundle->taken_whole, text_of(path));
  pthread_mutex_unlock(&bundle->lock);
  return has_all;
}

Bundle *bundle_outer(const Bundle *bundle) { return bundle->outer; }

void bundle_destroy(Bundle *bundle) {
  if (!bundle) return;
  file_index_destroy(bundle->files);
  buffer_free(&bundle->unread);
  interner_free(&bundle->taken_whole);
  pthread_mutex_destroy(&bundle->lock);
  free(bundle);
}

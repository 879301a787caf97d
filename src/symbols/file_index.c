#include "symbols/file_index.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/interner.h"
#include "symbols/directory_walk.h"
#include "symbols/elf_file.h"

// libelf copies the tables of a file that is not aligned in memory.
enum { MEMBER_ALIGNMENT = 64, MIN_CACHED_BUILD_ID_DIGITS = 16 };

typedef struct {
  uint32_t name;       // in `texts`, as are the next two
  uint32_t base_name;  // of the file that it stands for
  uint32_t build_id;   // 0 if it has none, or was not read yet
  bool is_member;
  int64_t offset;  // of a member, in `members_fd`
  size_t size;
} Entry;

struct FileIndex {
  pthread_mutex_t lock;  // for all of the below
  const char *scratch_directory;
  Interner texts;
  Buffer entries;           // Entry
  size_t identified_count;  // how many entries' build ids have been read
  int members_fd;           // -1 until there is a member
  int64_t members_size;
};

FileIndex *file_index_create(const char *scratch_directory, Error *error) {
  FileIndex *index = allocate(sizeof *index, error);
  if (index) *index = (FileIndex){PTHREAD_MUTEX_INITIALIZER, scratch_directory, .members_fd = -1};
  return index;
}

// Removes the last component from `path`, and returns it.
static Text take_base_name(Text *path) {
  assert(path->data);
  const char *slash = memrchr(path->data, '/', path->size);
  Text name = slash ? text_between(slash + 1, path->data + path->size) : *path;
  path->size -= name.size + (slash != NULL);
  return name;
}

BuildId build_id_in_cache_path(const char *path) {
  Text rest = text_of(path);
  take_base_name(&rest);
  Text directory = take_base_name(&rest);
  return directory.size >= MIN_CACHED_BUILD_ID_DIGITS ? build_id_of_text(directory) : (BuildId){0};
}

static Text base_name_of(const char *path) {
  Text rest = text_of(path);
  Text name = take_base_name(&rest);
  bool is_cached = text_equal(name, TEXT("elf")) || text_equal(name, TEXT("debug")) ||
                   text_equal(name, TEXT("vdso"));
  if (!is_cached || !build_id_in_cache_path(path).text[0]) return name;
  take_base_name(&rest);
  return take_base_name(&rest);
}

static bool add_entry(FileIndex *index, const char *name, Entry entry, Error *error) {
  entry.name = interner_add(&index->texts, text_of(name), error);
  entry.base_name = interner_add(&index->texts, base_name_of(name), error);
  if (entry.name && entry.base_name) BUFFER_PUSH(&index->entries, entry);
  return buffer_check(&index->entries, error) && !error_occurred(error);
}

bool file_index_add_file(FileIndex *index, const char *path, Error *error) {
  pthread_mutex_lock(&index->lock);
  bool ok = add_entry(index, path, (Entry){0}, error);
  pthread_mutex_unlock(&index->lock);
  return ok;
}

static bool add_found(void *index, const char *path, const struct stat *status, Error *error) {
  return !status->st_size || file_index_add_file(index, path, error);
}

bool file_index_add_directory(FileIndex *index, const char *directory, Error *error) {
  return directory_walk(directory, add_found, index, error);
}

static bool append(FileIndex *index, Text bytes, Error *error) {
  index->members_size += (int64_t)bytes.size;
  return budget_take_disk((int64_t)bytes.size, error) &&
         file_write(index->members_fd, bytes, error);
}

static bool copy_member(FileIndex *index, const char *name, Window *content, Error *error) {
  static const char PADDING[MEMBER_ALIGNMENT];
  if (index->members_fd < 0)
    index->members_fd = file_create_scratch(index->scratch_directory, error);
  if (index->members_fd < 0) return false;
  Entry entry = {.is_member = true, .offset = index->members_size};
  while (window_fill(content, 1, error) && window_size(content) &&
         append(index, window_text(content), error))
    content->at = content->end;
  entry.size = (size_t)(index->members_size - entry.offset);
  return !error_occurred(error) &&
         append(index, (Text){PADDING, (0 - entry.size) % MEMBER_ALIGNMENT}, error) &&
         add_entry(index, name, entry, error);
}

bool file_index_add_member(FileIndex *index, const char *name, Window *content, Error *error) {
  pthread_mutex_lock(&index->lock);
  bool ok = copy_member(index, name, content, error);
  pthread_mutex_unlock(&index->lock);
  return ok;
}

static Entry *entry_at(const FileIndex *index, size_t file) {
  assert(file < BUFFER_COUNT(Entry, &index->entries));
  return &BUFFER_ITEMS(Entry, &index->entries)[file];
}

bool file_index_add_alias(FileIndex *index, const char *name, size_t file, Error *error) {
  pthread_mutex_lock(&index->lock);
  assert(entry_at(index, file)->is_member);
  bool ok = add_entry(index, name, *entry_at(index, file), error);
  pthread_mutex_unlock(&index->lock);
  return ok;
}

size_t file_index_count(FileIndex *index) {
  pthread_mutex_lock(&index->lock);
  size_t count = BUFFER_COUNT(Entry, &index->entries);
  pthread_mutex_unlock(&index->lock);
  return count;
}

static Path name_of(const FileIndex *index, const Entry *entry) {
  Text name = interner_key(&index->texts, entry->name);
  return path_format("%.*s", (int)name.size, name.data);
}

Path file_index_name(FileIndex *index, size_t file) {
  pthread_mutex_lock(&index->lock);
  Path name = name_of(index, entry_at(index, file));
  pthread_mutex_unlock(&index->lock);
  return name;
}

static FileView view_of(const FileIndex *index, const Entry *entry, Error *error) {
  return entry->is_member ? file_view_of_part(index->members_fd, entry->offset, entry->size, error)
                          : file_view_of_path(name_of(index, entry).text, error);
}

FileView file_index_view(FileIndex *index, size_t file, Error *error) {
  pthread_mutex_lock(&index->lock);
  FileView view = view_of(index, entry_at(index, file), error);
  pthread_mutex_unlock(&index->lock);
  return view;
}

void file_index_find_name(FileIndex *index, Text name, Buffer *files) {
  pthread_mutex_lock(&index->lock);
  uint32_t wanted = interner_find(&index->texts, name);
  for (size_t i = 0; wanted && i < BUFFER_COUNT(Entry, &index->entries); i++)
    if (entry_at(index, i)->base_name == wanted) BUFFER_PUSH(files, i);
  pthread_mutex_unlock(&index->lock);
}

static void identify(FileIndex *index, Entry *entry, Error *error) {
  ElfFile *file = elf_file_open(view_of(index, entry, error), error);
  if (file && file->build_id.text[0])
    entry->build_id = interner_add(&index->texts, text_of(file->build_id.text), error);
  elf_file_close(file);
}

void file_index_find_build_id(FileIndex *index, const BuildId *build_id, Buffer *files,
                              Error *error) {
  pthread_mutex_lock(&index->lock);
  size_t count = BUFFER_COUNT(Entry, &index->entries);
  while (index->identified_count < count && budget_check(error) && !error_occurred(error))
    identify(index, entry_at(index, index->identified_count++), error);
  for (size_t i = 0; i < count; i++) {
    Text id = interner_key(&index->texts, entry_at(index, i)->build_id);
    if (!id.size || id.data[0] != build_id->text[0]) continue;
    BuildId actual = build_id_of_text(id);
    if (build_id_matches(build_id, &actual)) BUFFER_PUSH(files, i);
  }
  pthread_mutex_unlock(&index->lock);
}

void file_index_destroy(FileIndex *index) {
  if (!index) return;
  if (index->members_fd >= 0) close(index->members_fd);
  budget_return_disk(index->members_size);
  interner_free(&index->texts);
  buffer_free(&index->entries);
  pthread_mutex_destroy(&index->lock);
  free(index);
}

// A list of files that can be searched by name and build id: those under some directories, or those
// kept from an archive. Names from an input are only ever compared with the list, and never become
// paths. Its owner calls file_index_destroy. It may be used from several threads.
#ifndef TRACED_SYMBOLS_FILE_INDEX_H
#define TRACED_SYMBOLS_FILE_INDEX_H

#include "base/files.h"
#include "input/stream.h"
#include "symbols/build_id.h"
#include "symbols/file_view.h"

typedef struct FileIndex FileIndex;

// Borrows `scratch_directory`, where it keeps an archive's members in one unlinked file.
FileIndex *file_index_create(const char *scratch_directory, Error *error);

// Both list files on disk without opening them. directory_walk.h says which are in a directory.
bool file_index_add_file(FileIndex *index, const char *path, Error *error);
bool file_index_add_directory(FileIndex *index, const char *directory, Error *error);

// Copies the rest of `content` and lists it as `name`.
bool file_index_add_member(FileIndex *index, const char *name, Window *content, Error *error);

// Lists a member under a second name.
bool file_index_add_alias(FileIndex *index, const char *name, size_t file, Error *error);

// Files are numbered from 0, in the order in which they were added.
size_t file_index_count(FileIndex *index);

// A file's path on disk, or in its archive.
Path file_index_name(FileIndex *index, size_t file);

// Returns an empty view if the file cannot be read. The caller closes it.
FileView file_index_view(FileIndex *index, size_t file, Error *error);

// Both append the numbers (size_t) of the files that match. The first takes a base name, and also
// knows the names in perf's cache, where `ls` is `bin/ls/BUILD_ID/elf`. The second reads the
// header of each file, once.
void file_index_find_name(FileIndex *index, Text name, Buffer *files);
void file_index_find_build_id(FileIndex *index, const BuildId *build_id, Buffer *files,
                              Error *error);

// The build id that the directory of a file in perf's cache is named after, or an empty one.
BuildId build_id_in_cache_path(const char *path);

// Accepts NULL.
void file_index_destroy(FileIndex *index);

#endif

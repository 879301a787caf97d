// The files that come with recordings, in the same archive or directory, and explain them:
// binaries, debug files, kallsyms files and JIT maps. These are called companions. is_companion
// alone decides what is one, and bundle_files lists them all.
//
//     Bundle *bundle = bundle_create(NULL, scratch_directory, error);
//     bundle_add_file(bundle, "uploads/7", "binaries.tar.gz", error);
//     Symbols *symbols = symbols_create((SymbolRequest){.bundle = bundle, ...}, error);
//
// Its owner calls bundle_destroy. Once all is added, it may be read from several threads.
#ifndef TRACED_SYMBOLS_BUNDLE_H
#define TRACED_SYMBOLS_BUNDLE_H

#include "base/progress.h"
#include "symbols/file_index.h"

typedef struct Bundle Bundle;

// `head` is the start of the file, after decompression.
bool is_companion(const char *name, Text head);

// Borrows its arguments. `outer` is the bundle of the enclosing archive or directory, or NULL.
Bundle *bundle_create(Bundle *outer, const char *scratch_directory, Error *error);

// Copies the rest of a companion. Sets its number among the bundle's files.
bool bundle_add_member(Bundle *bundle, const char *name, Window *content, size_t *file,
                       Error *error);

// Gives a second name to a file of bundle_add_member, for a link in the archive.
bool bundle_add_link(Bundle *bundle, const char *name, size_t file, Error *error);

// Notes a file on disk that may be a companion, or an archive with some. It is only read if
// bundle_files is called, and must exist until then.
bool bundle_add_file(Bundle *bundle, const char *path, const char *name, Error *error);

// Returns NULL on failure. `progress` is only asked whether to go on.
FileIndex *bundle_files(Bundle *bundle, Progress *progress, Error *error);

// Whether bundle_files has read the file at `path`, and found nothing but companions in it. That
// spares unpacking an archive of binaries again, only to learn that it has no recording.
bool bundle_has_all_of(Bundle *bundle, const char *path);

Bundle *bundle_outer(const Bundle *bundle);

// Accepts NULL.
void bundle_destroy(Bundle *bundle);

#endif

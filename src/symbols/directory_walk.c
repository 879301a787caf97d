#include "symbols/directory_walk.h"

#include <fts.h>
#include <stdlib.h>

#include "base/files.h"
#include "symbols/settings.h"

static bool is_under(const char *path, const char *directory) {
  Path root;
  if (!realpath(directory, root.text)) return false;
  size_t size = strlen(root.text);
  return !strncmp(path, root.text, size) && (size == 1 || path[size] == '/');
}

static bool may_follow(const char *link) {
  if (symbol_settings.is_command) return true;
  Path target;
  if (!realpath(link, target.text)) return false;
  for (size_t i = 0; i < symbol_settings.directory_count; i++)
    if (is_under(target.text, symbol_settings.directories[i])) return true;
  return false;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool directory_walk(const char *directory, FileVisitor visit, void *context, Error *error) {
  Path root = path_format("%s", directory);
  FTS *walk = fts_open((char *[]){root.text, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                       compare_names);
  if (!walk) return FAIL_ERRNO(error, "cannot read %.200s", directory);
  bool ok = true;
  for (const FTSENT *entry; ok && (entry = fts_read(walk));) {
    struct stat target;
    if (entry->fts_info == FTS_F) {
      ok = visit(context, entry->fts_path, entry->fts_statp, error);
    } else if (entry->fts_info == FTS_SL && may_follow(entry->fts_path) &&
               stat(entry->fts_path, &target) == 0 && S_ISREG(target.st_mode)) {
      ok = visit(context, entry->fts_path, &target, error);
    }
  }
  fts_close(walk);
  return ok;
}

#include "import/links.h"

typedef struct {
  uint32_t target;  // a path id, if the member is a link
  bool has_part;
  bool has_companion;
  size_t part;
} Member;

static Member *member_at(const Links *links, uint32_t id) {
  return BUFFER_ITEMS(Member, &links->members) + id - 1;
}

// Appends `path` without its empty, "." and ".." steps.
static void add_normalized(Buffer *out, const char *path) {
  if (*path == '/') buffer_add_char(out, '/');
  for (size_t size; *path; path += size + (path[size] == '/')) {
    size = strcspn(path, "/");
    Text step = {path, size};
    if (text_equal(step, TEXT("..")) && out->size) {
      while (out->size && out->data[--out->size] != '/') continue;
    } else if (size && !text_equal(step, TEXT("."))) {
      if (out->size && out->data[out->size - 1] != '/') buffer_add_char(out, '/');
      buffer_add(out, step);
    }
  }
  buffer_add_char(out, '\0');
}

static uint32_t add_path(Links *links, const char *path, Error *error) {
  Buffer key = {0};
  add_normalized(&key, path);
  uint32_t id =
      buffer_check(&key, error) ? interner_add(&links->paths, buffer_text(&key), error) : 0;
  buffer_free(&key);
  return buffer_zero_extend(&links->members, id * sizeof(Member)) ? id : FAIL_MEMORY(error);
}

bool links_add_file(Links *links, const char *path, size_t part, Error *error) {
  uint32_t id = add_path(links, path, error);
  if (id) *member_at(links, id) = (Member){.has_part = true, .part = part};
  return id;
}

bool links_add_companion(Links *links, const char *path, size_t file, Error *error) {
  uint32_t id = add_path(links, path, error);
  if (id) *member_at(links, id) = (Member){.has_companion = true, .part = file};
  return id;
}

bool links_add_link(Links *links, const char *path, const char *target, Error *error) {
  uint32_t id = add_path(links, path, error);
  uint32_t target_id = add_path(links, target, error);
  if (!id || !target_id) return false;
  if (id == target_id) return true;  // tar writes this for a file that it was given twice
  *member_at(links, id) = (Member){.target = target_id};
  return BUFFER_PUSH(&links->links, id) || FAIL_MEMORY(error);
}

Link links_follow(const Links *links, size_t index) {
  enum { MAX_STEPS = 40 };
  uint32_t start = BUFFER_ITEMS(uint32_t, &links->links)[index];
  uint32_t id = start;
  for (int steps = 0; member_at(links, id)->target && steps < MAX_STEPS; steps++) {
    id = member_at(links, id)->target;
  }
  return (Link){interner_key(&links->paths, start).data, interner_key(&links->paths, id).data,
                member_at(links, id)->has_part, member_at(links, id)->has_companion,
                member_at(links, id)->part};
}

void links_free(Links *links) {
  interner_free(&links->paths);
  BUFFERS_FREE(&links->members, &links->links);
}

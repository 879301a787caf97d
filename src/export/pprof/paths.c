#include "export/pprof/paths.h"

#include "formats/pprof/pprof.h"

typedef struct {
  uint32_t depth;
  uint32_t size;       // in bytes, once encoded
  uint32_t ungrouped;  // the number of locations after the last group
} Extent;

// What a stored stack passes on to its callees.
typedef struct {
  PathId path;
  PathId unpruned;  // as in StackMapping
  bool can_inline;  // the filters left a frame of its last location
} StackPath;

static Extent extent_of(const Paths *paths, PathId path) {
  return path ? BUFFER_ITEMS(Extent, &paths->extents)[path - 1] : (Extent){0};
}

static uint32_t varint_size(uint32_t number) {
  uint32_t size = 1;
  while (number >>= 7) size++;
  return size;
}

static LocationId add_location(Paths *paths, Location location, Error *error) {
  return pair_table_add(&paths->locations, (Pair){location.outer, location.item}, error);
}

// Returns 0 on failure, and if `id` is 0.
static PathId append(Paths *paths, PathId parent, LocationId id, bool is_group, Error *error) {
  PathId path = id ? pair_table_add(&paths->paths, (Pair){parent, id}, error) : 0;
  if (path <= BUFFER_COUNT(Extent, &paths->extents)) return path;
  Extent extent = extent_of(paths, parent);
  extent = (Extent){extent.depth + 1, extent.size + varint_size(id),
                    is_group ? 0 : extent.ungrouped + 1};
  return BUFFER_PUSH(&paths->extents, extent) ? path : FAIL_MEMORY(error);
}

// Returns a path with the same frames, whose last LOCATIONS_IN_GROUP locations have become one.
static PathId group_last_locations(Paths *paths, PathId path, Error *error) {
  paths->items.size = 0;
  for (int i = 0; i < LOCATIONS_IN_GROUP; i++) {
    Pair last = pair_table_get(&paths->paths, path);
    for (Location location = {.outer = last.second}; location.outer;) {
      location = paths_location(paths, location.outer);
      if (!BUFFER_PUSH(&paths->items, location.item)) return FAIL_MEMORY(error);
    }
    path = last.first;
  }
  LocationId group = 0;
  for (size_t i = BUFFER_COUNT(ItemId, &paths->items); i-- > 0;) {
    group = add_location(paths, (Location){group, BUFFER_ITEMS(ItemId, &paths->items)[i]}, error);
  }
  return append(paths, path, group, true, error);
}

// Returns 0 on failure.
static PathId add_path(Paths *paths, PathId parent, Location location, Error *error) {
  if (paths->groups_callers && extent_of(paths, parent).ungrouped == LOCATIONS_IN_GROUP) {
    parent = group_last_locations(paths, parent, error);
  }
  return append(paths, parent, add_location(paths, location, error), false, error);
}

bool paths_of_nodes(Paths *paths, Buffer *by_node, Error *error) {
  size_t count = call_tree_size(paths->tree);
  if (!buffer_zero_extend(by_node, count * sizeof(PathId))) return FAIL_MEMORY(error);
  PathId *ids = BUFFER_ITEMS(PathId, by_node);
  for (NodeId id = 1; id < count && !error_occurred(error); id++) {
    Node node = call_tree_node(paths->tree, id);
    ids[id] = add_path(paths, ids[node.parent], (Location){0, node.item}, error);
  }
  return !error_occurred(error);
}

// Returns the path of `node`, whose caller has `path`.
static PathId add_callee(Paths *paths, PathId path, NodeId node, bool is_inlined, Error *error) {
  ItemId item = call_tree_node(paths->tree, node).item;
  if (!is_inlined) return add_path(paths, path, (Location){0, item}, error);
  Pair last = pair_table_get(&paths->paths, path);
  return add_path(paths, last.first, (Location){last.second, item}, error);
}

// Returns the path of `node`, which replaces the leaf of `path` when recursion is collapsed.
static PathId replace_leaf(Paths *paths, PathId path, NodeId node, Error *error) {
  Pair last = pair_table_get(&paths->paths, path);
  Location location = {paths_location(paths, last.second).outer,
                       call_tree_node(paths->tree, node).item};
  return add_path(paths, last.first, location, error);
}

static StackPath follow_stack(Paths *paths, const StackTable *stacks, const StackMappings *mappings,
                              int64_t stack, StackPath caller, Error *error) {
  StackMapping mapping = stack_mapping(mappings, stack);
  bool is_inlined = caller.can_inline && !paths->is_inverted &&
                    text_equal(stack_category(stacks, stack), TEXT(PPROF_INLINE_CATEGORY));
  StackPath own = {caller.path, caller.unpruned, .can_inline = is_inlined || mapping.is_visible};
  if (mapping.is_visible) {
    own.unpruned = add_callee(paths, caller.unpruned, mapping.unpruned, is_inlined, error);
  } else if (mapping.unpruned !=
             stack_mapping(mappings, stack_entry(stacks, stack)->parent).unpruned) {
    own.unpruned = replace_leaf(paths, caller.unpruned, mapping.unpruned, error);
  }
  if (mapping.node == mapping.unpruned) {
    own.path = own.unpruned;
  } else if (mapping.ends_in_other_category &&
             call_tree_node(paths->tree, mapping.node).parent == mapping.unpruned) {
    own.path = add_callee(paths, own.unpruned, mapping.node, false, error);
  }
  return own;
}

bool paths_of_stacks(Paths *paths, const Scope *scope, Buffer *by_stack, Error *error) {
  StackTable *stacks = &scope->trace->stacks;
  size_t count = stack_count(stacks) + 1;
  StackMappings mappings = {0};
  Buffer followed = {0};
  bool ok = stack_table_load(stacks, error) &&
            filter_stacks(scope, OMIT_NOTHING, paths->tree, &mappings, error) &&
            ((buffer_zero_extend(&followed, count * sizeof(StackPath)) &&
              buffer_zero_extend(by_stack, count * sizeof(PathId))) ||
             FAIL_MEMORY(error));
  StackPath *all = BUFFER_ITEMS(StackPath, &followed);
  for (int64_t id = 0; ok && (size_t)id < count; id++) {
    if (id) {
      all[id] =
          follow_stack(paths, stacks, &mappings, id, all[stack_entry(stacks, id)->parent], error);
    }
    BUFFER_ITEMS(PathId, by_stack)
    [id] = stack_mapping(&mappings, id).is_kept ? all[id].path : NO_PATH;
    ok = !error_occurred(error);
  }
  stack_mappings_free(&mappings);
  buffer_free(&followed);
  return ok;
}

static bool prepare_encoding(Paths *paths, Error *error) {
  size_t depth = 0;
  size_t size = 1;
  for (PathId path = 1; path <= pair_table_count(&paths->paths); path++) {
    depth = max_size(depth, extent_of(paths, path).depth);
    size = max_size(size, extent_of(paths, path).size);
  }
  return (buffer_reserve(&paths->prefixes, (depth + 1) * sizeof(PathId)) &&
          buffer_zero_extend(&paths->is_used, (size_t)pair_table_count(&paths->locations) + 1) &&
          buffer_zero_extend(&paths->encoded, size)) ||
         FAIL_MEMORY(error);
}

// pprof lists the leaf first, so paths grow from the end of `encoded` to its start. Inverted ones
// grow the other way. Either way, a location has the same offset in every path through it.
static void encode_leaf(Paths *paths, PathId path) {
  Pair last = pair_table_get(&paths->paths, path);
  size_t start = paths->is_inverted ? extent_of(paths, last.first).size
                                    : paths->encoded.size - extent_of(paths, path).size;
  char *at = paths->encoded.data + start;
  LocationId id = last.second;
  BUFFER_ITEMS(bool, &paths->is_used)[id] = true;
  for (; id >= 0x80; id >>= 7) *at++ = (char)(id | 0x80);
  *at = (char)id;
}

Text paths_encode(Paths *paths, PathId path, Error *error) {
  if (!paths->encoded.size && !prepare_encoding(paths, error)) return NO_TEXT;
  PathId *prefixes = BUFFER_ITEMS(PathId, &paths->prefixes);
  size_t known = BUFFER_COUNT(PathId, &paths->prefixes);
  Extent extent = extent_of(paths, path);
  size_t depth = extent.depth;
  for (; depth && (depth > known || prefixes[depth - 1] != path); depth--) {
    encode_leaf(paths, path);
    prefixes[depth - 1] = path;
    path = pair_table_get(&paths->paths, path).first;
  }
  paths->prefixes.size = extent.depth * sizeof(PathId);
  size_t start = paths->is_inverted ? 0 : paths->encoded.size - extent.size;
  return (Text){paths->encoded.data + start, extent.size};
}

void paths_free(Paths *paths) {
  pair_table_free(&paths->locations);
  pair_table_free(&paths->paths);
  BUFFERS_FREE(&paths->extents, &paths->is_used, &paths->items, &paths->encoded, &paths->prefixes);
}

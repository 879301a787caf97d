// Exports folded stacks: a line `root;child;leaf VALUE` for each stack, in one metric. The format
// has no formal specification. It is the input of flamegraph.pl, in Brendan Gregg's FlameGraph.
#include "base/escape.h"
#include "export/export.h"

static void add_name(const Items *items, ItemId item, Buffer *out) {
  Frame frame = item_frame(items, item);
  escape_folded(out, frame.name.size ? frame.name : TEXT("(anonymous)"));
  if (frame.line) buffer_printf(out, ":%lld", (long long)frame.line);
}

static bool write_line(const Export *export, const Profile *profile, NodeId node, Buffer *path) {
  Buffer *out = &export->output->pending;
  int64_t value = amount_as_integer(profile_self(profile, node));
  if (!value) return true;
  if (!call_tree_path(profile->tree, node, export->analysis->selection->invert, path,
                      export->error))
    return false;
  for (size_t i = 0; i < BUFFER_COUNT(ItemId, path); i++) {
    if (i) buffer_add_char(out, ';');
    add_name(&profile->tree->items, BUFFER_ITEMS(ItemId, path)[i], out);
  }
  buffer_add_char(out, ' ');
  buffer_add_int(out, value);
  buffer_add_char(out, '\n');
  return output_flush_if_full(export->output, export->error);
}

bool export_folded(const Export *export) {
  Grouping by = export->analysis->selection->by;
  CallTree tree = profile_tree(export->analysis, by == GROUP_BY_FUNCTION ? GROUP_BY_NAME : by);
  Profile profile;
  Buffer path = {0};
  bool ok = profile_build(&profile, export->analysis, NO_TEXT, &tree, export->error) &&
            profile_check_stacks(&profile, export->error);
  for (TreeStep step = {0}; ok && call_tree_step(&tree, &step);) {
    ok = step.is_leaving || write_line(export, &profile, step.node, &path);
  }
  ok = ok && write_line(export, &profile, 0, &path);
  if (ok) profile_summary_text(&profile, export->note);
  buffer_free(&path);
  profile_free(&profile);
  call_tree_free(&tree);
  return ok;
}

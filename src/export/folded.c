// Exports folded stacks: a line `root;child;leaf VALUE` for each stack, in one metric. The format
// has no formal specification. It is the input of flamegraph.pl, in Brendan Gregg's FlameGraph.
//
// flamegraph.pl drops negative values, and takes a number at the end of a leaf for the first of two
// columns. So the format `flamegraph` writes a comparison as `stack BEFORE AFTER`, and otherwise
// closes such a leaf with a semicolon. It alone may hold estimated stacks, under a frame that says
// so.
#include "base/escape.h"
#include "export/export.h"

typedef struct {
  const Export *export;
  bool is_for_flamegraph;
  Profile profile;
  Buffer path;
  int64_t numbered_lines;  // those that flamegraph.pl would read as two columns
  int64_t negative_lines;
} Writer;

static void add_name(const Items *items, ItemId item, Buffer *out) {
  Frame frame = item_frame(items, item);
  escape_folded(out, frame.name.size ? frame.name : TEXT("(anonymous)"));
  if (frame.line) buffer_printf(out, ":%lld", (long long)frame.line);
}

static bool add_stack(Writer *writer, NodeId node, Buffer *out) {
  const Export *export = writer->export;
  const CallTree *tree = writer->profile.tree;
  Buffer *path = &writer->path;
  if (!call_tree_path(tree, node, export->analysis->selection->invert, path, export->error))
    return false;
  if (node && writer->profile.is_estimated) buffer_add(out, TEXT("(estimated from a call graph);"));
  for (size_t i = 0; i < BUFFER_COUNT(ItemId, path); i++) {
    if (i) buffer_add_char(out, ';');
    add_name(&tree->items, BUFFER_ITEMS(ItemId, path)[i], out);
  }
  return true;
}

// Whether the last word could be taken for a count, by flamegraph.pl or by the folded reader.
static bool ends_in_number(Text stack) {
  size_t start = stack.size;
  while (start && strchr("0123456789.eE+-", stack.data[start - 1])) start--;
  if (!start || stack.data[start - 1] != ' ') return false;
  if (start < stack.size && stack.data[start] == '-') start++;
  return start < stack.size && is_digit(stack.data[start]);
}

static void add_value(int64_t value, Buffer *out) {
  buffer_add_char(out, ' ');
  buffer_add_int(out, value);
}

static bool write_one_column(Writer *writer, NodeId node, Buffer *out) {
  int64_t value = amount_as_integer(profile_self(&writer->profile, node));
  if (!value) return true;
  size_t start = out->size;
  if (!add_stack(writer, node, out)) return false;
  if (node && ends_in_number(text_after(buffer_text(out), start))) {
    if (writer->is_for_flamegraph) buffer_add_char(out, ';');
    writer->numbered_lines += !writer->is_for_flamegraph;
  }
  writer->negative_lines += value < 0;
  output_note_data(writer->export->output);
  add_value(value, out);
  buffer_add_char(out, '\n');
  return true;
}

// The root always has a line. Two values without a stack show a reader that there are two columns.
static bool write_two_columns(Writer *writer, NodeId node, Buffer *out) {
  int64_t before = amount_as_integer(profile_tally(&writer->profile, BASE, node).self);
  int64_t after = amount_as_integer(profile_tally(&writer->profile, NEW, node).self);
  if (node && !before && !after) return true;
  if (!add_stack(writer, node, out)) return false;
  writer->negative_lines += before < 0 || after < 0;
  if (before || after) output_note_data(writer->export->output);
  add_value(before, out);
  add_value(after, out);
  buffer_add_char(out, '\n');
  return true;
}

static bool write_lines(Writer *writer) {
  Output *output = writer->export->output;
  bool has_two_columns = writer->is_for_flamegraph && writer->profile.side_count > BASE;
  bool (*write_line)(Writer *, NodeId, Buffer *) =
      has_two_columns ? write_two_columns : write_one_column;
  bool ok = !has_two_columns || write_line(writer, 0, &output->pending);
  for (TreeStep step = {0}; ok && call_tree_step(writer->profile.tree, &step);) {
    ok = step.is_leaving || (write_line(writer, step.node, &output->pending) &&
                             output_flush_if_full(output, writer->export->error));
  }
  return ok && (has_two_columns || write_line(writer, 0, &output->pending));
}

static void write_note(const Writer *writer, Buffer *note) {
  profile_summary_text(&writer->profile, note);
  if (writer->numbered_lines) {
    buffer_printf(note,
                  "; flamegraph.pl would misread the lines whose leaf ends in a number (%lld)",
                  (long long)writer->numbered_lines);
  }
  if (writer->negative_lines) {
    buffer_printf(note, "; flamegraph.pl would drop the lines with a negative value (%lld)",
                  (long long)writer->negative_lines);
  }
  bool has_negative_difference = writer->negative_lines && writer->profile.side_count > BASE;
  if (!writer->is_for_flamegraph && (writer->numbered_lines || has_negative_difference))
    buffer_add(note, TEXT(", so give it --format flamegraph"));
}

static bool build_profile(Writer *writer, CallTree *tree) {
  const Export *export = writer->export;
  if (writer->is_for_flamegraph) {
    return profile_build_estimating(&writer->profile, export->analysis, tree, export->error);
  }
  return profile_build(&writer->profile, export->analysis, NO_TEXT, tree, export->error) &&
         profile_check_stacks(&writer->profile, export->error);
}

static bool write_stacks(const Export *export, bool is_for_flamegraph) {
  Grouping by = export->analysis->selection->by;
  CallTree tree = profile_tree(export->analysis, by == GROUP_BY_FUNCTION ? GROUP_BY_NAME : by);
  Writer writer = {export, .is_for_flamegraph = is_for_flamegraph};
  bool ok =
      build_profile(&writer, &tree) && call_tree_link(&tree, export->error) && write_lines(&writer);
  if (ok) write_note(&writer, export->note);
  buffer_free(&writer.path);
  profile_free(&writer.profile);
  call_tree_free(&tree);
  return ok;
}

bool export_folded(const Export *export) { return write_stacks(export, false); }

bool export_flamegraph(const Export *export) { return write_stacks(export, true); }

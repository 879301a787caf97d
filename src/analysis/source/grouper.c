#include "analysis/source/grouper.h"

#include "builder/name_location.h"

// py-spy and others write the current line into the name, which makes each line a function.
static Frame without_location(Frame function) {
  NameLocation location;
  if (function.name.size && name_location(function.name, &location))
    function.name = location.function;
  return function;
}

static Text key_of(Grouper *grouper, Frame function) {
  Buffer *key = &grouper->key;
  function = without_location(function);
  int64_t numbers[] = {function.start_line, function.start_column, (int64_t)function.name.size,
                       (int64_t)function.file.size};
  key->size = 0;
  buffer_append(key, numbers, sizeof numbers);
  buffer_add(key, function.name);
  buffer_add(key, function.file);
  buffer_add(key, function.module);
  buffer_check(key, grouper->error);
  return buffer_text(key);
}

// VizTracer and PyTorch give only the line at which a function starts.
static bool is_line_of_execution(const Frame *frame) {
  NameLocation location;
  return frame->line && !(frame->line == frame->start_line && frame->name.size &&
                          name_location(frame->name, &location));
}

static void match_group(const Grouper *grouper, Group *group, const Frame *function) {
  const Selection *selection = &grouper->annotation->selection;
  Error *error = grouper->error;
  for (size_t i = 0; i < selection_count(selection, MATCH_SEARCH); i++) {
    const Criterion *criterion = selection_criterion(selection, MATCH_SEARCH, i);
    Frame plain = without_location(*function);
    if (criterion->identity) {
      group->name_matches |= identity_matches_frame(criterion->identity, function) ||
                             identity_matches_frame(criterion->identity, &plain);
    } else {
      group->name_matches |= pattern_matches(criterion->pattern, plain.name, error);
      group->file_matches |= pattern_matches(criterion->pattern, function->name, error) ||
                             pattern_matches(criterion->pattern, function->file, error) ||
                             pattern_matches(criterion->pattern, function->module, error);
    }
  }
}

static bool has_cost(Tally tally) { return tally.self != 0 || tally.total != 0 || tally.count; }

static bool group_items(Grouper *grouper) {
  const Top *top = &grouper->annotation->top;
  Error *error = grouper->error;
  buffer_zero_extend(&grouper->groups, sizeof(Group));
  for (ItemId item = 1; item <= items_count(grouper->items) && !error_occurred(error); item++) {
    Tally tally = tallies_get(&top->sums[NEW], item);
    if (!has_cost(tally) || item == grouper->items->other_categories) continue;
    Frame function = item_function(grouper->items, item);
    uint32_t id = interner_add(&grouper->keys, key_of(grouper, function), error);
    if (!id || !buffer_zero_extend(&grouper->groups, (id + (size_t)1) * sizeof(Group))) break;
    id_array_set(&grouper->group_of_item, item, id);
    Group *group = group_at(grouper, id);
    if (!group->first_item) group->first_item = item;
    group->has_lines |= is_line_of_execution(&function);
    group->self += tally.self;
    group->count += tally.count;
    match_group(grouper, group, &function);
    progress_update(top->profile.sides[NEW].scope.progress, 0, error);
  }
  return buffer_check(&grouper->groups, error) && buffer_check(&grouper->group_of_item, error) &&
         !error_occurred(error);
}

Group *find_group(Grouper *grouper, Frame function) {
  return group_at(grouper, interner_find(&grouper->keys, key_of(grouper, function)));
}

// The totals of lines do not add up to their function's, since a recursion passes through several.
static bool add_function_totals(Grouper *grouper) {
  enum { SOURCE, TOTAL, FUNCTION };
  static const char CALL_GRAPH_TOTALS[] =
      "SELECT source_id, total, name, file, module, NULL, NULL, start_line, start_column, NULL"
      " FROM function_totals JOIN functions f ON f.id = function_id WHERE metric_id = ?";
  const Top *top = &grouper->annotation->top;
  const Scope *scope = &top->profile.sides[NEW].scope;
  for (TreeStep step = {0}; call_tree_step(&top->tree, &step);) {
    Group *group = group_of(grouper, call_tree_node(&top->tree, step.node).item);
    if (step.is_leaving) {
      group->open--;
    } else if (!group->open++) {
      group->total += profile_tally(&top->profile, NEW, step.node).total;
    }
  }
  if (!scope->has_call_graphs) return true;
  Amount whole = profile_tally(&top->profile, NEW, 0).total;
  sqlite3_stmt *rows = db_prepare(scope->trace->db, CALL_GRAPH_TOTALS,
                                  VALUES(integer_value(scope->metric.id)), grouper->error);
  while (db_step(rows, grouper->error)) {
    if (!scope_includes(&scope->sources, sqlite3_column_int64(rows, SOURCE))) continue;
    Group *group = find_group(grouper, frame_in_row(rows, FUNCTION));
    Amount total = amount_of(db_column(rows, TOTAL));
    group->total = fmaxl(fminl(group->total + total, whole), total);
  }
  sqlite3_finalize(rows);
  return !error_occurred(grouper->error);
}

bool grouper_open(Grouper *grouper, Annotation *annotation, Error *error) {
  *grouper = (Grouper){annotation, &annotation->top.tree.items, .error = error};
  return group_items(grouper) && add_function_totals(grouper);
}

Frame group_frame(const Grouper *grouper, const Group *group) {
  return without_location(item_function(grouper->items, group->first_item));
}

uint32_t grouper_add_file(Grouper *grouper, Text file) {
  return file.size ? source_texts_add(&grouper->annotation->texts, file, grouper->error) : 0;
}

void grouper_add_line(Grouper *grouper, const Group *group, Text file, int64_t line, Tally cost) {
  AnnotatedLine added = {group->place - 1, line ? grouper_add_file(grouper, file) : 0, line,
                         cost.self, cost.total};
  BUFFER_PUSH(&grouper->annotation->lines, added);
}

void grouper_free(Grouper *grouper) {
  interner_free(&grouper->keys);
  BUFFERS_FREE(&grouper->groups, &grouper->group_of_item, &grouper->key);
}

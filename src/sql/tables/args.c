#include "sql/tables/args.h"

#include "input/json/number.h"
#include "input/json/scan.h"
#include "sql/tables/slice_members.h"
#include "store/tracefile/event_args.h"

#define ROOT TEXT("args")

Value arg_value(const Arg *arg, Buffer *scratch) {
  Text json = arg->json;
  if (!json.data) return integer_value(arg->integer);
  if (json_is_string(json)) return text_value(json_text(json, scratch));
  if (*json.data == 't' || *json.data == 'f') return integer_value(*json.data == 't');
  return json_number(json);
}

static bool select_member(MemberSelection *selection, Text name) {
  for (size_t i = 0; i < selection->count; i++) {
    if (text_equal(selection->members[i].name, name)) return true;
  }
  if (selection->count == MAX_SELECTED_MEMBERS) return false;
  selection->members[selection->count++] = (ArgsKey){.name = name};
  return true;
}

bool member_selection_add(MemberSelection *selection, Text key) {
  if (!text_starts_with(key, ROOT)) return true;            // no arg has such a key
  if (!text_starts_with(key, TEXT("args."))) return false;  // args need not be an object
  Text path = text_after(key, ROOT.size + 1);
  for (size_t end = 0; end <= path.size; end++) {
    bool may_end_name = end == path.size || path.data[end] == '.' || path.data[end] == '[';
    if (may_end_name && !select_member(selection, (Text){path.data, end})) return false;
  }
  return true;
}

bool member_selection_set_prefix(MemberSelection *selection, Text prefix) {
  if (prefix.size <= ROOT.size + 1) return false;
  selection->prefix = text_after(prefix, ROOT.size + 1);
  return true;
}

// The functions that flatten return false once the visitor has had enough.

static inline bool visit_leaf(Flattener *flattener, Text json, int64_t integer) {
  Arg arg = {buffer_text(&flattener->key), buffer_text(&flattener->flat_key), json, integer};
  return flattener->visit(flattener->context, &arg);
}

static inline void add_name(Buffer *key, Text name) {
  buffer_add_char(key, '.');
  buffer_add(key, name);
}

// The recursion is bounded by JSON_MAX_DEPTH, which the scanner enforces.
// NOLINTNEXTLINE(misc-no-recursion)
static bool flatten_json(Flattener *flattener, Text json) {
  if (!json_is_object(json) && !json_is_array(json)) return visit_leaf(flattener, json, 0);
  Buffer *key = &flattener->key;
  Buffer *flat_key = &flattener->flat_key;
  size_t key_size = key->size;
  size_t flat_key_size = flat_key->size;
  int64_t index = 0;
  for (JsonItems item = json_items(json); json_next_item(&item); index++) {
    key->size = key_size;
    flat_key->size = flat_key_size;
    if (item.in_object) {
      Text name = json_text(item.key, &flattener->name);
      add_name(key, name);
      add_name(flat_key, name);
    } else {
      buffer_add_char(key, '[');
      buffer_add_int(key, index);
      buffer_add_char(key, ']');
    }
    if (!flatten_json(flattener, item.value)) return false;
  }
  return true;
}

static inline void return_to_root(Flattener *flattener) {
  flattener->key.size = flattener->flat_key.size = 0;
  buffer_add(&flattener->key, ROOT);
  buffer_add(&flattener->flat_key, ROOT);
}

static bool flatten_member(Flattener *flattener, const ArgsMember *member) {
  return_to_root(flattener);
  add_name(&flattener->key, member->name);
  add_name(&flattener->flat_key, member->name);
  return member->kind == MEMBER_INTEGER ? visit_leaf(flattener, NO_TEXT, member->integer)
                                        : flatten_json(flattener, member->json);
}

static void flatten_whole(Flattener *flattener, const EventScan *slice, Error *error) {
  return_to_root(flattener);
  if (args_of_slice(slice, &flattener->whole, error)) {
    flatten_json(flattener, buffer_text(&flattener->whole));
  }
}

static void flatten_selected(Flattener *flattener, const EventScan *slice,
                             MemberSelection *selection, Error *error) {
  ArgsMember found[MAX_SELECTED_MEMBERS];  // by position
  size_t count = 0;
  for (size_t i = 0; i < selection->count; i++) {
    ArgsMember *member = &found[count];
    if (!slice_member(slice, &selection->members[i], member, error)) return;
    if (member->kind == MEMBER_ABSENT) continue;
    if (member->kind == MEMBER_UNKNOWN) {
      flatten_whole(flattener, slice, error);
      return;
    }
    for (count++; member > found && member[-1].position > member->position; member--) {
      ArgsMember later = member[-1];
      member[-1] = *member;
      *member = later;
    }
  }
  for (size_t i = 0; i < count && flatten_member(flattener, &found[i]); i++) continue;
}

// Skips the members whose names disagree with `prefix`, which may be empty.
static void flatten_all(Flattener *flattener, const EventScan *slice, Text prefix, Error *error) {
  DetailsReader *reader = slice->trace->details;
  int64_t id = event_column(slice, SLICE_DETAILS, error);
  ArgsOutline begin;
  ArgsOutline end;
  if (!details_outline(reader, id, &begin, error) ||
      !details_outline(reader, event_column(slice, SLICE_END_DETAILS, error), &end, error)) {
    return;
  }
  if (begin.form == ARGS_WHOLE || end.form != ARGS_NONE) {
    flatten_whole(flattener, slice, error);
    return;
  }
  for (uint32_t i = 0; i < begin.member_count; i++) {
    ArgsMember member;
    if (!details_member_at(reader, id, i, &member, error)) return;
    int common = (int)min_size(prefix.size, member.name.size);
    if (common && sqlite3_strnicmp(prefix.data, member.name.data, common) != 0) continue;
    if (!flatten_member(flattener, &member)) return;
  }
}

bool flatten_args(Flattener *flattener, const EventScan *slice, MemberSelection *selection,
                  Error *error) {
  if (selection && !selection->prefix.data) {
    flatten_selected(flattener, slice, selection, error);
  } else {
    flatten_all(flattener, slice, selection ? selection->prefix : NO_TEXT, error);
  }
  bool failed = flattener->key.failed || flattener->flat_key.failed || flattener->name.failed;
  return failed ? FAIL_MEMORY(error) : !error_occurred(error);
}

void flattener_free(Flattener *flattener) {
  BUFFERS_FREE(&flattener->key, &flattener->flat_key, &flattener->name, &flattener->whole);
}

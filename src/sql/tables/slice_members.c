#include "sql/tables/slice_members.h"

#include "input/json/scan.h"
#include "store/tracefile/event_args.h"

static bool is_object(const ArgsMember *member) {
  return member->kind == MEMBER_JSON && json_is_object(member->json);
}

// `member` is that of the record `begin`, and becomes the merged one.
static bool merge_end(DetailsReader *reader, int64_t begin, int64_t end, ArgsKey *key,
                      ArgsMember *member, Error *error) {
  ArgsMember over;
  if (!details_member(reader, end, key, &over, error)) return false;
  if (over.kind == MEMBER_ABSENT || member->kind == MEMBER_UNKNOWN) return true;
  if (is_object(member) && is_object(&over)) over.kind = MEMBER_UNKNOWN;
  if (member->kind == MEMBER_ABSENT) {
    ArgsOutline outline;
    if (!details_outline(reader, begin, &outline, error)) return false;
    over.position += outline.member_count;
  } else {
    over.position = member->position;
  }
  *member = over;
  return true;
}

bool slice_member(const EventScan *slice, ArgsKey *key, ArgsMember *member, Error *error) {
  DetailsReader *reader = slice->trace->details;
  int64_t begin = event_column(slice, SLICE_DETAILS, error);
  int64_t end = event_column(slice, SLICE_END_DETAILS, error);
  return details_member(reader, begin, key, member, error) &&
         (!end || merge_end(reader, begin, end, key, member, error)) && !error_occurred(error);
}

bool slice_first_member(const EventScan *slice, ArgsKey *key, ArgsMember *member, Buffer *scratch,
                        Error *error) {
  if (!slice_member(slice, key, member, error)) return false;
  if (member->kind != MEMBER_UNKNOWN) return true;
  if (!args_of_slice(slice, scratch, error)) return false;
  *member = (ArgsMember){.kind = MEMBER_ABSENT};
  for (JsonItems item = json_items(buffer_text(scratch));
       item.in_object && json_next_item(&item);) {
    if (!text_equal((Text){item.key.data + 1, item.key.size - 2}, key->name)) continue;
    *member = (ArgsMember){.kind = MEMBER_JSON, .name = key->name, .json = item.value};
    break;
  }
  return true;
}

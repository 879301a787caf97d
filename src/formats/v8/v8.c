#include "formats/v8/v8.h"

#include "formats/v8/profiles.h"

bool v8_recognise_heap(const Head *head) {
  return head_member_holds(head, "head", "selfSize") ||
         head_member_holds(head, "profile", "selfSize") ||
         (head_member_holds(head, "samples", "nodeId") &&
          head_member_holds(head, "samples", "ordinal"));
}

// Whether `key` is an array of numbers that runs past the end of the head, so that the nodes after
// it cannot be seen.
static bool hides_nodes(const Head *head, const char *key) {
  return !head->is_whole && head_member_starts(head, key, "[#") &&
         text_equal(head->keys[head->member_count - 1], text_of(key));
}

bool v8_recognise_cpu(const Head *head) {
  return head_member_holds(head, "nodes", "callFrame") ||
         head_member_holds(head, "head", "functionName") ||
         head_member_starts(head, "head", "{\"children\":[") ||
         head_member_holds(head, "profile", "callFrame") || hides_nodes(head, "timeDeltas") ||
         hides_nodes(head, "timestamps") || hides_nodes(head, "samples");
}

bool v8_read(const Reading *reading) {
  JsonReader json = reading_json(reading);
  V8Profiles profiles;
  v8_profiles_open(&profiles, reading);
  v8_read_profile(&profiles, &json, reading_only_thread(reading), true);
  bool ok = json_finish(&json) && v8_profiles_finish(&profiles);
  v8_profiles_free(&profiles);
  json_reader_free(&json);
  return ok;
}

// Recognises a Firefox profile from the start of its file.
#include "formats/firefox/firefox.h"

static bool is_profile(const Head *head) {
  // Any one member can fill the whole head, so each must be recognisable by the keys inside it.
  static const struct {
    const char *member;
    const char *keys[12];
  } SIGNATURES[] = {
      {"meta", {"preprocessedProfileVersion", "markerSchema", "stackwalk"}},
      {"threads",
       {"stackTable", "frameTable", "funcTable", "stringArray", "stringTable", "processType",
        "registerTime", "unregisterTime", "weightType", "timeDeltas", "nativeAllocations"}},
      {"shared", {"stackTable", "frameTable", "funcTable", "stringArray", "nativeSymbols"}},
      {"processes", {"stackTable", "frameTable", "stringTable", "stackwalk", "processType"}},
      {"libs", {"breakpadId"}},
      {"counters", {"mainThreadIndex", "sampleGroups", "sample_groups", "timeDeltas"}},
      {"pages", {"innerWindowID"}},
      {"profilingLog", {"profilingLogBegin_TSms"}},
  };
  for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++) {
    for (const char *const *key = SIGNATURES[i].keys; *key; key++) {
      if (head_member_holds(head, SIGNATURES[i].member, *key)) return true;
    }
  }
  return head_member_holds(head, "threads", "samples") &&
         (head_member_holds(head, "threads", "stack") ||
          head_member_holds(head, "threads", "data"));
}

static bool is_cut_in_a_member(const Head *head) {
  if (head->is_whole || !head->member_count) return false;
  Text last = head->values[head->member_count - 1];
  return last.data + last.size == head->bytes.data + head->bytes.size;
}

// A recording of Firefox's developer tools can have so many other members before its `profile`
// that the head shows only those.
static bool is_start_of_recording(const Head *head) {
  static const struct {
    const char *key;
    const char *start;
  } MEMBERS[] = {
      {"label", "\""},     {"duration", "#"},     {"markers", "["},     {"frames", "["},
      {"memory", "["},     {"ticks", "["},        {"allocations", "{"}, {"configuration", "{"},
      {"systemHost", "{"}, {"systemClient", "{"}, {"fileType", "\""},   {"version", "#"},
  };
  if (!is_cut_in_a_member(head)) return false;
  size_t known = 0;
  for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
    known += head_member_starts(head, MEMBERS[i].key, MEMBERS[i].start);
  }
  // The last member may be one that the head cuts too short to tell, such as `profile`.
  enum { ENOUGH_MEMBERS = 3 };
  return known == head->member_count ||
         (known >= ENOUGH_MEMBERS && known + 1 == head->member_count);
}

static bool wraps_profile(const Head *head) {
  Text value = head_member(head, "profile");
  if (!value.data) return false;
  Head inner;
  head_open(&inner, value, head->is_whole);
  return is_profile(&inner);
}

bool firefox_recognise(const Head *head) {
  return is_profile(head) || wraps_profile(head) || is_start_of_recording(head);
}

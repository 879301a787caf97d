#include "formats/refusals.h"

#include "input/json/scan.h"

#define SIGNATURE(bytes) \
  { bytes, sizeof(bytes) - 1 }

static const char PERF_DATA[] =
    "perf.data, whose symbols only perf can find; try `perf script -i FILE | traced import -`";

static const struct {
  Text signature;
  const char *description;
} KNOWN_FILES[] = {
    {SIGNATURE("version https://git-lfs."),
     "a Git LFS pointer, not the file itself; run `git lfs pull`"},
    {SIGNATURE("<?xml"), "XML, not a trace; a failed download may have saved an error message"},
    {SIGNATURE("<"), "HTML, not a trace; a download may have saved a sign-in or error page"},
    {SIGNATURE("SQLite format 3"), "an SQLite database, but not one that traced wrote"},
    {SIGNATURE("PERFILE2"), PERF_DATA},
    {SIGNATURE("2ELIFREP"), PERF_DATA},
    {SIGNATURE("FLR\0"), "a Java Flight Recorder (JFR) file; convert it with async-profiler's "
                         "`jfrconv -o collapsed FILE out.folded`"},
};

static bool is_plain_text(Text head) {
  for (size_t i = 0; i < head.size; i++) {
    unsigned char c = (unsigned char)head.data[i];
    if (c < '\t' || (c > '\r' && c < '\x1b')) return false;
  }
  return true;
}

// A Perfetto trace is a sequence of packets, each a length-delimited protobuf field with number 1.
static bool is_perfetto(Text head) {
  enum { PACKET_TAG = 0x0A, ENOUGH_PACKETS = 4, LENGTH_BITS = 35 };
  Text rest = head;
  int packets = 0;
  for (; rest.size && packets < ENOUGH_PACKETS; packets++) {
    if (*rest.data != PACKET_TAG) return false;
    uint64_t length = 0;
    size_t at = 1;
    for (unsigned shift = 0; at < rest.size && shift < LENGTH_BITS; shift += 7) {
      length |= (uint64_t)(rest.data[at] & 0x7F) << shift;
      if (!(rest.data[at++] & 0x80)) break;
    }
    if (length > rest.size - at) break;
    rest = text_after(rest, at + length);
  }
  return packets && !is_plain_text(head);
}

// The "# callgrind format" line is optional, and Xdebug leaves it out.
bool is_callgrind(Text head) {
  return text_starts_with(head, TEXT("# callgrind format")) ||
         ((text_starts_with(head, TEXT("events: ")) || text_find(head, TEXT("\nevents: "))) &&
          text_find(head, TEXT("\nfn=")));
}

const char *describe_known_file(Text head) {
  if (!head.size) return "empty";
  if (is_perfetto(head)) {
    return "a Perfetto protobuf trace; convert it with Perfetto's `traceconv json FILE out.json`";
  }
  while (head.size && json_is_space(*head.data)) head = text_after(head, 1);
  for (size_t i = 0; i < COUNT_OF(KNOWN_FILES); i++) {
    if (text_starts_with(head, KNOWN_FILES[i].signature)) return KNOWN_FILES[i].description;
  }
  return is_callgrind(head) ? "a callgrind profile, which traced does not read" : NULL;
}

const char *describe_unknown_file(Text head) {
  return is_plain_text(head) ? "plain text in no format that traced reads"
                             : "binary data in no format that traced reads";
}

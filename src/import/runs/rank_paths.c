#include "import/runs/rank_paths.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"
#define SEPARATORS "-_=."

static bool is_separator(char c) { return c && strchr(SEPARATORS, c); }

static bool starts_word(const char *text, const char *at) {
  return at == text || !isalpha((unsigned char)at[-1]);
}

// The length of the word for a rank or a host that `at` starts with, or 0.
static size_t host_word_length(const char *at) {
  static const char *const WORDS[] = {"rank", "host", "node", "worker", "machine", "gpu"};
  for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
    if (!strncasecmp(at, WORDS[i], strlen(WORDS[i]))) return strlen(WORDS[i]);
  }
  return 0;
}

// The length of what tells hosts apart after such a word, as in node07, nodeA or node-east; or 0.
static size_t host_label_length(const char *at) {
  const char *label = at + is_separator(*at);
  size_t size = 0;
  while (isalnum((unsigned char)label[size])) size++;
  bool is_label = label > at || size == 1 || strcspn(label, DIGITS) < size;
  return size && is_label && !host_word_length(label) ? (size_t)(label - at) + size : 0;
}

// The result is no longer than `text`.
static Path mask_hosts(const char *text) {
  Path masked;
  char *out = masked.text;
  for (const char *at = text; *at;) {
    size_t word = starts_word(text, at) ? host_word_length(at) : 0;
    size_t label = word ? host_label_length(at + word) : 0;
    size_t kept = label ? word : 1;
    memcpy(out, at, kept);
    out += kept;
    if (label) *out++ = '*';
    at += kept + label;
  }
  *out = '\0';
  return masked;
}

// The HOST_PID of a name from tensorboard_trace_handler: HOST_PID.TIME.pt.trace.json.
static Text handler_worker(const char *name) {
  const char *end = strstr(name, ".pt.trace.json");
  const char *dot = end ? memrchr(name, '.', (size_t)(end - name)) : NULL;
  return text_between(name, dot ? dot : name);
}

// Whether `name` is `host`, perhaps without its domain or process id.
static bool names_host(Text name, Text host) {
  if (!name.size || !host.data || !text_starts_with(host, name)) return false;
  Text rest = text_after(host, name.size);
  return !rest.size || *rest.data == '.' ||
         (*rest.data == '_' && rest.size > 1 && strspn(rest.data + 1, DIGITS) >= rest.size - 1);
}

static void append(Path *path, const char *separator, Text step) {
  *path = path_format("%s%s%.*s", path->text, separator, (int)step.size, step.data);
}

// Takes the first directory off `*path`. False if only the file's name is left.
static bool next_directory(const char **path, Text *directory) {
  const char *slash = strchr(*path, '/');
  if (!slash) return false;
  *directory = text_between(*path, slash);
  *path = slash + 1;
  return true;
}

Path rank_directory_pattern(const char *path, int64_t rank, const char *host) {
  Text worker = handler_worker(path_base_name(path));
  Path pattern = {""};
  for (Text step; next_directory(&path, &step);) {
    int64_t number;
    bool is_own = (text_to_int64(step, &number) && number == rank) ||
                  names_host(step, text_of(host)) || names_host(step, worker);
    if (step.size) append(&pattern, "/", is_own ? TEXT("*") : step);
  }
  return mask_hosts(pattern.text);
}

Path rank_name_prefix(const char *path, const char *host) {
  const char *name = path_base_name(path);
  for (const char *at = name; (at = strcasestr(at, "rank")); at++) {
    const char *after = at + strlen("rank");
    if (!starts_word(name, at) || !isdigit((unsigned char)after[is_separator(*after)])) continue;
    while (at > name && is_separator(at[-1])) at--;
    Text prefix = text_between(name, at);
    if (names_host(prefix, text_of(host))) prefix = TEXT("*");
    return mask_hosts(path_format("%.*s", (int)prefix.size, prefix.data).text);
  }
  return (Path){""};
}

// The directories that two paths have at the same depth.
static Path shared_directories(const char *first, const char *second) {
  Path shared = {""};
  for (Text one, other; next_directory(&first, &one) && next_directory(&second, &other);) {
    if (text_equal(one, other)) append(&shared, *shared.text ? "/" : "", one);
  }
  return shared;
}

Path run_name(const RunFileNames *files) {
  const char *first = files->names[0].text;
  const char *last = files->names[1].text;
  Path name = shared_directories(first, last);
  Path prefix = rank_name_prefix(first, "");
  if (*prefix.text && !strchr(prefix.text, '*') &&
      !strcmp(prefix.text, rank_name_prefix(last, "").text)) {
    append(&name, *name.text ? "/" : "", text_of(prefix.text));
  }
  if (*name.text) return name;
  name = shared_directories(files->paths[0].text, files->paths[1].text);
  return path_format("%s", *name.text ? path_base_name(name.text) : "run");
}

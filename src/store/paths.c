#include "store/paths.h"

#include <stdatomic.h>

Path store_path(const StorePaths *paths, const char *part) {
  return path_format("%s/%s", paths->directory.text, part);
}

Path store_trace_path(const StorePaths *paths, TraceId id) {
  return path_format("%s/traces/%s.db", paths->directory.text, id.text);
}

Path store_sidecar_path(const StorePaths *paths, TraceId id) {
  return path_format("%s/traces/%s.json", paths->directory.text, id.text);
}

Path store_upload_path(const StorePaths *paths, TraceId id) {
  return path_format("%s/uploads/%s", paths->directory.text, id.text);
}

Path store_temporary_path(const StorePaths *paths) {
  static atomic_ullong count;
  return path_format("%s/%llu.draft", paths->work.text, count++);
}

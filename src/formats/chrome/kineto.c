#include "formats/chrome/kineto.h"

static bool is_one_of(Text text, const char *const *words, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (text_equal(text, text_of(words[i]))) return true;
  }
  return false;
}

bool kineto_is_launch_flow(const Event *event) {
  // From a call to its GPU work, and from a forward to its backward operator, in several versions.
  static const char *const CATEGORIES[] = {"ac2g", "async_cpu_to_gpu", "async_gpu", "fwdbwd",
                                           "forward_backward"};
  return is_one_of(event->category, CATEGORIES, COUNT_OF(CATEGORIES)) ||
         (text_equal(event->category, TEXT("async")) && text_equal(event->name, TEXT("launch")));
}

bool kineto_is_gpu_work(const Event *event) {
  static const char *const CATEGORIES[] = {"kernel", "gpu_memcpy", "gpu_memset",     "Kernel",
                                           "Memcpy", "Memset",     "mtia_ccp_events"};
  return is_one_of(event->category, CATEGORIES, COUNT_OF(CATEGORIES));
}

bool kineto_is_gpu_call(const Event *event) {
  static const char *const CATEGORIES[] = {"cuda_runtime", "cuda_driver", "Runtime",
                                           "mtia_runtime"};
  return is_one_of(event->category, CATEGORIES, COUNT_OF(CATEGORIES));
}

bool kineto_spans_gpu_work(const Event *event) {
  static const char *const CATEGORIES[] = {"gpu_user_annotation", "gpu_user_Annotation",
                                           "cuda_sync"};
  return is_one_of(event->category, CATEGORIES, COUNT_OF(CATEGORIES));
}

#include "formats/jfr/threads.h"

#include <inttypes.h>

#include "base/id_array.h"

static Topology *topology_of(const JfrDecoder *decoder) {
  return builder_topology(decoder->reading->builder);
}

void jfr_set_process(JfrThreads *threads, const JfrDecoder *decoder, const JfrValue *information) {
  static const char *const KEPT[] = {"jvmName", "jvmVersion", "jvmArguments", "javaArguments"};
  const Reading *reading = decoder->reading;
  Topology *topology = topology_of(decoder);
  size_t known = BUFFER_COUNT(ProcessOrThread, &topology->processes);
  JfrValue pid = jfr_member(decoder, information, TEXT("pid"));
  threads->process = topology_process(topology, id_value(jfr_integer(&pid)), reading->error);
  if (threads->process <= known) return;
  for (size_t i = 0; i < COUNT_OF(KEPT); i++) {
    Text text = jfr_member_text(decoder, information, text_of(KEPT[i]), &threads->scratch);
    if (text.size)
      builder_metadata(reading->builder, text_of(KEPT[i]), text_value(text), reading->error);
  }
  // The main class or the jar.
  Text command = jfr_member_text(decoder, information, TEXT("javaArguments"), &threads->scratch);
  if (!buffer_check(&threads->scratch, reading->error) || !command.size) return;
  const char *space = memchr(command.data, ' ', command.size);
  topology_process_at(topology, threads->process)->name = dictionary_string(
      topology->dictionary, space ? text_between(command.data, space) : command, reading->error);
}

ProcessId jfr_process(JfrThreads *threads, const JfrDecoder *decoder) {
  if (!threads->process)
    threads->process = topology_process(topology_of(decoder), NULL_VALUE, decoder->reading->error);
  return threads->process;
}

// A thread's tid is that of the system. A virtual thread has none, and one system thread may be
// several Java threads in turn, as "main" and "DestroyJavaVM" are. Those get Java's id after a #.
static ThreadId add_thread(JfrThreads *threads, const JfrDecoder *decoder, int64_t os_id,
                           int64_t java_id) {
  Topology *topology = topology_of(decoder);
  Error *error = decoder->reading->error;
  size_t known = BUFFER_COUNT(ProcessOrThread, &topology->threads);
  Buffer *tid = &threads->scratch;
  tid->size = 0;
  if (os_id > 0) {
    ThreadId thread = topology_thread(topology, threads->process, integer_value(os_id), error);
    if (thread > known) return thread;
    buffer_add_int(tid, os_id);
  }
  buffer_printf(tid, "#%" PRId64, java_id);
  return topology_thread(topology, threads->process, text_value(buffer_text(tid)), error);
}

static ThreadId find_thread(JfrThreads *threads, JfrDecoder *decoder, const JfrValue *value) {
  Error *error = decoder->reading->error;
  JfrValue os_id = jfr_member(decoder, value, TEXT("osThreadId"));
  JfrValue java_id = jfr_member(decoder, value, TEXT("javaThreadId"));
  const int64_t identity[] = {threads->process, jfr_integer(&os_id), jfr_integer(&java_id)};
  uint32_t number = interner_add(&threads->identities, KEY_OF(identity), error);
  ThreadId thread = id_array_get(&threads->by_identity, number);
  if (thread || !(thread = add_thread(threads, decoder, identity[1], identity[2]))) return thread;
  id_array_set(&threads->by_identity, number, thread);
  Text name = jfr_name(decoder, value);
  Topology *topology = topology_of(decoder);
  if (name.data)
    topology_thread_at(topology, thread)->name =
        dictionary_string(topology->dictionary, name, error);
  return buffer_check(&threads->by_identity, error) && buffer_check(&threads->scratch, error)
             ? thread
             : 0;
}

ThreadId jfr_thread(JfrThreads *threads, JfrDecoder *decoder, const JfrValue *thread) {
  Error *error = decoder->reading->error;
  bool is_known = jfr_is(thread, JFR_THREAD) && thread->constant;
  if (is_known && *jfr_cached_id(decoder, thread)) return *jfr_cached_id(decoder, thread);
  const uint64_t key[] = {jfr_process(threads, decoder), thread->key};
  if (!is_known) {
    ThreadId earlier = id_array_get(&threads->by_key, interner_find(&threads->keys, KEY_OF(key)));
    return earlier ? earlier
                   : topology_thread(topology_of(decoder), threads->process, NULL_VALUE, error);
  }
  ThreadId id = *jfr_cached_id(decoder, thread) = find_thread(threads, decoder, thread);
  uint32_t number = interner_add(&threads->keys, KEY_OF(key), error);
  if (number) id_array_set(&threads->by_key, number, id);
  return buffer_check(&threads->by_key, error) ? id : 0;
}

void jfr_threads_free(JfrThreads *threads) {
  interner_free(&threads->identities);
  interner_free(&threads->keys);
  BUFFERS_FREE(&threads->by_identity, &threads->by_key, &threads->scratch);
}

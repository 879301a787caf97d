#include "builder/flow_hosts.h"

typedef struct {
  bool is_host;
  int64_t last_start;  // an offset

  // Of a device. Ranks that each see one GPU all call it 0, so a pid can have several hosts.
  ProcessId host;
  bool is_shared;
} Process;

static Process *process_at(const FlowHosts *hosts, ProcessId id) {
  return BUFFER_ITEMS(Process, &hosts->processes) + id;
}

static void set_scope(BoundPoint *point, ProcessId host) {
  point->traits.scope = host;
  point->traits.is_scope_final = true;
}

bool flow_hosts_add(FlowHosts *hosts, const FlowEvent *event, int64_t offset, Error *error) {
  ProcessId id = event->id.scope;
  if (!buffer_zero_extend(&hosts->processes, (id + (size_t)1) * sizeof(Process))) {
    return FAIL_MEMORY(error);
  }
  if (event->role != FLOW_START) return true;
  Process *host = process_at(hosts, id);
  hosts->are_interleaved |= host->is_host && id != hosts->last_added;
  hosts->host_count += !host->is_host;
  hosts->last_added = id;
  host->is_host = true;
  host->last_start = offset;
  return true;
}

void flow_hosts_locate(FlowHosts *hosts, BoundPoint *point) {
  if (hosts->host_count < 2) return;
  if (point->traits.role == FLOW_START) hosts->last_located = point->traits.scope;
  ProcessId host = hosts->last_located;
  Process *own = process_at(hosts, point->traits.scope);
  own->is_shared |= own->host && own->host != host;
  if (!hosts->are_interleaved && host && point->offset < process_at(hosts, host)->last_start) {
    own->host = host;
    set_scope(point, host);
  } else if (own->is_host && (point->traits.role == FLOW_START || !point->traits.is_implied)) {
    // MTIA records some calls on the device, so implied work may come from another process.
    set_scope(point, point->traits.scope);
  }
}

void flow_hosts_infer(const FlowHosts *hosts, BoundPoint *point) {
  const Process *device = process_at(hosts, point->traits.scope);
  if (!point->traits.is_scope_final && device->host && !device->is_shared) {
    set_scope(point, device->host);
  }
}

void flow_hosts_free(FlowHosts *hosts) { buffer_free(&hosts->processes); }

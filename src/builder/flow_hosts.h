// Finds the host that launched a piece of work, in a file that joins the recordings of several
// hosts, such as the ranks of a training job. They use the same ids and overlap in time, so only
// the position in the file tells them apart. A zeroed FlowHosts is empty, and its owner calls
// flow_hosts_free. Each of the three passes takes only the points of launches.
#ifndef TRACED_BUILDER_FLOW_HOSTS_H
#define TRACED_BUILDER_FLOW_HOSTS_H

#include "base/buffer.h"
#include "builder/flow_point.h"

typedef struct {
  Buffer processes;  // by ProcessId
  size_t host_count;
  bool are_interleaved;  // the file does not have one host after the other
  ProcessId last_added;
  ProcessId last_located;
} FlowHosts;

// The first pass. Starts must come in file order.
bool flow_hosts_add(FlowHosts *hosts, const FlowEvent *event, int64_t offset, Error *error);

// The second pass, in file order. A point in a host's process, or between two of its starts, gets
// that host as its final scope.
void flow_hosts_locate(FlowHosts *hosts, BoundPoint *point);

// The third pass. Any other point gets the host of its device, if the device has only one.
void flow_hosts_infer(const FlowHosts *hosts, BoundPoint *point);

void flow_hosts_free(FlowHosts *hosts);

#endif

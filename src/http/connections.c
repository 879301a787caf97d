#include "http/connections.h"

#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "base/progress.h"

static const double MAX_HEAD_SECONDS = 10;

// A new connection cannot be told from a silent one at first. So up to EXCESS_CONNECTIONS over the
// limit may stay for GRACE_SECONDS, in which they can take a slot or be sent an error.
enum { EXCESS_CONNECTIONS = 64 };
static const double GRACE_SECONDS = 1;

struct Connection {
  Connections *set;
  int socket;
  ConnectionState state;
  bool awaits_body;
  double since;  // when it entered that state
  PerfettoSession perfetto;
  TAILQ_ENTRY(Connection) link;
};

typedef struct {
  TAILQ_HEAD(, Connection) members;  // the oldest first
  size_t count;
} Group;

struct Connections {
  pthread_mutex_t lock;
  size_t limit;
  double head_seconds;
  Group groups[CONNECTION_CLOSING + 1];  // by state
  size_t dropped;
};

Connections *connections_create(const ServerSettings *settings, Error *error) {
  Connections *set = allocate(sizeof *set, error);
  if (!set) return NULL;
  *set = (Connections){
      PTHREAD_MUTEX_INITIALIZER,
      settings->max_connections ? (size_t)settings->max_connections : INT32_MAX,
      .head_seconds =
          fmin(MAX_HEAD_SECONDS, settings->idle_timeout ? settings->idle_timeout : INFINITY)};
  for (size_t i = 0; i < COUNT_OF(set->groups); i++) TAILQ_INIT(&set->groups[i].members);
  return set;
}

static void join_group(Connection *connection, ConnectionState state) {
  Group *group = &connection->set->groups[state];
  connection->state = state;
  connection->since = monotonic_seconds();
  TAILQ_INSERT_TAIL(&group->members, connection, link);
  group->count++;
}

static void leave_group(Connection *connection) {
  Group *group = &connection->set->groups[connection->state];
  TAILQ_REMOVE(&group->members, connection, link);
  group->count--;
}

static void move(Connection *connection, ConnectionState state) {
  if (connection->state == CONNECTION_CLOSING) return;
  leave_group(connection);
  join_group(connection, state);
}

static void drop(Connection *connection) {
  shutdown(connection->socket, SHUT_RDWR);
  move(connection, CONNECTION_CLOSING);
  connection->set->dropped++;
}

static size_t count_open(const Connections *set) {
  size_t count = 0;
  for (size_t state = 0; state < CONNECTION_CLOSING; state++) count += set->groups[state].count;
  return count;
}

static bool has_unread_bytes(const Connection *connection) {
  int size = 0;
  return ioctl(connection->socket, FIONREAD, &size) == 0 && size > 0;
}

static double seconds_of_silence(const Connection *connection) {
  struct tcp_info tcp = {0};
  getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){sizeof tcp});
  return tcp.tcpi_last_data_recv / 1e3;
}

// The largest group gives way, so that a flood of one kind displaces only itself. Returns NULL if
// no connection is without a slot.
static Connection *choose_to_drop(Connections *set) {
  Group *largest = set->groups;
  for (Group *group = set->groups; group < set->groups + CONNECTION_SERVED; group++) {
    if (group->count > largest->count) largest = group;
  }
  return TAILQ_FIRST(&largest->members);
}

static void make_room(Connections *set) {
  for (size_t open = count_open(set); open > set->limit; open--) {
    Connection *chosen = choose_to_drop(set);
    assert(chosen);
    bool is_recent = monotonic_seconds() < chosen->since + GRACE_SECONDS;
    if (is_recent && open <= set->limit + EXCESS_CONNECTIONS) return;
    drop(chosen);
  }
}

Connection *connections_add(Connections *connections, int socket) {
  Connection *connection = allocate(sizeof *connection, &(Error){0});
  if (!connection) {
    shutdown(socket, SHUT_RDWR);
    return NULL;
  }
  *connection = (Connection){connections, .socket = socket};
  pthread_mutex_lock(&connections->lock);
  join_group(connection, CONNECTION_AWAITS_HEAD);
  make_room(connections);
  pthread_mutex_unlock(&connections->lock);
  return connection;
}

static void drop_stalled_upload(Connections *set) {
  Connection *served;
  TAILQ_FOREACH(served, &set->groups[CONNECTION_SERVED].members, link) {
    if (served->awaits_body && seconds_of_silence(served) > set->head_seconds &&
        !has_unread_bytes(served)) {
      drop(served);
      return;
    }
  }
}

bool connection_take_slot(Connection *connection, bool awaits_body, Error *error) {
  Connections *set = connection->set;
  const Group *served = &set->groups[CONNECTION_SERVED];
  pthread_mutex_lock(&set->lock);
  connection->awaits_body = awaits_body;
  if (connection->state < CONNECTION_SERVED && served->count == set->limit)
    drop_stalled_upload(set);
  if (served->count < set->limit) move(connection, CONNECTION_SERVED);
  ConnectionState state = connection->state;
  pthread_mutex_unlock(&set->lock);
  if (state == CONNECTION_CLOSING) return FAIL(error, ERROR_CANCELLED, "cancelled");
  return state == CONNECTION_SERVED ||
         FAIL(error, ERROR_BUSY,
              "the server is at its limit of %zu connections; try again later, or raise "
              "--max-connections",
              set->limit);
}

void connection_set_state(Connection *connection, ConnectionState state) {
  assert(state == CONNECTION_UNSERVED || state == CONNECTION_IDLE);
  pthread_mutex_lock(&connection->set->lock);
  move(connection, state);
  pthread_mutex_unlock(&connection->set->lock);
}

PerfettoSession *connection_perfetto_session(Connection *connection) {
  return &connection->perfetto;
}

void connection_remove(Connection *connection) {
  if (!connection) return;
  pthread_mutex_lock(&connection->set->lock);
  leave_group(connection);
  pthread_mutex_unlock(&connection->set->lock);
  perfetto_session_end(&connection->perfetto);
  free(connection);
}

// libmicrohttpd says nothing of a request until its head is whole, so this asks the kernel.
static bool has_begun_next_head(const Connection *idle) {
  static const double CLOCK_TICK_SECONDS = 0.02;
  double seconds_idle = monotonic_seconds() - idle->since;
  return seconds_of_silence(idle) + CLOCK_TICK_SECONDS < seconds_idle;
}

void connections_sweep(Connections *connections) {
  pthread_mutex_lock(&connections->lock);
  Group *groups = connections->groups;
  for (Connection *idle = TAILQ_FIRST(&groups[CONNECTION_IDLE].members), *next; idle; idle = next) {
    next = TAILQ_NEXT(idle, link);
    if (has_begun_next_head(idle)) move(idle, CONNECTION_AWAITS_HEAD);
  }
  double overdue = monotonic_seconds() - connections->head_seconds;
  Connection *oldest;
  while ((oldest = TAILQ_FIRST(&groups[CONNECTION_AWAITS_HEAD].members)) &&
         oldest->since < overdue) {
    drop(oldest);
  }
  make_room(connections);
  pthread_mutex_unlock(&connections->lock);
}

ConnectionCounts connections_counts(Connections *connections) {
  pthread_mutex_lock(&connections->lock);
  ConnectionCounts counts = {count_open(connections), connections->dropped};
  pthread_mutex_unlock(&connections->lock);
  return counts;
}

void connections_destroy(Connections *connections) { free(connections); }

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include "http/connections.h"
#include "support/support.h"

enum { CLIENT, SERVER };

// Only TCP knows when its last bytes came, so a socketpair will not do.
static void connect_pair(int ends[static 2]) {
  struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  struct sockaddr *general = (struct sockaddr *)&address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  ck_assert_int_ge(listener, 0);
  ck_assert(!bind(listener, general, sizeof address) && !listen(listener, 1) &&
            !getsockname(listener, general, &(socklen_t){sizeof address}));
  ends[CLIENT] = socket(AF_INET, SOCK_STREAM, 0);
  ck_assert_int_ge(ends[CLIENT], 0);
  ck_assert(!connect(ends[CLIENT], general, sizeof address));
  ends[SERVER] = accept(listener, NULL, NULL);
  close(listener);
}

START_TEST(a_stalled_upload_gives_way_but_a_long_request_does_not) {
  Connections *set = connections_create(
      &(ServerSettings){.max_connections = 1, .idle_timeout = 0.01}, &(Error){0});
  int ends[2][2];
  connect_pair(ends[0]);
  connect_pair(ends[1]);
  Connection *first = connections_add(set, ends[0][SERVER]);
  ck_assert(connection_take_slot(first, false, &(Error){0}));
  poll(NULL, 0, 50);
  Connection *second = connections_add(set, ends[1][SERVER]);
  Error error = {0};
  ck_assert(!connection_take_slot(second, false, &error));
  ck_assert_int_eq(error.code, ERROR_BUSY);

  ck_assert(connection_take_slot(first, true, &(Error){0}));
  ck_assert(connection_take_slot(second, false, &(Error){0}));
  ck_assert_int_eq(read(ends[0][CLIENT], &(char){0}, 1), 0);
  ck_assert_uint_eq(connections_counts(set).dropped, 1);
  connection_remove(first);
  connection_remove(second);
  connections_destroy(set);
  for (size_t i = 0; i < 4; i++) close(ends[i / 2][i % 2]);
}
END_TEST

TEST_FILE(connections) {
  tcase_add_test(tests, a_stalled_upload_gives_way_but_a_long_request_does_not);
}

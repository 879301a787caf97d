#include "sql/process/channel.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { BATCH_SIZE = 32 << 10, READ_SIZE = 64 << 10, CELL_SIZE = 1 + sizeof(int64_t) };

// Each cell that follows has its type, and then its number or the size of its text. After that come
// the text and a NUL.
typedef struct {
  uint64_t size;  // of the cells
  uint32_t count;
  uint32_t kind;
} Header;

static bool has_bytes(Value value) { return value.type == VALUE_TEXT || value.type == VALUE_BLOB; }

bool channel_fail_garbled(Error *error) {
  return FAIL(error, ERROR_SYSTEM, "the query's process sent a garbled message");
}

// Handles the result of a read or write. Returns true if the transfer may go on.
static bool check_transfer(Channel *channel, ssize_t result, short events, Error *error) {
  if (result > 0 || (result < 0 && errno == EINTR)) return true;
  if (result < 0 && errno == EAGAIN) {
    return channel->wait(channel->context, events == POLLIN ? channel->in : channel->out, events,
                         error);
  }
  channel->is_closed = true;
  return FAIL(error, ERROR_SYSTEM, "the other process has ended");
}

bool channel_flush(Channel *channel, Error *error) {
  Text rest = buffer_text(&channel->unsent);
  channel->unsent.size = 0;
  while (rest.size) {
    ssize_t written = write(channel->out, rest.data, rest.size);
    if (!check_transfer(channel, written, POLLOUT, error)) return false;
    if (written > 0) rest = text_after(rest, (size_t)written);
  }
  return true;
}

bool channel_send(Channel *channel, MessageKind kind, const Value *cells, size_t count,
                  Error *error) {
  Buffer *unsent = &channel->unsent;
  Header header = {count * CELL_SIZE, (uint32_t)count, kind};
  for (size_t i = 0; i < count; i++)
    header.size += has_bytes(cells[i]) ? cells[i].text.size + 1 : 0;
  if (!buffer_reserve(unsent, sizeof header + header.size)) return FAIL_MEMORY(error);
  BUFFER_PUSH(unsent, header);
  for (const Value *cell = cells; cell < cells + count; cell++) {
    int64_t number = has_bytes(*cell) ? (int64_t)cell->text.size : cell->integer;
    buffer_add_char(unsent, (char)cell->type);
    BUFFER_PUSH(unsent, number);
    if (has_bytes(*cell) && buffer_add(unsent, cell->text)) buffer_add_char(unsent, '\0');
  }
  return unsent->size < BATCH_SIZE || channel_flush(channel, error);
}

// Reads until `size` bytes are there that have not been consumed.
static bool await_bytes(Channel *channel, size_t size, Error *error) {
  Buffer *received = &channel->received;
  size_t present = received->size - channel->consumed;
  if (present >= size) return true;
  if (present) memmove(received->data, received->data + channel->consumed, present);
  received->size = present;
  channel->consumed = 0;
  if (!buffer_reserve(received, max_size(size, READ_SIZE) - present)) return FAIL_MEMORY(error);
  while (received->size < size) {
    ssize_t got =
        read(channel->in, received->data + received->size, received->capacity - received->size);
    if (!check_transfer(channel, got, POLLIN, error)) return false;
    if (got > 0) received->size += (size_t)got;
  }
  return true;
}

static bool read_cell(Text *rest, Value *cell) {
  if (rest->size < CELL_SIZE || (unsigned char)*rest->data > VALUE_BLOB) return false;
  *cell = (Value){.type = (ValueType)*rest->data};
  memcpy(&cell->integer, rest->data + 1, sizeof cell->integer);
  *rest = text_after(*rest, CELL_SIZE);
  if (!has_bytes(*cell)) return true;
  size_t size = (size_t)cell->integer;
  if (size >= rest->size || rest->data[size]) return false;
  cell->text = (Text){rest->data, size};
  *rest = text_after(*rest, size + 1);
  return true;
}

bool channel_receive(Channel *channel, Message *message, Error *error) {
  Header header;
  if (!await_bytes(channel, sizeof header, error)) return false;
  memcpy(&header, channel->received.data + channel->consumed, sizeof header);
  channel->consumed += sizeof header;
  if (header.kind > MESSAGE_END || header.count > header.size / CELL_SIZE)
    return channel_fail_garbled(error);
  if (!await_bytes(channel, header.size, error)) return false;
  if (!buffer_zero_extend(&channel->cells, header.count * sizeof(Value))) return FAIL_MEMORY(error);
  Text rest = {channel->received.data + channel->consumed, header.size};
  channel->consumed += header.size;
  Value *cells = BUFFER_ITEMS(Value, &channel->cells);
  for (size_t i = 0; i < header.count; i++) {
    if (!read_cell(&rest, &cells[i])) return channel_fail_garbled(error);
  }
  *message = (Message){header.kind, cells, header.count};
  return true;
}

void channel_free(Channel *channel) {
  BUFFERS_FREE(&channel->unsent, &channel->received, &channel->cells);
  channel->consumed = 0;
}

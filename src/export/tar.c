#include "export/tar.h"

#include <stdio.h>

enum { BLOCK_SIZE = 512 };

// Fixed, so that an export always has the same bytes. This is 2000-01-01; tar warns of time 0.
enum { MEMBER_TIME = 946684800 };

// POSIX's ustar header.
typedef struct {
  char name[100];
  char mode[8];
  char uid[8];
  char gid[8];
  char size[12];
  char mtime[12];
  char checksum[8];
  char type;
  char link_name[100];
  char magic[6];
  char version[2];
  char unused[247];
} Header;

_Static_assert(sizeof(Header) == BLOCK_SIZE, "a header is one block");

// Octal digits and a NUL, or if those are too few, GNU's base 256.
static void put_number(char *field, size_t size, uint64_t number) {
  bool is_octal = number >> 3 * (size - 1) == 0;
  for (size_t i = size - is_octal; i--; number >>= is_octal ? 3 : 8) {
    field[i] = (char)(is_octal ? '0' + number % 8 : number);
  }
  if (!is_octal) field[0] = (char)0x80;
}

static bool add_zeros(Output *output, size_t count, Error *error) {
  return buffer_zero_extend(&output->pending, output->pending.size + count) || FAIL_MEMORY(error);
}

bool tar_add_file(Output *output, const char *name, int fd, int64_t size, Error *error) {
  Header header = {.mode = "0000644",
                   .uid = "0000000",
                   .gid = "0000000",
                   .type = '0',
                   .magic = "ustar",
                   .version = {'0', '0'}};
  assert(strlen(name) < sizeof header.name);
  snprintf(header.name, sizeof header.name, "%s", name);
  put_number(header.size, sizeof header.size, (uint64_t)size);
  put_number(header.mtime, sizeof header.mtime, MEMBER_TIME);
  memset(header.checksum, ' ', sizeof header.checksum);
  unsigned checksum = 0;
  for (size_t i = 0; i < sizeof header; i++) checksum += ((const unsigned char *)&header)[i];
  snprintf(header.checksum, sizeof header.checksum, "%06o", checksum);
  BUFFER_PUSH(&output->pending, header);
  return output_copy_file(output, fd, size, error) &&
         add_zeros(output, (BLOCK_SIZE - (size_t)size % BLOCK_SIZE) % BLOCK_SIZE, error);
}

bool tar_finish(Output *output, Error *error) {
  return add_zeros(output, (size_t)2 * BLOCK_SIZE, error);
}

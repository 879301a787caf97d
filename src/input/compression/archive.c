#include "input/compression/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/numbers.h"

// While libarchive skips a member, the unpacked size can be checked only when it asks for input. So
// xz and bzip2 are fed in small steps: even this much bzip2 can unpack to 300 MB.
enum { FILTERED_STEP = 256 };

struct Archive {
  Stream member;
  struct archive *reader;
  Window *packed;
  Warnings *warnings;
  UnpackedSize *size;
  Error failure;  // a failed read, which libarchive would report as damage
  locale_t utf8;  // libarchive gives names in the thread's character set
  Buffer name;
  Buffer link_target;  // empty unless the member is a link
  bool member_ended;
  int64_t member_left;  // unread bytes by the header's size; negative if unknown
  bool is_open;
  bool is_filtered;       // by xz or bzip2
  int64_t filtered_size;  // how much of their output has been counted
};

bool is_archive(Text head) {
  enum { TAR_MAGIC_OFFSET = 257, TAR_NAME_SIZE = 100 };
  bool is_tar = head.size > TAR_MAGIC_OFFSET &&
                text_starts_with(text_after(head, TAR_MAGIC_OFFSET), TEXT("ustar")) &&
                memchr(head.data + TAR_NAME_SIZE, '\0', TAR_MAGIC_OFFSET - TAR_NAME_SIZE);
  bool is_bzip2 = head.size > 4 && text_starts_with(head, TEXT("BZh")) &&
                  text_starts_with(text_after(head, 4), TEXT("1AY&SY"));
  return is_tar || is_bzip2 || text_starts_with(head, TEXT("PK\x03\x04")) ||
         text_starts_with(head, TEXT("PK\x05\x06")) ||
         text_starts_with(head, TEXT("\xFD\x37zXZ\0"));
}

static bool count_filtered(Archive *archive, Error *error) {
  int64_t before = archive->filtered_size;
  if (archive->is_filtered) archive->filtered_size = archive_filter_bytes(archive->reader, 0);
  return unpacked_size_add(archive->size, archive->filtered_size - before, error);
}

static la_ssize_t read_packed(struct archive *reader, void *context, const void **bytes) {
  (void)reader;
  Archive *archive = context;
  if (!count_filtered(archive, &archive->failure) ||
      !window_fill(archive->packed, 1, &archive->failure))
    return ARCHIVE_FATAL;
  Text text = window_text(archive->packed);
  if (archive->is_filtered || !archive->is_open) text.size = min_size(text.size, FILTERED_STEP);
  archive->packed->at += text.size;
  *bytes = text.data;
  return (la_ssize_t)text.size;
}

// Records libarchive's failure as a warning. False if the cause was a failed read or allocation.
static bool record_damage(Archive *archive, Error *error) {
  if (error_occurred(&archive->failure)) return FAIL_WITH(error, &archive->failure);
  if (archive_errno(archive->reader) == ENOMEM) return FAIL_MEMORY(error);
  warnings_add(archive->warnings, WARNING_DAMAGED_ARCHIVE,
               archive_filter_bytes(archive->reader, -1));
  return true;
}

// libarchive tells an unsupported method from damage only in its message, which ends in the
// method's number and name. The whole archive fails, since its largest members would be missing.
static void check_zip_method(Archive *archive) {
  const char *message = archive_error_string(archive->reader);
  const char *method = message ? strchr(message, '(') : NULL;
  if (!method || !strstr(message, "Unsupported ZIP compression method")) return;
  if (strstr(method, "deflation-64")) method = "Deflate64, which Windows uses past 2 GB";
  error_set(&archive->failure, ERROR_BAD_INPUT,
            "the zip's member %.200s is compressed with a method that traced does not read: %s; "
            "unpack the archive with `7z x FILE`",
            archive->name.data, method);
}

static bool read_member(Stream *stream, Buffer *out, Error *error) {
  Archive *archive = (Archive *)stream;
  if (archive->member_ended) return true;
  la_ssize_t size =
      archive_read_data(archive->reader, out->data + out->size, out->capacity - out->size);
  archive->member_ended = size <= 0;
  if (size < 0) {
    check_zip_method(archive);
    return record_damage(archive, error);
  }
  out->size += (size_t)size;
  archive->member_left -= size;
  // A raw file is the filter's output itself.
  return archive_format(archive->reader) == ARCHIVE_FORMAT_RAW
             ? count_filtered(archive, error)
             : unpacked_size_add(archive->size, size, error);
}

// libarchive may have to unpack a skipped zip member to find its end, and does not report those
// bytes, so they are counted here. Damage shows when the next header is read.
static bool count_skipped(Archive *archive, Error *error) {
  if ((archive_format(archive->reader) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_ZIP ||
      archive->member_ended) {
    return true;
  }
  if (archive->member_left >= 0)
    return unpacked_size_add(archive->size, archive->member_left, error);
  const void *bytes;
  size_t size;
  la_int64_t offset;
  while (archive_read_data_block(archive->reader, &bytes, &size, &offset) == ARCHIVE_OK) {
    if (!unpacked_size_add(archive->size, (int64_t)size, error)) return false;
  }
  return true;
}

static void close_member(Stream *stream) { (void)stream; }

Archive *archive_open(Window *packed, UnpackedSize *size, Warnings *warnings, Error *error) {
  Archive *archive = allocate(sizeof *archive, error);
  if (!archive) return NULL;
  *archive = (Archive){{read_member, .close = close_member},
                       archive_read_new(),
                       packed,
                       warnings,
                       size,
                       .utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0)};
  struct archive *reader = archive->reader;
  // archive_read_open would set these two itself, and crash if there is no memory for them.
  bool has_input = reader && archive_read_set_read_callback(reader, read_packed) == ARCHIVE_OK &&
                   archive_read_set_callback_data(reader, archive) == ARCHIVE_OK;
  // A filter that is not built in would run another program, and says so with ARCHIVE_WARN.
  if (!has_input || archive_read_support_filter_xz(reader) != ARCHIVE_OK ||
      archive_read_support_filter_bzip2(reader) != ARCHIVE_OK ||
      archive_read_support_format_tar(reader) != ARCHIVE_OK ||
      archive_read_support_format_zip_streamable(reader) != ARCHIVE_OK ||
      archive_read_support_format_raw(reader) != ARCHIVE_OK) {
    if (!reader || archive_errno(reader) == ENOMEM) (void)FAIL_MEMORY(error);
    error_set(error, ERROR_SYSTEM, "this libarchive cannot read zip, tar, xz and bzip2");
  } else if (errno = 0, archive_read_open1(reader) == ARCHIVE_OK) {
    archive->is_open = archive->member_ended = true;
    archive->is_filtered = archive_filter_code(reader, 0) != ARCHIVE_FILTER_NONE;
    return archive;
  } else if (errno == ENOMEM) {  // which libarchive does not always note
    (void)FAIL_MEMORY(error);
  } else if (record_damage(archive, error)) {
    error_set(error, ERROR_BAD_INPUT, "the archive cannot be read");
  }
  archive_close(archive);
  return NULL;
}

// Such as .DS_Store, and the resource forks that macOS adds.
static bool is_hidden(const char *path) {
  const char *slash = strrchr(path, '/');
  return (slash ? slash[1] : *path) == '.' || !strncmp(path, "__MACOSX/", strlen("__MACOSX/"));
}

static void set_path(Buffer *out, const char *path) {
  escape_invalid_utf8(out, text_of(path ? path + (strncmp(path, "./", 2) ? 0 : 2) : "?"));
}

// In a pax archive, a hard link may have the file's bytes too. It then counts as a file.
static void read_paths(Archive *archive, struct archive_entry *entry) {
  set_path(&archive->name, archive_entry_pathname(entry));
  if (archive_entry_filetype(entry) == AE_IFLNK) {
    const char *target = archive_entry_symlink(entry);
    Text directory = buffer_text(&archive->name);
    while (directory.size && directory.data[directory.size - 1] != '/') directory.size--;
    if (target && *target != '/') buffer_add(&archive->link_target, directory);
    set_path(&archive->link_target, target);
  } else if (archive_entry_hardlink(entry) && !archive_entry_size(entry)) {
    set_path(&archive->link_target, archive_entry_hardlink(entry));
  }
}

static int next_header(Archive *archive, struct archive_entry **entry) {
  archive->name.size = archive->link_target.size = 0;
  locale_t previous = uselocale(archive->utf8);
  int result = archive_read_next_header(archive->reader, entry);
  if (result >= ARCHIVE_WARN && result != ARCHIVE_EOF) read_paths(archive, *entry);
  uselocale(previous);
  return result;
}

// libarchive returns input that it does not recognise as one raw file, and accepts a tar that lacks
// its end-of-archive record. Both are damage here.
static bool is_damaged(struct archive *reader, int result) {
  int format = archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK;
  if (result == ARCHIVE_EOF) {
    return format == ARCHIVE_FORMAT_TAR &&
           archive_read_header_position(reader) == archive_filter_bytes(reader, 0);
  }
  return (result != ARCHIVE_OK && result != ARCHIVE_WARN) ||
         (format == ARCHIVE_FORMAT_RAW && archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE);
}

Stream *archive_next(Archive *archive, const char **name, Error *error) {
  for (struct archive_entry *entry;;) {
    if (!count_skipped(archive, error) || !count_filtered(archive, error)) return NULL;
    int result = next_header(archive, &entry);
    if (error_occurred(&archive->failure) || is_damaged(archive->reader, result)) {
      record_damage(archive, error);
      return NULL;
    }
    if (result == ARCHIVE_EOF) return NULL;
    if (!buffer_pad(&archive->name) || !buffer_pad(&archive->link_target)) {
      (void)FAIL_MEMORY(error);
      return NULL;
    }
    archive->member_ended = false;
    archive->member_left =
        archive_entry_size_is_set(entry) ? max_int64(archive_entry_size(entry), -1) : -1;
    bool is_file = archive_entry_filetype(entry) == AE_IFREG || archive->link_target.size;
    if (!is_file || is_hidden(archive->name.data)) continue;
    if (archive_entry_is_encrypted(entry)) {
      error_set(error, ERROR_BAD_INPUT, "the archive is encrypted; unpack it first");
      return NULL;
    }
    *name = archive_format(archive->reader) == ARCHIVE_FORMAT_RAW ? NULL : archive->name.data;
    archive->member.abandoned = false;
    return &archive->member;
  }
}

const char *archive_link_target(const Archive *archive) {
  return archive->link_target.size ? archive->link_target.data : NULL;
}

void archive_close(Archive *archive) {
  if (!archive) return;
  archive_read_free(archive->reader);
  if (archive->utf8) freelocale(archive->utf8);
  BUFFERS_FREE(&archive->name, &archive->link_target);
  free(archive);
}

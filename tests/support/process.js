// The resources of a running process, read from /proc.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** The targets of the process's file descriptors. */
export function openFiles(pid) {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return []; // it was closed meanwhile
    }
  });
}

export function holdsDeletedFile(pid) {
  return openFiles(pid).some((file) => file.endsWith(' (deleted)'));
}

export function threadCount(pid) {
  return readdirSync(`/proc/${pid}/task`).length;
}

/** Resident memory, without mapped files. */
export function memoryMiB(pid) {
  return /^RssAnon:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

/** A sanitizer's own memory grows over time, which makes memory checks meaningless. */
export function isSanitized(pid) {
  return /__[at]san_init/.test(readFileSync(`/proc/${pid}/exe`, 'latin1'));
}

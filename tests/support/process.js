// The resources of a running process, read from /proc.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

function descriptorsOf(pid) {
  try {
    return readdirSync(`/proc/${pid}/fd`);
  } catch {
    return []; // the process has ended
  }
}

/** The targets of the process's file descriptors. */
export function openFiles(pid) {
  return descriptorsOf(pid).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return []; // it was closed meanwhile
    }
  });
}

export function childrenOf(pid) {
  return readdirSync('/proc')
    .map(Number)
    .filter((other) => other && statusOf(other)?.parent === pid);
}

/** Gives nothing for a process that has ended. `state` is a letter, such as R for running. */
export function statusOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    const seconds = (Number(fields[11]) + Number(fields[12])) / 100;
    return fields[0] === 'Z' ? undefined : { state: fields[0], parent: Number(fields[1]), seconds };
  } catch {
    return undefined;
  }
}

export function holdsDeletedFile(pid) {
  return [pid, ...childrenOf(pid)].flatMap(openFiles).some((file) => file.endsWith(' (deleted)'));
}

export function threadCount(pid) {
  return readdirSync(`/proc/${pid}/task`).length;
}

/** Resident memory, without mapped files. It is 0 for a process that has ended. */
export function memoryMiB(pid) {
  try {
    return /^RssAnon:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
  } catch {
    return 0;
  }
}

/** The resident memory of a process and its descendants. Pages that they share count once. */
export function treeMiB(pid) {
  try {
    const own = /^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1] / 1024;
    return childrenOf(pid).reduce((sum, child) => sum + treeMiB(child), own);
  } catch {
    return 0; // the process has ended
  }
}

/** A sanitizer's own memory grows over time, which makes memory checks meaningless. */
export function isSanitized(pid) {
  return /__[at]san_init/.test(readFileSync(`/proc/${pid}/exe`, 'latin1'));
}

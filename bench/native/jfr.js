// A real recording of Service.java, with the JDK's `profile` settings and the events that one turns
// on to look closer. Its chunks are repeated, each time later, as a long recording has many alike.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const SIZE = 200e6;
const SECONDS = 10;
const SETTINGS = [
  'settings=profile',
  'jdk.ExecutionSample#period=1ms',
  'jdk.ObjectAllocationInNewTLAB#enabled=true',
  'jdk.ObjectAllocationOutsideTLAB#enabled=true',
  'jdk.JavaMonitorEnter#threshold=0ms',
  'jdk.FileWrite#threshold=0ms',
];
// Offsets in a chunk's header.
const [AT_SIZE, AT_START] = [8, 32];

/** @param {string} path */
function write(path) {
  const program = fileURLToPath(new URL('Service.java', import.meta.url));
  const recorder = `-XX:StartFlightRecording=filename=${path},${SETTINGS}`;
  execFileSync('java', ['-Xmx256m', recorder, program, `${path}.log`, `${SECONDS}`]);
  rmSync(`${path}.log`);
  const chunks = readFileSync(path);
  for (let size = chunks.length; size < SIZE; size += chunks.length) {
    for (let at = 0; at < chunks.length; at += Number(chunks.readBigInt64BE(at + AT_SIZE))) {
      const start = chunks.readBigInt64BE(at + AT_START);
      chunks.writeBigInt64BE(start + BigInt(2 * SECONDS * 1e9), at + AT_START);
    }
    appendFileSync(path, chunks);
  }
}

/** @type {import('../native.js').NativeFormat} */
export const jfr = {
  name: 'JFR',
  file: 'service.jfr',
  needs: 'java',
  write,
  peer: { name: '`jfr print`', command: (path) => ['jfr', 'print', path] },
};

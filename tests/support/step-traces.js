// Generated traces whose query results follow from one number, `steps`, so that tests can upload
// many different ones and still check every reply.
import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';

import { chromeTrace, slice } from './traces.js';

export const FORM = { 'Content-Type': 'multipart/form-data; boundary=BOUNDARY' };

/** An upload that always fails to import. */
export const BROKEN = { bytes: Buffer.from('<html></html>'), steps: 0 };

/** `steps` slices of 3 µs, each with a child of 1 µs. `variant` changes only the bytes. */
export function stepTrace(steps, { variant = '', gzipped = false } = {}) {
  const events = Array.from({ length: steps }, (_, i) => [
    slice('step', 4 * i, 3, { args: { one: 1, variant } }),
    slice('work', 4 * i + 1, 1),
  ]);
  const bytes = Buffer.from(chromeTrace(events.flat()));
  return { bytes: gzipped ? gzipSync(bytes) : bytes, steps };
}

export function asForm(bytes) {
  const head = '--BOUNDARY\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n';
  return Buffer.concat([Buffer.from(head), bytes, Buffer.from('\r\n--BOUNDARY--\r\n')]);
}

/** A query that reads every event and its args. */
export const TOTALS = "SELECT count(*), sum(dur), sum(json_extract(args, '$.one')) FROM slices";

export function assertTotals(rows, { steps }) {
  assert.deepEqual(rows, [[2 * steps, 4000 * steps, steps]]);
}

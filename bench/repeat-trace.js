// Repeats a PyTorch trace with shifted times and ids, which makes a large trace of a real shape.
//
//     node repeat-trace.js TRACE.json.gz COPIES > large.json
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const ID_ARGS = ['correlation', 'External id', 'Ev Idx', 'Python id', 'Python parent id'];

/**
 * Stands for a number that each copy writes with its own number in front.
 * @param {number} value
 * @param {number} digits
 */
const placeholder = (value, digits, fraction = '') =>
  `@@${`${value}`.padStart(digits, '0')}${fraction}@@`;

/**
 * Returns the events' JSON, split at the places where a copy's number goes.
 * @param {any[]} events
 */
function template(events) {
  const start = events.reduce((first, { ts }) => Math.min(first, ts), Infinity);
  const end = events.reduce((last, { ts, dur = 0 }) => Math.max(last, ts + dur), -Infinity);
  const digits = `${Math.floor(end - start)}`.length;
  for (const event of events) {
    const ns = Math.round((event.ts - start) * 1000);
    event.ts = placeholder(Math.floor(ns / 1000), digits, `.${`${ns % 1000}`.padStart(3, '0')}`);
    if ('id' in event) event.id = placeholder(event.id, 9);
    for (const key of ID_ARGS) {
      if (Number.isInteger(event.args?.[key])) event.args[key] = placeholder(event.args[key], 9);
    }
  }
  // With a space after each colon and comma, as PyTorch writes it.
  const lines = events.map((event) =>
    JSON.stringify(event, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ', '),
  );
  return lines
    .join(',\n')
    .replace(/"@@([\d.]+)@@"/g, '\0$1')
    .split('\0');
}

/** @param {string} text */
async function write(text) {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

const [path, copies] = process.argv.slice(2);
const { traceEvents, ...header } = JSON.parse(gunzipSync(readFileSync(path)).toString());
/** @param {{ph: string}} event */
const isMetadata = ({ ph }) => ph === 'M';
const pieces = template(traceEvents.filter((/** @type {any} */ event) => !isMetadata(event)));
await write(
  JSON.stringify({ ...header, traceEvents: traceEvents.filter(isMetadata) }).slice(0, -2),
);
for (let copy = 1; copy <= Number(copies); copy++) await write(`,\n${pieces.join(`${copy}`)}`);
await write(']}');

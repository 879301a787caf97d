// The command line, bound to one store.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { run, scratchDirectory, TRACED } from './traced.js';

export const ID = /^[a-z][a-z0-9]{9}$/;

/** Checks that a command succeeded, and returns its output. */
export function outputOf(result) {
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

/** Checks that a command failed cleanly. Sanitizers also exit with 1, so stderr is checked too. */
export function assertFails(result, message, status = 1) {
  assert.equal(result.status, status, result.stderr);
  assert.match(result.stderr, message);
  assert.doesNotMatch(result.stderr, /Sanitizer|runtime error/);
}

function filesUnder(directory) {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    return entry.isDirectory() ? filesUnder(path) : [path];
  });
}

export class Store {
  constructor(path = scratchDirectory()) {
    this.path = path;
  }

  run(args, options) {
    return run(['--store', this.path, ...args], options);
  }

  /**
   * Starts a command, which is killed when test `t` ends. `ended` resolves to a result like
   * `run`'s.
   */
  start(t, args, env) {
    const options = { env: { ...process.env, ...env } };
    const child = spawn(TRACED, ['--store', this.path, ...args], options);
    t.after(() => child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output)) {
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    }
    const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, ...output }));
    return { child, ended };
  }

  /** Returns the new trace's id. */
  import(file, options) {
    return outputOf(this.run(['import', file], options)).trim();
  }

  rows(trace, sql, options) {
    return JSON.parse(outputOf(this.run(['query', '--format=json', trace, sql], options))).rows;
  }

  /** The listed traces, newest first, as objects. */
  list() {
    const { columns, rows } = JSON.parse(outputOf(this.run(['list', '--format=json'])));
    return rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
  }

  ids() {
    return this.list().map((trace) => trace.id);
  }

  fileOf(id) {
    return join(this.path, 'traces', `${id}.db`);
  }

  /** All files except the catalog. */
  files() {
    return ['traces', 'uploads', 'work'].flatMap((part) => filesUnder(join(this.path, part)));
  }

  /** The disk space of the traces and uploads, counting hard-linked files once. */
  size() {
    const files = this.files().map((file) => statSync(file, { throwIfNoEntry: false }));
    const sizes = new Map(files.filter(Boolean).map(({ ino, size }) => [ino, size]));
    return [...sizes.values()].reduce((sum, size) => sum + size, 0);
  }

  assertEmpty() {
    // Check the files first, because every command cleans up what earlier ones left behind.
    assert.deepEqual(this.files(), []);
    assert.deepEqual(this.list(), []);
  }
}

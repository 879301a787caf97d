// A client of the HTTP API. It avoids fetch, which hides the framing and cannot set Host.
import assert from 'node:assert/strict';
import http from 'node:http';
import https from 'node:https';

import { Store } from './store.js';
import { startDaemon } from './traced.js';
import { until } from './until.js';

const TIMEOUT_MS = 60_000;

/** Checks an error reply's status and shape, and returns its message. */
export function assertError(reply, status, code) {
  assert.equal(reply.status, status, reply.text);
  assert.match(reply.headers['content-type'], /^application\/json/);
  const { message } = reply.json.error;
  assert.deepEqual(reply.json, { error: { code, message } });
  assert.match(message, /\w/);
  return message;
}

function readReply(response) {
  return new Promise((resolve) => {
    const pieces = [];
    response.on('data', (piece) => pieces.push(piece));
    response.on('error', () => {}); // a truncated body shows up as `complete` being false
    response.on('close', () => {
      const { statusCode: status, headers, complete } = response;
      const bytes = Buffer.concat(pieces);
      const text = String(bytes);
      resolve({
        status,
        headers,
        complete,
        bytes,
        text,
        get json() {
          return JSON.parse(text);
        },
      });
    });
  });
}

export class Api {
  constructor(daemon, token) {
    this.daemon = daemon;
    this.token = token;
    this.store = new Store(daemon.store);
  }

  static async start(t, args, store, options) {
    return new Api(await startDaemon(t, args, store?.path, options));
  }

  /**
   * Begins a request whose body the caller writes. `path` is relative to /api/v1/. The request uses
   * TLS if `this.caCertificate` is set.
   */
  open(method, path, headers = {}) {
    const url = new URL(path, `${this.daemon.api}/`);
    if (this.token) headers = { authorization: `Bearer ${this.token}`, ...headers };
    const options = { method, headers, agent: false, timeout: TIMEOUT_MS, ca: this.caCertificate };
    const outgoing = (this.caCertificate ? https : http).request(url, options);
    outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer to ${method} ${path}`)));
    const reply = new Promise((resolve, reject) => {
      outgoing.on('error', reject).on('response', (response) => resolve(readReply(response)));
    });
    async function leave() {
      outgoing.destroy();
      await reply.catch(() => {});
    }
    return { outgoing, reply, leave };
  }

  send(method, path, body, headers) {
    const { outgoing, reply } = this.open(method, path, headers);
    outgoing.end(body);
    return reply;
  }

  get(path, headers) {
    return this.send('GET', path, undefined, headers);
  }

  post(path, body, headers) {
    return this.send('POST', path, body, headers);
  }

  /** The body of a GET that must succeed. */
  async read(path) {
    const reply = await this.get(path);
    assert.equal(reply.status, 200, reply.text);
    return reply.json;
  }

  /** Uploads `body`, waits for the import, and returns the trace. */
  async upload(body, name = 'trace.json') {
    const reply = await this.post(`traces?wait=1&name=${encodeURIComponent(name)}`, body);
    assert.equal(reply.status, 201, reply.text);
    return reply.json;
  }

  query(sql, id = 'latest') {
    return this.post(`traces/${id}/query`, sql);
  }

  async rows(sql, id) {
    const reply = await this.query(sql, id);
    assert.equal(reply.status, 200, reply.text);
    return reply.json.rows;
  }

  async list(parameters = '') {
    return (await this.read(`traces?${parameters}`)).traces;
  }

  untilState(id, state) {
    return until(`${id} is ${state}`, async () => {
      const trace = await this.read(`traces/${id}`);
      return trace.state === state && trace;
    });
  }

  /** Follows the `next` cursor and returns `member` of each page. `path` must contain a `?`. */
  async pages(path, member) {
    const pages = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await this.read(`${path}&cursor=${cursor}`);
      pages.push(page[member]);
      assert.notEqual(page.next, cursor);
      cursor = page.next;
    }
    return pages;
  }
}

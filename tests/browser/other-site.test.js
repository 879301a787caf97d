// What a page of another site can do to a daemon through a browser that is signed in: nothing.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, it } from 'node:test';
import { READER, tokenFile, WRITER } from '../support/tokens.js';
import { SMALL } from '../support/traces.js';
import {
  expectText,
  openForeignTab,
  openPage,
  reload,
  signIn,
  storedTraces,
  useBrowser,
} from './browser.js';

// A browser sends Sec-Fetch-Site only to loopback and over TLS, so a lab's plain HTTP lacks it.
const WITHOUT_FETCH_SITE = { directives: 'proxy_set_header Sec-Fetch-Site "";' };

// Cookies know no ports, so the requests of a site on the daemon's own host do carry the cookie.
const SITES = [
  { title: 'under another host name', host: 'localhost', getsCookie: false },
  { title: 'on another port', host: '127.0.0.1', getsCookie: true },
  {
    title: 'on another port, without Sec-Fetch-Site',
    host: '127.0.0.1',
    getsCookie: true,
    nginx: WITHOUT_FETCH_SITE,
  },
];

async function serveBlankPage(t, host) {
  const server = createServer((_, response) =>
    response.setHeader('Content-Type', 'text/html').end('<!doctype html><body>'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://${host}:${server.address().port}/`;
}

/** Signs in to a daemon, and opens the other site in a second tab. */
async function visit(t, { host, nginx }) {
  const args = ['--token-file', tokenFile()];
  const { page, api, url } = await openPage(t, { args, nginx, traces: { secret: SMALL } });
  await signIn(page, WRITER);
  const otherUrl = await serveBlankPage(t, host);
  const other = await openForeignTab(page, otherUrl);
  const before = await storedTraces(api);
  const assertUnchanged = async () => {
    assert.deepEqual(await storedTraces(api), before);
    await reload(page);
    await expectText(page, '.account .name', 'training');
  };
  return { page, other, otherUrl, api, url, assertUnchanged };
}

/** Adds an element to a page, and gives whether its `src` loaded. */
function embed(page, tag, src) {
  return page.evaluate(
    ([tag, src]) =>
      new Promise((resolve) => {
        const events = { onload: () => resolve(true), onerror: () => resolve(false) };
        document.body.append(Object.assign(document.createElement(tag), events, { src }));
      }),
    [tag, src],
  );
}

/** Posts a form whose body is `json`, with the `=` that a form adds inside a further member. */
function postForm(page, action, json) {
  return page.evaluate(
    ([action, name]) => {
      const form = document.createElement('form');
      Object.assign(form, { action, method: 'post', enctype: 'text/plain' });
      form.append(Object.assign(document.createElement('input'), { name, value: '"}' }));
      document.body.append(form);
      form.submit();
    },
    [action, json.replace(/}$/, ',"rest":"')],
  );
}

for (const site of SITES) {
  describe(`a site ${site.title}`, () => {
    useBrowser();

    it('reads and changes nothing with fetch', async (t) => {
      const { other, api, assertUnchanged } = await visit(t, site);
      const requests = [
        ['GET', 'traces'],
        ['GET', 'session'],
        ['GET', 'traces/latest/original'],
        ['POST', 'traces/latest/query', 'SELECT name FROM slices'],
        ['POST', 'traces', SMALL],
        ['POST', 'merges', '{"traces": ["latest"]}'],
        ['POST', 'session', JSON.stringify({ token: READER })],
        ['PATCH', 'traces/latest', '{"name": "changed"}'],
        ['DELETE', 'traces/latest'],
        ['DELETE', 'session'],
      ];
      for (const [method, path, body] of requests) {
        for (const mode of ['cors', 'no-cors']) {
          const text = await other.evaluate(
            ([url, options]) =>
              fetch(url, options).then(
                (reply) => reply.text(),
                () => '',
              ),
            [`${api}/${path}`, { method, body, mode, credentials: 'include' }],
          );
          assert.equal(text, '', `${mode} ${method} ${path}`);
        }
      }
      await assertUnchanged();
    });

    it('changes nothing with a form', async (t) => {
      const { other, otherUrl, api, assertUnchanged } = await visit(t, site);
      const forms = {
        traces: SMALL,
        merges: '{"traces": ["latest"]}',
        session: JSON.stringify({ token: READER }),
      };
      for (const [path, json] of Object.entries(forms)) {
        const action = `${api}/${path}`;
        const [reply] = await Promise.all([
          other.waitForResponse(action),
          other.waitForURL(action),
          postForm(other, action, json),
        ]);
        assert.equal(reply.status(), 403, path);
        assert.equal('cookie' in (await reply.request().allHeaders()), site.getsCookie);
        await other.goto(otherUrl);
      }
      await assertUnchanged();
    });

    it('embeds no picture, script or frame', async (t) => {
      const { page, other, api, url } = await visit(t, site);
      const picture = `${api}/traces/latest/export?format=svg`;
      assert.equal(await embed(page, 'img', picture), true);
      assert.equal(await embed(other, 'img', picture), false);
      // As CSV, this result is a valid script.
      const query = new URLSearchParams({ format: 'csv', sql: 'SELECT 1 AS "window.leak="' });
      assert.equal(await embed(other, 'script', `${api}/traces/latest/query?${query}`), false);
      for (const src of [url, `${api}/traces`]) await embed(other, 'iframe', src);
      const frames = other.mainFrame().childFrames();
      const shown = await Promise.all(
        frames.map((frame) => frame.evaluate(() => location.protocol)),
      );
      assert.deepEqual(shown, ['chrome-error:', 'chrome-error:']);
    });

    it('may link to the page, which opens signed in', async (t) => {
      const { other, url } = await visit(t, site);
      await other.setContent(`<a href="${url}#view=library">Traces</a>`);
      await other.getByRole('link').click();
      await expectText(other, '.traces a', 'secret');
    });
  });
}

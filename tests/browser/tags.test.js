// Tags in the library.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { SMALL } from '../support/traces.js';
import {
  answer,
  expectText,
  expectUrl,
  goBack,
  openPage,
  pick,
  press,
  reload,
  storedTraces,
  useBrowser,
} from './browser.js';

const NAMES = '.traces a';
const LIBRARY = {
  traces: { one: SMALL, two: SMALL, three: SMALL },
  tags: { one: ['gpu', 'nightly'], two: ['nightly'] },
  address: 'view=library',
};

function clickTag(page, name) {
  return page.getByRole('button', { name, exact: true }).first().click();
}

describe('tags', () => {
  useBrowser();

  it('filter the library by a click, and the address keeps that', async (t) => {
    const { page } = await openPage(t, LIBRARY);
    await expectText(page, '.tag', 'nightly\ngpu\nnightly');
    await clickTag(page, 'nightly');
    await expectText(page, NAMES, 'two\none');
    await clickTag(page, 'gpu');
    await expectUrl(page, /#view=library&tag=nightly&tag=gpu$/);
    await reload(page);
    await expectText(page, NAMES, 'one');
    await expectText(page, '.chip', 'Tag nightly\nTag gpu');
    await goBack(page);
    await expectText(page, NAMES, 'two\none');
    await press(page, 'Stop filtering by nightly');
    await expectText(page, NAMES, 'three\ntwo\none');
    await page.getByLabel('Find traces').fill('GP');
    await expectText(page, NAMES, 'one');
  });

  it('are edited, and come back to be corrected if they are refused', async (t) => {
    const { page, api } = await openPage(t, { ...LIBRARY, refusals: [400] });
    const field = page.getByRole('textbox', { name: 'Tags' });
    await press(page, 'Edit the tags of one');
    await page.keyboard.type('new');
    assert.equal(await field.inputValue(), 'gpu nightly new');
    await field.fill('x'.repeat(129));
    await answer(page, 'Save');
    await expectText(page, 'dialog [role=alert]', /128/);
    assert.equal(await field.inputValue(), 'x'.repeat(129));
    await field.fill('a, b  a');
    await answer(page, 'Save');
    await expectText(page, '.tag', 'nightly\na\nb');

    await page.getByRole('link', { name: 'two' }).click();
    await press(page, 'two');
    await pick(page, 'Edit tags');
    await field.clear();
    await answer(page, 'Save');
    await goBack(page);
    await expectText(page, '.tag', 'a\nb');
    const stored = (await storedTraces(api)).map(({ name, tags }) => [name, ...tags].join(' '));
    assert.deepEqual(stored, ['three', 'two', 'one a b']);
  });

  it('that somebody else changes meanwhile stay changed, as does the name', async (t) => {
    const { page, api } = await openPage(t, LIBRARY);
    const { id } = (await storedTraces(api)).at(-1);
    const patch = (body) =>
      fetch(`${api}/traces/${id}`, { method: 'PATCH', body: JSON.stringify(body) });
    await press(page, 'Edit the tags of one');
    await patch({ name: 'uno', tags: ['gpu', 'theirs'] });
    await page.getByRole('textbox', { name: 'Tags' }).fill('nightly mine');
    await answer(page, 'Save');
    await expectText(page, '.traces > :last-child :is(a, .tag)', 'uno\ntheirs\nmine');
    await press(page, 'Rename uno');
    await patch({ add_tags: ['later'] });
    await page.keyboard.type('eins');
    await answer(page, 'Rename');
    await expectText(page, '.traces > :last-child :is(a, .tag)', 'eins\ntheirs\nmine\nlater');
  });

  it('stay text, whatever they hold', async (t) => {
    const HTML = '<img/src=x/onerror=alert(1)><b>&tag=#+%20"</b>';
    const { page } = await openPage(t, { ...LIBRARY, tags: { two: [HTML] } });
    await clickTag(page, HTML);
    await expectText(page, '.chip', `Tag ${HTML}`);
    await reload(page);
    await expectText(page, `${NAMES}, .tag`, `two\n${HTML}`);
    assert.equal(await page.locator('b, main img').count(), 0);
  });
});

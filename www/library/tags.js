// The library's tag buttons, and its tag filter, which is stored in the address.
import { navigate, readAddress } from '../lib/address.js';
import { div, element, fill, span } from '../lib/dom.js';
import { button, iconButton } from '../widgets/controls.js';

/** A trace is listed if it has all of these. */
export function chosenTags() {
  return [...new Set(readAddress().getAll('tag'))].filter(Boolean);
}

/** @param {string} tag */
function toggle(tag) {
  const chosen = chosenTags();
  navigate({ tag: chosen.includes(tag) ? chosen.filter((old) => old !== tag) : [...chosen, tag] });
}

/**
 * Shows `key=value` as a key and a value. The sign stays in the text, to be copied.
 * @param {string} tag
 */
export function tagButton(tag) {
  const [, key, value] = /^([^=]+)=(.+)$/su.exec(tag) ?? [];
  const parts = key ? [span('key', key), span('sign', '='), span('value', value)] : [span('', tag)];
  const attributes = { class: 'tag', title: `Filter by ${tag}`, 'aria-label': tag };
  return button(parts, () => toggle(tag), attributes);
}

/** The chosen tags, as chips that can be removed. */
export class TagFilter {
  element = element('div', { class: 'tag-filter', role: 'group', 'aria-label': 'Chosen tags' });
  #shown = '';

  update() {
    const tags = chosenTags();
    if (JSON.stringify(tags) === this.#shown) return;
    this.#shown = JSON.stringify(tags);
    const chips = tags.map((tag) =>
      div(
        'chip',
        span('hint', 'Tag '),
        span('', tag),
        iconButton('close', `Stop filtering by ${tag}`, () => toggle(tag)),
      ),
    );
    fill(this.element, ...chips).hidden = !tags.length;
  }
}

// One card of the summary. It loads its own content, and shows its own failure.
import { div, element, hint } from '../lib/dom.js';
import { Pane } from '../widgets/pane.js';

/**
 * @typedef {object} Heading
 * @property {string} title
 * @property {string} [remark]
 * @property {Record<string, string>} [links] their addresses, by their text
 */

/**
 * @template Reply
 * @param {Heading} heading
 * @param {AbortSignal} closed
 * @param {(signal: AbortSignal) => Promise<Reply>} request
 * @param {(reply: Reply) => HTMLElement | null} render null hides the section
 */
export function loadedSection(heading, closed, request, render) {
  const pane = new Pane('content', closed);
  const node = section(heading, pane.element);
  pane.load(heading.title, request, (reply) => {
    const content = render(reply);
    node.hidden = !content;
    return content ?? div('');
  });
  return node;
}

/**
 * @param {Heading} heading
 * @param {HTMLElement} content
 */
export function section({ title, remark = '', links = {} }, content) {
  const anchors = Object.entries(links).map(([text, href]) => element('a', { href }, text));
  const header = element('header', {}, element('h3', {}, title), hint(remark), ...anchors);
  return element('section', { class: 'card', 'aria-label': title }, header, content);
}

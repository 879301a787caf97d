// A virtualized table: only the visible rows have elements, so it handles any number of rows.
import { div, element, fill } from '../lib/dom.js';
import { bindFocusKeys } from '../lib/keys.js';
import { clamp } from '../lib/numbers.js';
import { button } from './controls.js';
import { icon } from './icons.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} width as a CSS grid track
 * @property {(row: Row) => import('../lib/dom.js').Child} cell
 * @property {boolean} [isNumeric]
 * @property {() => void} [sort] what a click on its title does
 * @property {'ascending' | 'descending'} [order] if the rows are sorted by it
 */

/**
 * @template Row
 * @typedef {object} GridListener
 * @property {(row: Row) => void} [select] by a click or an arrow key
 * @property {(row: Row) => void} [open] by a click, or by Enter
 * @property {(row: Row, at: {x: number, y: number}) => void} [menu]
 * @property {() => void} [reachEnd] when the last row is in sight, or nearly
 * @property {boolean} [hasCellCursor] whether the arrow keys go from cell to cell. Enter then follows
 *   a link, and Tab passes them all
 */

const ROW_HEIGHT = 26;
const SPARE_ROWS = 10;

let gridCount = 0;

/** @template Row */
export class Grid {
  #head = element('div', { class: 'head', role: 'row' });
  #body = div('body');
  /** @type {Column<Row>[]} */
  #columns = [];
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<number, HTMLElement>} By row index. Reused, or scrolling would cancel a click. */
  #drawn = new Map();
  #selected = -1;
  /** The column of the cell cursor. */
  #column = 0;
  #cursorId = `grid-cursor-${++gridCount}`;
  #listener;
  #rowHeight;

  /**
   * @param {string} label
   * @param {GridListener<Row>} listener
   * @param {number} rowHeight in pixels
   */
  constructor(label, listener = {}, rowHeight = ROW_HEIGHT) {
    this.#rowHeight = rowHeight;
    this.#listener = listener;
    const attributes = { class: 'grid', role: 'grid', tabindex: '0', 'aria-label': label };
    this.element = element('div', attributes, this.#head, this.#body);
    this.element.classList.toggle('clickable', Boolean(listener.select ?? listener.open));
    this.element.style.setProperty('--row-height', `${this.#rowHeight}px`);
    this.element.addEventListener('scroll', () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.element);
    const page = () => Math.floor(this.element.clientHeight / this.#rowHeight) - 1;
    bindFocusKeys(this.element, {
      ArrowDown: () => this.#step(1),
      ArrowUp: () => this.#step(-1),
      PageDown: () => this.#step(page()),
      PageUp: () => this.#step(-page()),
      Home: () => this.#step(-Infinity),
      End: () => this.#step(Infinity),
    });
    this.element.addEventListener('keydown', ({ key, target }) => {
      const row = this.#rows[this.#selected];
      if (key === 'Enter' && target === this.element && row) listener.open?.(row);
    });
    if (listener.hasCellCursor) {
      bindFocusKeys(this.element, {
        ArrowLeft: () => this.#stepAcross(-1),
        ArrowRight: () => this.#stepAcross(1),
        Enter: () => this.#followLink(),
      });
    }
    this.element.addEventListener('contextmenu', (event) => this.#openMenu(event));
  }

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   */
  show(columns, rows) {
    this.#columns = columns;
    this.#selected = -1;
    this.#column = 0;
    this.#keepFocusFrom(this.#body);
    this.#drawn.clear();
    this.element.style.setProperty('--columns', columns.map(({ width }) => width).join(' '));
    fill(this.#head, ...columns.map(columnHeader));
    fill(this.#body);
    this.element.scrollTop = 0;
    this.extend(rows);
    return this.element;
  }

  /** @param {Row[]} rows that start with those shown, which keep their position */
  extend(rows) {
    this.#rows = rows;
    this.element.ariaRowCount = String(rows.length + 1);
    this.#body.style.height = `${rows.length * this.#rowHeight}px`;
    this.#draw();
  }

  /**
   * Highlights a row and scrolls to it.
   * @param {number} index or -1
   */
  select(index) {
    if (index === this.#selected) return;
    this.#selected = index;
    this.#reveal(index);
  }

  /**
   * Highlights a row, and scrolls it to the middle.
   * @param {number} index
   */
  centre(index) {
    this.#selected = index;
    this.element.scrollTop = (index + 1) * this.#rowHeight - this.element.clientHeight / 2;
    this.#draw();
  }

  /** @param {number} index */
  #reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * this.#rowHeight;
    if (index >= 0 && clientHeight) {
      this.element.scrollTop = clamp(scrollTop, top + 2 * this.#rowHeight - clientHeight, top);
    }
    this.#draw();
  }

  /** @param {number} count */
  #step(count) {
    if (this.#rows.length) this.#choose(clamp(this.#selected + count, 0, this.#rows.length - 1));
  }

  /** @param {number} count */
  #stepAcross(count) {
    if (this.#selected >= 0)
      this.#column = clamp(this.#column + count, 0, this.#columns.length - 1);
    this.#step(0);
    this.#reveal(this.#selected);
    this.#cursorCell()?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  #cursorCell() {
    return this.#drawn.get(this.#selected)?.children[this.#column];
  }

  /** The link at the cursor, or else the first one in its row. */
  #followLink() {
    this.#step(0);
    this.#reveal(this.#selected);
    const cell = this.#cursorCell();
    (cell?.querySelector('a') ?? cell?.parentElement?.querySelector('a'))?.click();
  }

  /** @param {Element} node which is about to go */
  #keepFocusFrom(node) {
    if (node.contains(document.activeElement)) this.element.focus({ preventScroll: true });
  }

  /** @param {number} index */
  #choose(index) {
    this.select(index);
    this.#listener.select?.(this.#rows[index]);
  }

  /** @param {MouseEvent} event from the menu key, this targets the grid and not a row */
  #openMenu(event) {
    const pointed = [...this.#drawn].find(([, node]) => event.composedPath().includes(node));
    const row = this.#rows[pointed?.[0] ?? this.#selected];
    if (!row || !this.#listener.menu) return;
    event.preventDefault();
    this.#listener.menu(row, event);
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const from = Math.max(Math.floor(scrollTop / this.#rowHeight) - SPARE_ROWS, 0);
    const count = Math.ceil(clientHeight / this.#rowHeight) + 2 * SPARE_ROWS;
    const to = Math.min(from + count, this.#rows.length);
    for (const [index, node] of this.#drawn) {
      if (index >= from && index < to) continue;
      this.#keepFocusFrom(node);
      node.remove();
      this.#drawn.delete(index);
    }
    // Go backwards, so that each new row can be inserted before the next one.
    for (let index = to - 1; index >= from; index--) {
      const node = this.#drawn.get(index) ?? this.#addRow(index);
      node.ariaSelected = String(index === this.#selected);
    }
    if (this.#listener.hasCellCursor) this.#drawCursor();
    if (to === this.#rows.length) this.#listener.reachEnd?.();
  }

  #drawCursor() {
    const cell = this.#cursorCell();
    const previous = this.#body.querySelector('.cursor');
    if (cell === previous) return;
    previous?.classList.remove('cursor');
    previous?.removeAttribute('id');
    cell?.classList.add('cursor');
    cell?.setAttribute('id', this.#cursorId);
    this.element.setAttribute('aria-activedescendant', cell ? this.#cursorId : '');
  }

  /** @param {number} index */
  #addRow(index) {
    const row = this.#rows[index];
    const cells = this.#columns.map(({ cell, isNumeric }) =>
      element('div', { role: 'gridcell', class: isNumeric ? 'number' : '' }, cell(row)),
    );
    const node = element('div', { role: 'row', 'aria-rowindex': String(index + 2) }, ...cells);
    node.style.top = `${index * this.#rowHeight}px`;
    if (this.#listener.hasCellCursor) {
      for (const link of node.querySelectorAll('a')) link.tabIndex = -1;
    }
    node.addEventListener('click', (event) => {
      const column = cells.findIndex((cell) => event.composedPath().includes(cell));
      if (column >= 0) this.#column = column;
      this.#choose(index);
      this.#draw();
      this.#listener.open?.(row);
    });
    this.#drawn.set(index, node);
    return this.#body.insertBefore(node, this.#drawn.get(index + 1) ?? null);
  }
}

/** @param {Omit<Column<never>, 'cell' | 'width'>} column */
export function columnHeader({ title, isNumeric, sort, order }) {
  const content = sort ? button([title, order ? icon('down') : null], sort) : title;
  const header = element(
    'div',
    { role: 'columnheader', class: isNumeric ? 'number' : '' },
    content,
  );
  header.ariaSort = order ?? null;
  return header;
}

// The colours of the current theme, read from the style sheet.

const HUES = [255, 60, 165, 15, 300, 110, 215, 345, 85, 190, 40, 275, 140, 235];
// Small offsets in lightness and hue, which distinguish names within one family.
const SHADES = [[0, 0], [0.035, 4], [-0.03, -4], [0.018, -5], [-0.015, 5]]; // prettier-ignore
const FAINT_OPACITY = 0.75;
const MAX_HASHED_LENGTH = 400;

export class Palette {
  #style = getComputedStyle(document.documentElement);
  fontFamily = this.#style.fontFamily;
  background = this.#read('background');
  surface = this.#read('surface');
  raised = this.#read('raised');
  border = this.#read('border');
  grid = this.#read('grid');
  text = this.#read('text');
  muted = this.#read('muted');
  accent = this.#read('accent');
  warning = this.#read('warning');
  tint = this.#read('tint');
  veil = this.#read('veil');
  boxText = this.#read('box-text');
  neutral = this.#read('box-neutral');
  growth = [1, 2, 3, 4].map((step) => this.#read(`growth-${step}`));
  shrinkage = [1, 2, 3, 4].map((step) => this.#read(`shrinkage-${step}`));
  #shades;
  #faint;

  constructor() {
    const [lightness, chroma] = this.#read('box-tone').split(' ').map(Number);
    this.#shades = HUES.map((hue) =>
      SHADES.map(([lighter, turn]) => `oklch(${lightness + lighter} ${chroma} ${hue + turn})`),
    );
    this.#faint = HUES.map((hue) => `oklch(${lightness} ${chroma} ${hue} / ${FAINT_OPACITY})`);
  }

  /**
   * A name gets the same colour in every trace. Names of one `family`, such as a library, share a
   * hue.
   * @param {string | null} name
   * @param {string | null} [family]
   */
  of(name, family) {
    const shades = this.#shades[hashOf(family || name) % HUES.length];
    return shades[family ? hashOf(name) % SHADES.length : 0];
  }

  /** @param {string | null} name */
  faintOf(name) {
    return this.#faint[hashOf(name) % HUES.length];
  }

  /** @param {string} name */
  #read(name) {
    return this.#style.getPropertyValue(`--${name}`).trim();
  }
}

/** @param {string | null} name */
function hashOf(name) {
  const text = name ?? '';
  let hash = 0;
  for (let i = Math.min(text.length, MAX_HASHED_LENGTH); i--; ) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  }
  return hash >>> 4;
}

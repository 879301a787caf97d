// Draws on a canvas. Coordinates are CSS pixels; edges snap to device pixels, and text is shortened
// to fit.
import { Palette } from './palette.js';

const FONT_SIZE = '12px';
const MAX_TEXT_LENGTH = 400;
const MIN_LENGTH_WITH_TAIL = 12;
const MAX_MEASUREMENTS = 20_000;

export class Renderer {
  /** @type {Map<string, number>} */
  #widths = new Map();
  #scale = 1;
  colors = new Palette();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  }

  /**
   * Sizes the canvas for the device pixel ratio, and clears it.
   * @param {number} width
   * @param {number} height
   */
  begin(width, height) {
    const { context } = this;
    const { canvas } = context;
    const scale = (this.#scale = devicePixelRatio);
    const [across, down] = [Math.floor(width * scale), Math.floor(height * scale)];
    if (canvas.width !== across || canvas.height !== down) {
      canvas.width = across;
      canvas.height = down;
    }
    canvas.style.width = `${across / scale}px`;
    canvas.style.height = `${down / scale}px`;
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.textBaseline = 'middle';
    context.font = `${FONT_SIZE} ${this.colors.fontFamily}`;
    this.box(this.colors.background, 0, 0, width, height);
  }

  /**
   * Whether an interval covers at least one device pixel after rounding.
   * @param {number} x
   * @param {number} width
   */
  spansPixel(x, width) {
    return Math.round((x + width) * this.#scale) > Math.round(x * this.#scale);
  }

  /**
   * Fills a rectangle, snapped to device pixels and at least one pixel wide and high.
   * @param {string} color
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  box(color, x, y, width, height) {
    this.context.fillStyle = color;
    this.#fill(x, y, width, height);
  }

  /**
   * Fills many boxes of one height. They are grouped by colour, because changing the fill style
   * costs more than drawing a box.
   * @param {Map<string, {x: number, y: number, width: number}[]>} byColor
   * @param {number} height
   */
  boxes(byColor, height) {
    for (const [color, boxes] of byColor) {
      this.context.fillStyle = color;
      for (const { x, y, width } of boxes) this.#fill(x, y, width, height);
    }
  }

  /**
   * @param {string} color
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  outline(color, x, y, width, height) {
    const { context } = this;
    context.strokeStyle = color;
    context.lineWidth = 2;
    context.strokeRect(Math.round(x), Math.round(y), Math.max(Math.round(width), 2), height);
  }

  /**
   * @param {string} color
   * @param {[x: number, y: number][]} corners
   */
  polygon(color, corners) {
    const { context } = this;
    context.beginPath();
    for (const [x, y] of corners) context.lineTo(x, y);
    context.fillStyle = color;
    context.fill();
  }

  /**
   * Draws as much of `text` as fits in `room` pixels. It is shortened in the middle, since a path
   * or a class often comes before the function's own name.
   * @param {string} color
   * @param {string} text
   * @param {number} x
   * @param {number} middle
   * @param {number} room
   */
  text(color, text, x, middle, room) {
    let length = Math.min(text.length, MAX_TEXT_LENGTH);
    let shown = shortened(text, length);
    for (let width = this.measure(shown); width > room; width = this.measure(shown)) {
      length = Math.min(length - 1, Math.floor((length * room) / width));
      if (length < 2) return;
      shown = shortened(text, length);
    }
    this.context.fillStyle = color;
    this.context.fillText(shown, x, middle + 0.5);
  }

  /**
   * Runs `draw`, clipped to a rectangle.
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {() => void} draw
   */
  within(x, y, width, height, draw) {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    draw();
    context.restore();
  }

  /** @param {string} text */
  measure(text) {
    let width = this.#widths.get(text);
    if (width === undefined) {
      if (this.#widths.size > MAX_MEASUREMENTS) this.#widths.clear();
      width = this.context.measureText(text).width;
      this.#widths.set(text, width);
    }
    return width;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  #fill(x, y, width, height) {
    const scale = this.#scale;
    const left = Math.round(x * scale);
    const top = Math.round(y * scale);
    const across = Math.max(1, Math.round((x + width) * scale) - left);
    const down = Math.max(1, Math.round((y + height) * scale) - top);
    this.context.fillRect(left / scale, top / scale, across / scale, down / scale);
  }
}

/**
 * @param {string} text
 * @param {number} length
 */
function shortened(text, length) {
  if (text.length <= length) return text;
  const tail = length < MIN_LENGTH_WITH_TAIL ? 0 : Math.ceil(length / 2);
  return `${text.slice(0, length - tail)}…${text.slice(text.length - tail)}`;
}

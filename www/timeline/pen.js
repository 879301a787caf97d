// Drawing on the canvas in CSS pixels: the theme's colours, sharp edges and text that fits.

const HUES = [255, 60, 165, 15, 300, 110, 215, 345, 85, 190, 40, 275, 140, 235];
const FONT_SIZE = '11.5px';
const LONGEST_TEXT = 400;
const MOST_MEASUREMENTS = 20_000;

export class Pen {
  /** @type {Map<string, number>} */
  #widths = new Map();
  #scale = 1;
  #theme;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    this.#theme = readTheme();
  }

  get colors() {
    return this.#theme.colors;
  }

  rereadTheme() {
    this.#theme = readTheme();
  }

  /**
   * Sizes the canvas for the screen's density, and clears it.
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
    context.font = `${FONT_SIZE} ${this.#theme.fontFamily}`;
    this.box(this.colors.background, 0, 0, width, height);
  }

  /**
   * One name has one colour, in every trace.
   * @param {string | null} name
   */
  colorOf(name) {
    const text = name ?? '';
    let hash = 0;
    for (let i = Math.min(text.length, LONGEST_TEXT); i--; ) {
      hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
    }
    return this.#theme.palette[(hash >>> 4) % HUES.length];
  }

  /**
   * Fills whole device pixels, at least one each way.
   * @param {string} color
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  box(color, x, y, width, height) {
    const scale = this.#scale;
    const left = Math.round(x * scale);
    const top = Math.round(y * scale);
    const across = Math.max(1, Math.round((x + width) * scale) - left);
    const down = Math.max(1, Math.round((y + height) * scale) - top);
    this.context.fillStyle = color;
    this.context.fillRect(left / scale, top / scale, across / scale, down / scale);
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
   * Writes as much of `text` as fits in `room`.
   * @param {string} color
   * @param {string} text
   * @param {number} x
   * @param {number} middle
   * @param {number} room
   */
  text(color, text, x, middle, room) {
    let shown = text.slice(0, LONGEST_TEXT);
    let length = shown.length;
    for (let width = this.measure(shown); width > room; width = this.measure(shown)) {
      length = Math.min(length - 1, Math.floor((length * room) / width));
      if (length < 2) return;
      shown = `${text.slice(0, length)}…`;
    }
    this.context.fillStyle = color;
    this.context.fillText(shown, x, middle + 0.5);
  }

  /**
   * Runs `draw` with everything outside a rectangle protected.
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
      if (this.#widths.size > MOST_MEASUREMENTS) this.#widths.clear();
      width = this.context.measureText(text).width;
      this.#widths.set(text, width);
    }
    return width;
  }
}

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  return {
    fontFamily: style.fontFamily,
    palette: HUES.map((hue) => `oklch(${read('slice-tone')} ${hue})`),
    colors: {
      background: read('background'),
      surface: read('surface'),
      border: read('border'),
      grid: read('grid'),
      text: read('text'),
      muted: read('muted'),
      warning: read('warning'),
      sliceText: read('slice-text'),
    },
  };
}

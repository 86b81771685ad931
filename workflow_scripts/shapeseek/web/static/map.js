// The map. Dots are written straight into pixels, which stays smooth with 100,000 of them and needs no WebGL.
// Where there is room, a thumbnail takes a dot's place.

import { thumbnail } from "./api.js";

const PICTURE = 56;
const MOST_WITH_PICTURES = 3000; // shapes in view
const MOST_KEPT = 2000;

function packedColour(hue) {
  const [red, green, blue] = [0, 1, 2].map((part) => 140 + 75 * Math.cos(2 * Math.PI * (hue - part / 3)));
  return (255 << 24) | (blue << 16) | (green << 8) | red;
}

export class ShapeMap {
  places = new Float32Array();
  centre = [0.5, 0.5];
  zoom = 1;
  marked = [];
  pictures = new Map();
  pictured = [];

  constructor(canvas, onHover, onPick) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    new ResizeObserver(() => this.redraw()).observe(canvas);
    const pointers = new Map();
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      travelled = 0;
    };
    canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
      const last = pointers.get(pointerId);
      if (!last) return onHover(this.shapeAt(x, y), x, y);
      pointers.set(pointerId, [x, y]);
      travelled += Math.hypot(x - last[0], y - last[1]);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      const from = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
      if (other) this.zoomAt(...other, from([x, y]) / from(last));
      else this.pan(x - last[0], y - last[1]);
      onHover(-1);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      pointers.delete(event.pointerId);
      const id = travelled < 5 ? this.shapeAt(event.offsetX, event.offsetY) : -1;
      if (id >= 0) onPick(id);
    };
    canvas.onpointerleave = () => onHover(-1);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoomAt(event.offsetX, event.offsetY, Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)));
      onHover(-1);
    };
    canvas.ondblclick = () => {
      [this.centre, this.zoom] = [[0.5, 0.5], 1];
      this.redraw();
    };
  }

  show(places) {
    this.places = places;
    this.colours = Int32Array.from({ length: places.length / 3 }, (_, id) => packedColour(places[3 * id + 2]));
    this.redraw();
  }

  mark(ids) {
    this.marked = ids;
    if (ids.length && this.places.length) {
      const [x, y] = this.position(ids[0]);
      const { clientWidth: width, clientHeight: height } = this.canvas;
      if (x < 0 || y < 0 || x > width || y > height) this.pan(width / 2 - x, height / 2 - y);
    }
    this.redraw();
  }

  // The pixels in a unit of the map, and where its origin lies.
  get view() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = this.zoom * Math.max(50, Math.min(width, height) - 1.5 * PICTURE);
    return [scale, width / 2 - this.centre[0] * scale, height / 2 - this.centre[1] * scale];
  }

  position(id, [scale, left, top] = this.view) {
    return [left + this.places[3 * id] * scale, top + this.places[3 * id + 1] * scale];
  }

  pan(right, down) {
    const [scale] = this.view;
    this.centre = [this.centre[0] - right / scale, this.centre[1] - down / scale];
    this.redraw();
  }

  zoomAt(x, y, factor) {
    factor = Math.min(2000, Math.max(0.5, this.zoom * factor)) / this.zoom;
    this.zoom *= factor;
    this.pan((1 - factor) * (x - this.canvas.clientWidth / 2), (1 - factor) * (y - this.canvas.clientHeight / 2));
  }

  shapeAt(x, y) {
    const covering = this.pictured.find((item) => Math.max(Math.abs(item.x - x), Math.abs(item.y - y)) < 0.4 * PICTURE);
    if (covering) return covering.id;
    const [scale, left, top] = this.view;
    let [found, least] = [-1, 12 ** 2];
    for (let at = 0; at < this.places.length; at += 3) {
      const square = (left + this.places[at] * scale - x) ** 2 + (top + this.places[at + 1] * scale - y) ** 2;
      if (square < least) [found, least] = [at / 3, square];
    }
    return found;
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { canvas, context } = this;
    const ratio = Math.min(2, devicePixelRatio);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * ratio)));
    if (this.image?.width !== width || this.image?.height !== height) {
      [canvas.width, canvas.height, this.image] = [width, height, new ImageData(width, height)];
    }
    const inView = this.drawDots(ratio);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    const marked = this.places.length ? this.marked : [];
    this.drawPictures(inView.length > MOST_WITH_PICTURES ? marked.slice(0, 1) : [...marked, ...inView]);
    for (const id of [...marked].reverse()) {
      context.beginPath();
      context.arc(...this.position(id), id === marked[0] ? 7 : 4, 0, 2 * Math.PI);
      [context.fillStyle, context.strokeStyle, context.lineWidth] = [id === marked[0] ? "#d63b2f" : "#1f6fd0", "white", 1.5];
      context.fill();
      context.stroke();
    }
  }

  drawDots(ratio) {
    const { places, colours, image } = this;
    const { width, height } = image;
    const pixels = new Int32Array(image.data.buffer).fill(-1);
    const [scale, left, top] = this.view.map((length) => length * ratio);
    const side = Math.round(ratio * Math.min(5, Math.max(1.5, (400 * this.zoom) / Math.sqrt(places.length))));
    const inView = [];
    for (let id = 0; id < places.length / 3; id++) {
      const x = Math.round(left + places[3 * id] * scale - side / 2);
      const y = Math.round(top + places[3 * id + 1] * scale - side / 2);
      if (x < 0 || y < 0 || x + side > width || y + side > height) continue;
      if (inView.length <= MOST_WITH_PICTURES) inView.push(id);
      for (let row = y; row < y + side; row++) {
        for (let column = x; column < x + side; column++) pixels[row * width + column] = colours[id];
      }
    }
    this.context.putImageData(image, 0, 0);
    return inView;
  }

  drawPictures(ids) {
    const view = this.view;
    this.pictured = [];
    for (const id of ids) {
      const [x, y] = this.position(id, view);
      if (this.pictured.every((other) => Math.max(Math.abs(other.x - x), Math.abs(other.y - y)) > 0.85 * PICTURE)) {
        this.pictured.push({ id, x, y });
        const picture = this.pictures.get(id);
        if (picture?.naturalWidth) this.context.drawImage(picture, x - PICTURE / 2, y - PICTURE / 2, PICTURE, PICTURE);
      }
    }
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.fetchPictures(), 120); // not while the view is still moving
  }

  fetchPictures() {
    for (const { id } of this.pictured.filter((item) => !this.pictures.has(item.id))) {
      this.pictures.set(id, Object.assign(new Image(), { src: thumbnail(id), onload: () => this.redraw() }));
      if (this.pictures.size > MOST_KEPT) this.pictures.delete(this.pictures.keys().next().value);
    }
  }
}

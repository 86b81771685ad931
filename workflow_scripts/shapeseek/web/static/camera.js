// An orthographic camera that several views can share, and the mouse, touch and keyboard gestures that move it.

const TURN = 0.008; // radians for each pixel that the pointer moves
const KEY_STEP = 24; // an arrow key does what a drag of this many pixels does
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

const mix = (u, a, v, b) => u.map((value, axis) => a * value + b * v[axis]);

// It sends a "change" event whenever it moves.
export class Camera extends EventTarget {
  // The scene lies within `radius` of the origin. The rows of `axes` point right, up and towards the viewer at first.
  constructor(radius, axes) {
    super();
    this.radius = radius;
    this.firstAxes = axes;
    this.reset();
  }

  reset() {
    this.axes = this.firstAxes;
    this.lookAt([0, 0, 0], this.radius);
  }

  // Fill the view with the ball of this centre and radius, and turn about that centre from now on.
  lookAt(centre, radius) {
    this.centre = centre;
    this.span = 2.1 * radius; // the length that fits into the shorter side of a view
    this.zoom(1);
  }

  turn(rightwards, downwards) {
    let [right, up, back] = this.axes;
    const rotated = (u, v, angle) => [mix(u, Math.cos(angle), v, Math.sin(angle)), mix(u, -Math.sin(angle), v, Math.cos(angle))];
    [right, back] = rotated(right, back, rightwards);
    [back, up] = rotated(back, up, downwards);
    this.axes = [right, up, back];
    this.dispatchEvent(new Event("change"));
  }

  // The distances are shares of the shorter side of a view.
  pan(rightwards, downwards) {
    this.centre = mix(this.centre, 1, mix(this.axes[0], -rightwards, this.axes[1], downwards), this.span);
    this.dispatchEvent(new Event("change"));
  }

  zoom(factor) {
    this.span = Math.min(8 * this.radius, Math.max(this.radius / 2000, this.span / factor));
    this.dispatchEvent(new Event("change"));
  }
}

// Dragging turns, and dragging with Shift, the right button or two fingers pans. The wheel and a pinch zoom.
// The arrow keys do as dragging does, + and - zoom, and 0 resets.
export function steer(camera, element) {
  const pointers = new Map();
  const pan = (x, y) => {
    const side = Math.min(element.clientWidth, element.clientHeight);
    camera.pan(x / side, y / side);
  };
  const drag = (x, y, pans) => (pans ? pan(x, y) : camera.turn(TURN * x, TURN * y));

  element.tabIndex = 0;
  element.style.touchAction = "none";
  element.oncontextmenu = (event) => event.preventDefault();
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  element.onpointerup = element.onpointercancel = (event) => pointers.delete(event.pointerId);
  element.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (!other) return drag(x, y, event.shiftKey || event.buttons > 1);
    const apart = (pointer) => Math.max(1, Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY));
    pan(x / 2, y / 2);
    camera.zoom(apart(event) / apart(last));
  };
  element.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
    camera.zoom(Math.exp(-Math.max(-200, Math.min(200, pixels)) / 600));
  };
  element.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) drag(...ARROWS[event.key].map((step) => KEY_STEP * step), event.shiftKey);
    else if (event.key in ZOOM_KEYS) camera.zoom(ZOOM_KEYS[event.key]);
    else if (event.key === "0") camera.reset();
    else return;
    event.preventDefault();
  };
}

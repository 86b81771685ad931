// A shape that can be turned by dragging. It is drawn in software, because remote desktops often lack WebGL.

const LIGHT = [-0.35, 0.55, 0.76];

export class Viewer {
  mesh = null;

  constructor(canvas) {
    this.context = canvas.getContext("2d");
    this.image = new ImageData(canvas.width, canvas.height);
    this.depths = new Float32Array(canvas.width * canvas.height);
    let last = null;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      last = event;
    };
    canvas.onpointerup = canvas.onpointercancel = () => (last = null);
    canvas.onpointermove = (event) => {
      if (!last) return;
      this.azimuth -= (event.clientX - last.clientX) / 80;
      this.elevation += (event.clientY - last.clientY) / 80;
      last = event;
      this.redraw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom = Math.min(8, Math.max(1, this.zoom * Math.exp(-Math.sign(event.deltaY) / 8)));
      this.redraw();
    };
  }

  show(buffer) {
    const count = buffer && new DataView(buffer).getUint32(0, true);
    this.mesh = buffer && { vertices: new Float32Array(buffer, 4, 3 * count), faces: new Uint32Array(buffer, 4 + 12 * count) };
    [this.azimuth, this.elevation, this.zoom] = [0.61, 0.44, 1];
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      const pixels = new Int32Array(this.image.data.buffer).fill(0);
      if (this.mesh) this.draw(pixels, this.projected(), this.mesh.faces);
      this.context.putImageData(this.image, 0, 0);
    });
  }

  // Each vertex in pixels: to the right, down, and towards the viewer.
  projected() {
    const { vertices } = this.mesh;
    const [middle, seen] = [this.image.width / 2, new Float32Array(vertices.length)];
    const scale = 0.98 * middle * this.zoom;
    const [cos, sin] = [Math.cos(this.azimuth), Math.sin(this.azimuth)];
    const [level, rise] = [Math.cos(this.elevation), Math.sin(this.elevation)];
    for (let at = 0; at < vertices.length; at += 3) {
      const forward = sin * vertices[at] - cos * vertices[at + 1];
      seen[at] = middle + scale * (cos * vertices[at] + sin * vertices[at + 1]);
      seen[at + 1] = middle - scale * (level * vertices[at + 2] - rise * forward);
      seen[at + 2] = scale * (level * forward + rise * vertices[at + 2]);
    }
    return seen;
  }

  draw(pixels, seen, faces) {
    const size = this.image.width;
    const depths = this.depths.fill(-Infinity);
    for (let face = 0; face < faces.length; face += 3) {
      const a = 3 * faces[face], b = 3 * faces[face + 1], c = 3 * faces[face + 2];
      const x = seen[a], y = seen[a + 1], z = seen[a + 2];
      const ux = seen[b] - x, uy = seen[b + 1] - y, uz = seen[b + 2] - z;
      const vx = seen[c] - x, vy = seen[c + 1] - y, vz = seen[c + 2] - z;
      const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
      if (nz === 0) continue;
      const lit = (Math.sign(nz) * (nx * LIGHT[0] - ny * LIGHT[1] + nz * LIGHT[2])) / Math.sqrt(nx * nx + ny * ny + nz * nz);
      const shade = 0.3 + 0.7 * Math.max(0, lit);
      const colour = (255 << 24) | ((245 * shade) << 16) | ((205 * shade) << 8) | (165 * shade);
      const left = Math.max(0, Math.ceil(x + Math.min(0, ux, vx))), right = Math.min(size - 1, x + Math.max(0, ux, vx));
      const bottom = Math.min(size - 1, y + Math.max(0, uy, vy));
      for (let row = Math.max(0, Math.ceil(y + Math.min(0, uy, vy))); row <= bottom; row++) {
        for (let column = left; column <= right; column++) {
          const s = ((column - x) * vy - (row - y) * vx) / nz, t = ((row - y) * ux - (column - x) * uy) / nz;
          const depth = z + s * uz + t * vz, at = row * size + column;
          if (s >= 0 && t >= 0 && s + t <= 1 && depth > depths[at]) {
            depths[at] = depth;
            pixels[at] = colour;
          }
        }
      }
    }
  }
}

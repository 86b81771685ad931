// Draws meshes and point clouds on a canvas with WebGL 2. Views that share a camera turn together.
//
// A mesh is { vertices, faces, edges, values, normals }. `vertices` is a Float32Array with three numbers for each vertex. `faces`
// and `edges` are Uint32Arrays of vertex numbers, and a mesh without faces is drawn as points. `values` is a Float32Array
// with a number from 0 to 1 for each vertex. Points are shaded if they have `normals`, three numbers each.
// All but `vertices` may be left out.
//
// A layer is { mesh, colours, opacity, marked }. `colours` holds the "#rrggbb" of the values 0 and 1, or one colour for
// all. A marked layer is drawn over surfaces that it coincides with, and shows faintly through those that hide it.

import { steer } from "./camera.js";

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in float value;
layout(location = 2) in vec3 normal;
uniform mat3 axes;
uniform vec3 centre, stretch;
uniform float lift, pointSize;
out vec3 seen, facing;
out float share;
void main() {
  seen = (position - centre) * axes;
  share = value;
  facing = normal * axes;
  gl_Position = vec4(seen.xy * stretch.xy, (position * axes).z * stretch.z - lift, 1);
  gl_PointSize = pointSize;
}`;

// A face's normal comes from how the position changes between pixels, so the order of its corners does not matter.
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 seen, facing;
in float share;
uniform vec3 low, high;
uniform float opacity, shading;
out vec4 colour;
void main() {
  float light = 1.0;
  if (shading > 0.0) {
    vec3 across = dFdx(seen), up = dFdy(seen);
    vec3 normal = facing == vec3(0) ? normalize(cross(normalize(across), normalize(up))) : facing * sign(facing.z);
    light -= shading * (1.0 - max(0.0, dot(normal, vec3(-0.35, 0.55, 0.76))));
  }
  colour = vec4(mix(low, high, clamp(share, 0.0, 1.0)) * light, 1) * opacity;
}`;

const EDGE_COLOUR = "#1c2530";
const SHOWS_THROUGH = 0.22; // the opacity of a marked layer where it is hidden

const rgb = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);

// It sends a "draw" event after each frame. The constructor throws if the browser has no WebGL 2.
export class View extends EventTarget {
  layers = [];

  constructor(canvas, camera) {
    super();
    this.canvas = canvas;
    this.camera = camera;
    // The picture is kept between frames, so that it can be printed and saved.
    this.gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
    if (!this.gl) throw new Error("This browser has no WebGL 2.");
    this.#start();
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => this.#start());
    camera.addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(canvas);
    steer(camera, canvas);
  }

  // The length in the scene that one CSS pixel stands for.
  get pixel() {
    return this.camera.span / Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
  }

  // Draw these layers from now on, and free the meshes that are no longer among them.
  show(layers) {
    this.layers = layers;
    const kept = new Set(layers.map((layer) => layer.mesh));
    for (const [mesh, buffers] of this.uploaded) {
      if (kept.has(mesh)) continue;
      Object.values(buffers).forEach((buffer) => this.gl.deleteBuffer(buffer));
      this.uploaded.delete(mesh);
    }
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (!this.canvas.clientWidth || !this.canvas.clientHeight || this.gl.isContextLost()) return;
      this.#draw();
      this.dispatchEvent(new Event("draw"));
    });
  }

  #start() {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    const names = ["axes", "centre", "stretch", "lift", "pointSize", "low", "high", "opacity", "shading"];
    this.uniforms = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
    this.uploaded = new Map();
    [gl.DEPTH_TEST, gl.BLEND, gl.POLYGON_OFFSET_FILL].forEach((feature) => gl.enable(feature));
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.enableVertexAttribArray(0);
    this.redraw();
  }

  #draw() {
    const { gl, canvas, camera, uniforms, layers } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(uniforms.axes, false, camera.axes.flat());
    gl.uniform3fv(uniforms.centre, camera.centre);
    gl.uniform3f(uniforms.stretch, 2 / (this.pixel * canvas.clientWidth), 2 / (this.pixel * canvas.clientHeight), -0.9 / camera.radius);

    const isOpaque = ({ opacity = 1 }) => opacity === 1;
    gl.depthFunc(gl.LEQUAL);
    for (const layer of layers.filter(isOpaque)) this.#fill(layer, 1);
    gl.depthMask(false);
    for (const layer of layers.filter((layer) => !isOpaque(layer))) this.#fill(layer, layer.opacity);
    for (const layer of layers.filter(({ mesh }) => mesh.edges?.length)) this.#outline(layer);
    gl.depthFunc(gl.GREATER);
    for (const layer of layers.filter(({ marked }) => marked)) this.#fill(layer, SHOWS_THROUGH * (layer.opacity ?? 1));
  }

  #fill({ mesh, colours, marked }, opacity) {
    const { gl, uniforms } = this;
    const isCloud = !mesh.faces?.length;
    this.#use(mesh, "faces", colours, opacity, isCloud && !mesh.normals ? 0 : marked ? 0.4 : 0.6);
    gl.uniform1f(uniforms.lift, marked ? (isCloud ? 1e-3 : 2e-5) : 0);
    gl.uniform1f(uniforms.pointSize, (marked ? 3.5 : 2) * devicePixelRatio);
    gl.polygonOffset(marked ? 0.5 : 1, 1);
    if (isCloud) gl.drawArrays(gl.POINTS, 0, mesh.vertices.length / 3);
    else gl.drawElements(gl.TRIANGLES, mesh.faces.length, gl.UNSIGNED_INT, 0);
  }

  #outline({ mesh, opacity = 1 }) {
    this.#use(mesh, "edges", [EDGE_COLOUR], 0.25 + 0.45 * opacity, 0);
    this.gl.uniform1f(this.uniforms.lift, 4e-5);
    this.gl.polygonOffset(0, 0); // some drivers apply it to lines too
    this.gl.drawElements(this.gl.LINES, mesh.edges.length, this.gl.UNSIGNED_INT, 0);
  }

  // Prepare to draw a mesh's "faces" or "edges".
  #use(mesh, elements, colours, opacity, shading) {
    const { gl, uniforms } = this;
    this.#bind(mesh, "vertices", gl.ARRAY_BUFFER);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    for (const [location, name, size] of [[1, "values", 1], [2, "normals", 3]]) {
      gl.disableVertexAttribArray(location);
      if (!mesh[name]?.length) continue;
      this.#bind(mesh, name, gl.ARRAY_BUFFER);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
      gl.enableVertexAttribArray(location);
    }
    if (mesh[elements]?.length) this.#bind(mesh, elements, gl.ELEMENT_ARRAY_BUFFER);
    gl.uniform3fv(uniforms.low, rgb(colours[0]));
    gl.uniform3fv(uniforms.high, rgb(colours.at(-1)));
    gl.uniform1f(uniforms.opacity, opacity);
    gl.uniform1f(uniforms.shading, shading);
  }

  // Bind one array of a mesh, which is sent to the graphics card when it is first used.
  #bind(mesh, name, target) {
    if (!this.uploaded.has(mesh)) this.uploaded.set(mesh, {});
    const buffers = this.uploaded.get(mesh);
    const isNew = !buffers[name];
    this.gl.bindBuffer(target, (buffers[name] ??= this.gl.createBuffer()));
    if (isNew) this.gl.bufferData(target, mesh[name], this.gl.STATIC_DRAW);
  }
}

// Keep `element` as wide as a round length in the view, and labelled with that length. `units` may be null.
export function addRuler(view, element, units) {
  view.addEventListener("draw", () => {
    const longest = Math.min(140, view.canvas.clientWidth / 3) * view.pixel;
    const power = 10 ** Math.floor(Math.log10(longest));
    const length = power * ([5, 2].find((digit) => digit * power <= longest) ?? 1);
    element.style.width = `${length / view.pixel}px`;
    element.textContent = `${Number(length.toPrecision(1))} ${units ?? ""}`.trim();
  });
}

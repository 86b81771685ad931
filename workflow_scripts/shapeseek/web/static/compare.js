// The page of `shapeseek compare`. Its meshes come from the JSON in #scene, which `web/compare_page.py` writes.

import { Camera } from "./camera.js";
import { View, addRuler } from "./view.js";

const GREY = ["#d3d8de"];
const GHOST = 0.13; // the opacity of each part while they are laid over each other
const FADED = 0.15; // the opacity of the other regions while one is chosen

const all = (selector) => [...document.querySelectorAll(selector)];
const scene = JSON.parse(document.querySelector("#scene").textContent);

function decoded(mesh) {
  const bytes = (text) => {
    const letters = atob(text);
    const numbers = new Uint8Array(letters.length);
    for (let at = 0; at < letters.length; at++) numbers[at] = letters.charCodeAt(at);
    return numbers.buffer;
  };
  const typed = (name, buffer) => (["faces", "edges"].includes(name) ? new Uint32Array(buffer) : new Float32Array(buffer));
  return Object.fromEntries(Object.entries(mesh).map(([name, text]) => [name, typed(name, bytes(text))]));
}

// The colours of what only A has and of what only B has, as the legend shows them.
const style = getComputedStyle(document.documentElement);
const ramps = ["a", "b"].map((side) => ["near", "far"].map((end) => style.getPropertyValue(`--${side}-${end}`).trim()));
const parts = scene.parts.map(decoded);
const pieces = scene.pieces.map((piece) => ({ ...piece, mesh: decoded(piece.mesh) }));
const camera = new Camera(scene.radius, scene.axes);
const state = { overlaid: false, chosen: null };

// The layers of one part (0 for A, 1 for B), and of what only that part has.
function layersOf(side) {
  const own = pieces.filter((piece) => piece.side === side);
  const opacity = (piece) => (state.chosen === null || state.chosen === piece.region ? 1 : FADED);
  const isCloud = !parts[side].faces;
  return [
    { mesh: parts[side], colours: GREY, opacity: state.overlaid && !isCloud ? GHOST : 1 },
    ...own.map((piece) => ({ mesh: piece.mesh, colours: ramps[side], opacity: opacity(piece), marked: true })),
  ];
}

function start(views) {
  const update = (change) => {
    Object.assign(state, change);
    document.body.classList.toggle("overlaid", state.overlaid);
    all("[data-overlaid]").forEach((button) => button.setAttribute("aria-pressed", button.dataset.overlaid === `${state.overlaid}`));
    all("#regions button").forEach((button, at) => button.setAttribute("aria-pressed", at === state.chosen));
    views[0].show(state.overlaid ? [...layersOf(0), ...layersOf(1)] : layersOf(0));
    views[1].show(layersOf(1));
  };
  const choose = (chosen) => {
    update({ chosen });
    if (chosen === null) return camera.reset();
    const { centre, radius } = scene.regions[chosen];
    camera.lookAt(centre, Math.min(scene.radius, 2.5 * radius));
    document.querySelector("#views").scrollIntoView({ block: "nearest" });
  };
  all("[data-overlaid]").forEach((button) => (button.onclick = () => update({ overlaid: button.dataset.overlaid === "true" })));
  all("[data-zoom]").forEach((button) => (button.onclick = () => camera.zoom(Number(button.dataset.zoom))));
  all("#regions tbody tr").forEach((row, at) => (row.onclick = () => choose(at === state.chosen ? null : at)));
  document.querySelector("#reset").onclick = () => choose(null);
  views.forEach((view, at) => addRuler(view, all(".ruler")[at], scene.units));
  update({});
}

function openViews() {
  try {
    return all("#views canvas").map((canvas) => new View(canvas, camera));
  } catch {
    return null;
  }
}

const views = openViews();
if (views) start(views);
else document.body.classList.add("without-webgl");

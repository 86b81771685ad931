// The page's controls. Names and labels only ever enter it as text nodes.

import { ask, connect, thumbnail } from "./api.js";
import { ShapeMap } from "./map.js";
import { Viewer } from "./viewer.js";

const MATCHES = 24;
const part = (id) => document.getElementById(id);
const viewer = new Viewer(part("viewer"));
const map = new ShapeMap(part("map"), hover, searchFrom);
let repeatSearch = () => {};
let hovered = -1;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const note = (text) => element("small", {}, text);
const title = (path) => element("b", {}, ...path.split(/(?<=[/_])/).flatMap((piece) => [piece, element("wbr", {})]));
const named = (shape) => (shape.part ? `${shape.path} (${shape.part})` : shape.path);
const picture = (src) => element("img", { src, alt: "" });
const rounded = (number) => number.toLocaleString("en", { maximumSignificantDigits: 4 });
const sides = (size) => size.dimensions.map(rounded).join(" × ") + (size.units ? " mm" : "");

function tell(message) {
  Object.assign(part("notice"), { textContent: message, hidden: !message });
}

// A runner that shows a result only if no later request of its kind has begun.
function latest() {
  let count = 0;
  return async (request, show) => {
    const own = ++count;
    try {
      const result = await request;
      if (own === count) show(result);
    } catch (error) {
      if (own === count) tell(error.message);
    }
  };
}
const [searching, turning, finding] = [latest(), latest(), latest()];

async function hover(id, x, y) {
  const tip = part("tip");
  const { clientWidth: width, clientHeight: height } = part("map");
  tip.hidden = id < 0;
  part("map").style.cursor = id < 0 ? "" : "pointer";
  tip.style.left = `${x + 200 > width ? x - 192 : x + 16}px`;
  tip.style.top = `${Math.max(4, Math.min(y + 16, height - 250))}px`;
  const isNew = id >= 0 && id !== hovered;
  hovered = id;
  if (!isNew) return;
  tip.replaceChildren(picture(thumbnail(id)));
  const shape = await ask(`shapes/${id}`).catch(() => null);
  if (shape && hovered === id) tip.replaceChildren(tip.firstChild, title(named(shape)), note(sides(shape.size)));
}

function inspect(match) {
  const { area, volume, units } = match.size;
  const facts = [
    sides(match.size),
    area && `Area ${rounded(area)}${units ? " mm²" : ""}`,
    volume && `Volume ${rounded(volume)}${units ? " mm³" : ""}`,
    match.label && `Label: ${match.label}`,
    ...match.copies.map((copy) => `= ${copy}`),
    ...match.used_in.map((use) => `in ${named(use)} ×${use.count}`),
  ];
  const onward = element("button", { onclick: () => searchFrom(match.id) }, "Find shapes like this");
  part("facts").replaceChildren(title(named(match)), ...facts.filter(Boolean).map(note), onward, note("Drag the shape to turn it."));
  part("stage").hidden = false;
  for (const card of part("matches").children) card.classList.toggle("chosen", card.shape === match.id);
  viewer.show(null);
  turning(ask(`shapes/${match.id}/mesh`), (mesh) => viewer.show(mesh));
}

function card(match) {
  const verdict = [null, "same shape", "different"].includes(match.relation) ? match.closeness : match.relation;
  const badge = element("span", { className: `badge ${match.closeness}` }, `${verdict} · ${match.distance.toFixed(3)}`);
  const copies = match.copies.length ? [note(`and ${match.copies.length} more file${match.copies.length > 1 ? "s" : ""}`)] : [];
  const onclick = () => {
    inspect(match);
    part("stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  const properties = { className: "card", shape: match.id, onclick, ondblclick: () => searchFrom(match.id) };
  return element("button", properties, picture(thumbnail(match.id)), badge, title(named(match)), note(sides(match.size)), ...copies);
}

function showAnswer(answer) {
  const own = answer.picture
    ? [element("div", { className: "card" }, picture(`data:image/png;base64,${answer.picture}`), element("span", { className: "badge query" }, "your file"), note(sides(answer.size)))]
    : [];
  part("welcome").hidden = part("stage").hidden = true;
  part("heading").textContent = `Most like ${answer.query}`;
  part("matches").replaceChildren(...own, ...answer.matches.map(card));
  const nothing = answer.nothing_close && `Nothing in the collection is ${answer.matches.length ? "close" : "of that size"}.`;
  const unverified = answer.unverified.length && `Not verified against ${answer.unverified.slice(0, 3).join(", ")}: the files are out of reach.`;
  tell([nothing, unverified].filter(Boolean).join(" "));
  map.mark(answer.matches.map((match) => match.id));
  if (answer.matches.length) inspect(answer.matches[0]);
}

function search(path, parameters, options) {
  repeatSearch = () => searching(ask(path, { ...parameters, k: MATCHES, size_within: part("size").value }, options), showAnswer);
  part("names").hidden = true;
  repeatSearch();
}

function searchFrom(id) {
  history.pushState(null, "", `#${id}`);
  search(`shapes/${id}/neighbours`);
}

function searchWith(file) {
  if (!file) return;
  tell(`Searching with ${file.name}…`);
  search("query", { name: file.name }, { method: "POST", body: file });
}

function followAddress() {
  if (/^#\d+$/.test(location.hash)) search(`shapes/${location.hash.slice(1)}/neighbours`);
}

function findByName(then = () => {}) {
  finding(ask("shapes", { name: part("name").value }), (found) => {
    const choices = found.map((shape) => element("button", { onclick: () => searchFrom(shape.id) }, picture(thumbnail(shape.id)), named(shape)));
    part("names").replaceChildren(...(found.length ? choices : [element("p", {}, "No file has that in its name.")]));
    part("names").hidden = !part("name").value;
    then(choices);
  });
}

part("name").oninput = part("name").onfocus = () => findByName();
part("finder").onkeydown = ({ key, target }) => {
  if (key === "Enter" && target === part("name")) findByName((choices) => choices[0]?.click());
  if (key === "ArrowDown") (target === part("name") ? part("names").firstChild : target.nextSibling)?.focus();
  if (key === "ArrowUp") (target.previousElementSibling ?? part("name")).focus();
  if (key === "Escape") part("names").hidden = true;
};
part("size").onchange = () => repeatSearch();
part("choose").onclick = () => part("file").click();
part("file").onchange = ({ target }) => {
  searchWith(target.files[0]);
  target.value = "";
};
document.onpointerdown = ({ target }) => (part("names").hidden ||= !part("finder").contains(target));
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") searchWith(event.dataTransfer.files[0]);
};
window.onpopstate = followAddress;

try {
  const about = await connect();
  document.title = `${about.name} – shapeseek`;
  part("about").textContent = `${about.name} · ${about.shapes.toLocaleString("en")} shapes · ${about.method}`;
  part("file").accept = about.formats.join(",");
  followAddress();
  map.show(new Float32Array(await ask("map")));
  part("hint").textContent = "Drag to pan, scroll to zoom, double-click to see all.";
} catch (error) {
  tell(error.message);
}

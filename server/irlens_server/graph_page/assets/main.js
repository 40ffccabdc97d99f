// Holds what the user has chosen, and redraws when it changes.

import { showDetails } from "details";
import { draw } from "drawing";
import { byId } from "elements";
import { callGraph, controlFlow } from "graphs";
import { showLegend } from "legend";
import { Scene } from "scene";
import { enableSearch } from "search";
import { fit, follow, keepInSight } from "viewport";

// Beyond this, laying out a whole function can take seconds.
const MOST_BLOCKS = 200;
const DOUBLE_CLICK_MS = 300;

function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// `main`, or else the function with the most dynamic calls.
function startingPoints(functions) {
  const dynamic = (fn) => fn.links.filter(([, kind]) => kind !== "static" && kind !== "makes").length;
  const interest = functions.map((fn) => (!fn.defined ? -1 : ["main.main", "main"].includes(fn.name) ? Infinity : dynamic(fn)));
  return functions.length ? [interest.indexOf(interest.reduce((one, other) => Math.max(one, other)))] : [];
}

const data = await unpacked(byId("data").textContent);
const { functions } = data;
let centres = data.centres.length ? data.centres : startingPoints(functions);
let selected = centres[0];
let mode, scene, frames, opening;

const hasBlocks = (id) => Boolean(functions[id]?.blocks.length);

function select({ id, row }, shape, frame) {
  selected = id;
  document.querySelector(".selected")?.classList.remove("selected");
  shape?.classList.add("selected");
  byId("flow").disabled = !hasBlocks(id);
  const open = () => {
    showDetails(functions[id], row);
    if (frame) keepInSight(frame);
  };
  clearTimeout(opening);
  // The pane may cover the box, and would take the second half of a double click.
  if (frame && byId("details").hidden) opening = setTimeout(open, DOUBLE_CLICK_MS);
  else open();
}

function centreOn(id, wantedMode) {
  centres = [id];
  selected = id;
  clearTimeout(opening);
  byId("details").hidden = true;
  start(wantedMode);
}

function expand(id, side) {
  const before = frames.get(id);
  scene.expand(id, side);
  redraw();
  follow(before, frames.get(id));
}

function redraw() {
  byId("status").textContent = `${scene.shown.size} of ${scene.graph.size} ${scene.graph.noun}`;
  byId("all").hidden = mode !== "flow" || scene.shown.size === scene.graph.size || scene.graph.size > MOST_BLOCKS;
  showLegend(mode, new Set(scene.links().map((link) => link.kind)));
  if (scene.shown.size) frames = draw(scene, { select, expand, enter: (id) => mode === "calls" && centreOn(id, mode) });
}

function start(wantedMode) {
  mode = hasBlocks(selected) ? wantedMode : "calls";
  const filters = { stubs: byId("stubs").checked, runtime: byId("runtime").checked };
  scene = new Scene(mode === "calls" ? callGraph(functions, centres, data.depth, filters) : controlFlow(functions, selected));
  for (const name of ["calls", "flow"]) byId(name).setAttribute("aria-pressed", name === mode);
  byId("flow").disabled = !hasBlocks(selected);
  for (const name of ["filters", "centre"]) byId(name).hidden = mode !== "calls";
  document.title = `${functions[selected]?.label ?? "No functions"} · irlens`;
  redraw();
  if (scene.shown.size) fit(frames.get(scene.graph.centres[0]));
}

enableSearch(functions, (id) => centreOn(id, mode));
for (const name of ["calls", "flow"]) byId(name).addEventListener("click", () => start(name));
for (const name of ["stubs", "runtime"]) byId(name).addEventListener("change", () => start(mode));
byId("centre").addEventListener("click", () => centreOn(selected, mode));
byId("all").addEventListener("click", () => {
  scene.showAll();
  redraw();
  fit();
});
byId("fit").addEventListener("click", () => fit());
start(data.mode);

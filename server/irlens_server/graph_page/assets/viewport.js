// Panning and zooming.

import { byId } from "elements";

const MARGIN = 24;
const CLICK_SLACK = 5;
const SMALLEST_READABLE = 0.7;
const canvas = byId("canvas");
const drawing = byId("drawing");
let view = { x: 0, y: 0, scale: 1 };

function set(changed) {
  view = { ...view, ...changed };
  drawing.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
}

// Shows everything. Given a `focus`, it stops at a readable size and keeps that point in sight instead.
export function fit(focus) {
  const bounds = drawing.getBBox();
  const room = { width: canvas.clientWidth - 2 * MARGIN, height: canvas.clientHeight - 2 * MARGIN };
  const fitting = Math.min(room.width / bounds.width, room.height / bounds.height, 1.15);
  const scale = Math.max(fitting, focus ? SMALLEST_READABLE : 0.01);
  const offset = (axis, extent) => {
    const spare = room[extent] - bounds[extent] * scale;
    const wanted = focus ? room[extent] / 2 - (focus[axis] - bounds[axis]) * scale : 0;
    return MARGIN - bounds[axis] * scale + (spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, wanted)));
  };
  set({ x: offset("x", "width"), y: offset("y", "height"), scale });
}

// Keeps a box where it was on the screen, after layout has moved it.
export function follow(before, after) {
  set({ x: view.x + (before.x - after.x) * view.scale, y: view.y + (before.y - after.y) * view.scale });
}

// Pans no further than it takes to show a box.
export function keepInSight(frame) {
  const offset = (axis, extent, room) => {
    const [start, end] = [-0.5, 0.5].map((half) => (frame[axis] + half * frame[extent]) * view.scale);
    return Math.max(Math.min(view[axis], room - MARGIN - end), MARGIN - start);
  };
  set({ x: offset("x", "width", canvas.clientWidth), y: offset("y", "height", canvas.clientHeight) });
}

let dragged = 0;
canvas.addEventListener("pointerdown", () => (dragged = 0));
canvas.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  set({ x: view.x + event.movementX, y: view.y + event.movementY });
});
// A drag that began on a box ends on it too, and is not meant as a click.
canvas.addEventListener("click", (event) => dragged > CLICK_SLACK && event.stopPropagation(), { capture: true });

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const scale = Math.min(Math.max(view.scale * Math.exp(-event.deltaY / 500), 0.01), 4);
  const { left, top } = canvas.getBoundingClientRect();
  const about = (pointer, origin) => pointer - ((pointer - origin) * scale) / view.scale;
  set({ x: about(event.clientX - left, view.x), y: about(event.clientY - top, view.y), scale });
});

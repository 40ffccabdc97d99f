// Lays a scene out with dagre, and draws it.

import { layout } from "dagre";
import { byId, svg } from "elements";
import { arrowShape, badgeShape, boxShape, sizeOf } from "shapes";

const PARALLEL_GAP = 7;
const LOOP = 18;
const TURN = 16;

function button(shape, tooltip, act) {
  shape.append(svg("title", {}, tooltip));
  shape.setAttribute("role", "button");
  shape.setAttribute("tabindex", 0);
  shape.addEventListener("click", act);
  shape.addEventListener("keydown", (event) => event.key === "Enter" && act());
  return shape;
}

// The middle of the side where links leave a box ("to") or arrive ("from").
function port({ x, y, width, height }, side, across) {
  const half = side === "to" ? 0.5 : -0.5;
  return across ? { x: x + half * width, y } : { x, y: y + half * height };
}

function loopOn({ x, y, width, height }) {
  const [right, top] = [x + width / 2, y - height / 2];
  const corners = [[-LOOP, 0], [-LOOP, -LOOP / 1.5], [LOOP / 1.5, -LOOP / 1.5], [LOOP / 1.5, 6], [0, 6]];
  return corners.map(([dx, dy]) => ({ x: right + dx, y: top + dy }));
}

// dagre aims at the centres of boxes. Wide boxes read better with links that leave and arrive straight.
function routeOf(edge, from, to, across) {
  if (from === to) return loopOn(from);
  const axis = across ? "x" : "y";
  if (to[axis] < from[axis]) return edge.points;
  const [start, end] = [port(from, "to", across), port(to, "from", across)];
  // The first and the last inner point lie between ranks, where there is room to turn.
  const inner = edge.points.slice(1, -1);
  const [first, last] = [inner[0], inner.at(-1)];
  const near = (point, gap, by) => ({ ...point, [axis]: gap[axis] + by });
  const middle = inner.length > 1 ? [near(first, first, TURN), ...inner.slice(1, -1), near(last, last, -TURN)] : [];
  return [start, near(start, first, -TURN), ...middle, near(end, last, TURN), end];
}

function arranged(scene, boxes) {
  const frames = new Map([...boxes].map(([id, box]) => [id, { v: String(id), ...sizeOf(box) }]));
  // dagre keeps one edge for each pair of nodes, so links of several kinds share a route.
  const bundles = Map.groupBy(scene.links(), (link) => `${link.from} ${link.to}`);
  const edges = [...bundles.values()].map((links) => ({ v: String(links[0].from), w: String(links[0].to), links }));
  const { direction } = scene.graph;
  const spacing = direction === "LR" ? { nodesep: 18, edgesep: 8, ranksep: 96 } : { nodesep: 36, edgesep: 16, ranksep: 64 };
  layout([...frames.values()], edges.filter((edge) => edge.v !== edge.w), { rankdir: direction, ...spacing }, {});
  return { frames, edges };
}

// Returns the centre and the size of each box, by its id.
export function draw(scene, { select, enter, expand }) {
  const across = scene.graph.direction === "LR";
  const boxes = new Map([...scene.shown].map((id) => [id, scene.graph.box(id)]));
  const { frames, edges } = arranged(scene, boxes);

  const arrows = edges.flatMap((edge) =>
    edge.links.map((link, at) => {
      const shift = (at - (edge.links.length - 1) / 2) * PARALLEL_GAP;
      const points = routeOf(edge, frames.get(link.from), frames.get(link.to), across);
      const shape = arrowShape(link.kind, points.map(({ x, y }) => (across ? { x, y: y + shift } : { x: x + shift, y })));
      const tooltip = `${link.kind}: ${boxes.get(link.from).title} → ${boxes.get(link.to).title}`;
      return { link, shape: button(shape, tooltip, () => select(link.place)) };
    }),
  );

  const nodes = [...boxes].flatMap(([id, box]) => {
    const frame = frames.get(id);
    const shape = button(boxShape(box, frame), box.tooltip, () => select(box.place, shape, frame));
    shape.addEventListener("dblclick", () => enter(box.place.id));
    shape.addEventListener("pointerenter", () => {
      for (const arrow of arrows) arrow.shape.classList.toggle("near", arrow.link.from === id || arrow.link.to === id);
    });
    const badges = ["from", "to"].flatMap((side) => {
      const count = scene.unseen(id, side).length;
      if (!count) return [];
      const tooltip = `Show more that ${side === "to" ? "follow" : "lead to"} ${box.title}`;
      // At a corner, where it hides no arrow's head.
      const corner = { x: port(frame, side, true).x, y: frame.y + frame.height / 2 - 2 };
      return button(badgeShape(`+${count}`, corner), tooltip, () => expand(id, side));
    });
    return [shape, ...badges];
  });

  byId("drawing").replaceChildren(...arrows.map((arrow) => arrow.shape), ...nodes);
  return frames;
}

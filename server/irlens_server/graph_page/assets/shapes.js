// The SVG of boxes, arrows and badges, for the graph and its legend.

import { svg } from "elements";

const LINE = 16;
const PADDING = { x: 18, y: 7 };
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `bold ${getComputedStyle(document.body).getPropertyValue("--code")}`;

export function sizeOf(box) {
  const lines = [box.title, ...box.details];
  const widest = Math.max(...lines.map((line) => ruler.measureText(line).width));
  return { width: widest + 2 * PADDING.x, height: lines.length * LINE + 2 * PADDING.y };
}

export function boxShape(box, { x, y, width, height }) {
  const line = (text, at) => svg("text", { class: at ? "detail" : "title", x: PADDING.x, y: PADDING.y + 12 + at * LINE }, text);
  return svg(
    "g",
    { class: ["node", ...box.classes].join(" "), transform: `translate(${x - width / 2} ${y - height / 2})` },
    svg("rect", { width, height, rx: box.classes.includes("env") ? 12 : 2 }),
    ...[box.title, ...box.details].map(line),
  );
}

// Curves from the middle of each leg to the middle of the next, which rounds the corners.
function curve(points) {
  const corners = points.slice(1, -1).map((point, at) => {
    const next = points[at + 2];
    return `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`;
  });
  return `M${points[0].x} ${points[0].y}${corners.join("")}L${points.at(-1).x} ${points.at(-1).y}`;
}

export function arrowShape(kind, points) {
  const [before, tip] = points.slice(-2);
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const d = curve(points);
  return svg(
    "g",
    { class: `link ${kind}` },
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d }),
    svg("path", { class: "head", d: "M1 0L-8 4V-4Z", transform: `translate(${tip.x} ${tip.y}) rotate(${angle})` }),
  );
}

export function badgeShape(label, { x, y }) {
  const width = 10 + 6 * label.length;
  return svg(
    "g",
    { class: "more", transform: `translate(${x} ${y})` },
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg("text", { y: 3.5 }, label),
  );
}

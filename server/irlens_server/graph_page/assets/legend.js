import { byId, html, svg } from "elements";
import { arrowShape, badgeShape, boxShape } from "shapes";

const BOXES = { calls: { plain: "function", env: "takes an env", stub: "stub", declared: "declared only" }, flow: {} };
const ARROWS = {
  calls: {
    static: "direct",
    funcval: "funcval",
    interface: "interface",
    pointer: "raw pointer",
    go: "go",
    defer: "defer",
    callback: "C callback",
    makes: "makes a funcval of",
  },
  flow: { jump: "jump or default", true: "true", false: "false", case: "case", unwind: "unwind" },
};
const MIDDLE = { x: 17, y: 9 };

// Beside an editor there is room only for the kinds of arrow that are `drawn`.
export function showLegend(mode, drawn) {
  const item = (shape, meaning, unused) => html("span", unused ? { class: "unused" } : {}, svg("svg", { width: 34, height: 18 }, shape), meaning);
  const box = (name) => boxShape({ title: "", details: [], classes: [name] }, { ...MIDDLE, width: 30, height: 14 });
  const arrow = (kind) => arrowShape(kind, [{ ...MIDDLE, x: 0 }, { ...MIDDLE, x: 33 }]);
  byId("legend").replaceChildren(
    ...Object.entries(BOXES[mode]).map(([name, meaning]) => item(box(name), meaning)),
    ...Object.entries(ARROWS[mode]).map(([kind, meaning]) => item(arrow(kind), meaning, !drawn.has(kind))),
    ...(mode === "calls" ? [html("span", {}, "↻ recursive")] : []),
    item(badgeShape("+3", MIDDLE), "click for more"),
  );
}

// Leads from a box or an arrow to its IR: in the editor where there is one, and else in the page.

import { byId, html } from "elements";
import { rowsOf } from "graphs";

const editor = globalThis.acquireVsCodeApi?.();
document.body.classList.toggle("beside-editor", Boolean(editor));
byId("source").hidden = Boolean(editor);
byId("close").addEventListener("click", () => (byId("details").hidden = true));

function showSource(fn, row) {
  const rows = rowsOf(fn);
  const width = String(fn.line + rows.length).length + 1;
  const lines = rows.map((text, at) => `${String(fn.line + at).padStart(width)}  ${text}\n`);
  const mark = html("mark", {}, lines[row]);
  byId("source").replaceChildren(lines.slice(0, row).join(""), mark, lines.slice(row + 1).join(""));
  mark.scrollIntoView({ block: "center", inline: "start" });
}

export function showDetails(fn, row) {
  byId("details").hidden = false;
  byId("name").textContent = fn.name;
  byId("about").textContent = [
    `${fn.kind} · ${fn.type}`,
    ...fn.captures.map((capture) => `captures ${capture}`),
    ...(editor ? [] : [`${fn.path}:${fn.line + row}`]),
  ].join("\n");
  if (editor) editor.postMessage({ path: fn.path, name: fn.name, row });
  else showSource(fn, row);
}

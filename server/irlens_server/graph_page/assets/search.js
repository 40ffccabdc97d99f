import { byId, html } from "elements";

const MOST_MATCHES = 30;

// Each word of the query must be in the raw or the shown name. `choose` gets a function's number.
export function enableSearch(functions, choose) {
  const [input, list] = [byId("search"), byId("matches")];
  const names = functions.map((fn) => `${fn.name} ${fn.label}`.toLowerCase());

  function match(id) {
    const button = html("button", { title: functions[id].path }, functions[id].label);
    button.addEventListener("click", () => {
      list.hidden = true;
      choose(id);
    });
    return button;
  }

  function update() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = [...names.keys()].filter((id) => words.every((word) => names[id].includes(word)));
    found.sort((one, other) => functions[one].label.length - functions[other].label.length);
    const rest = found.length - MOST_MATCHES;
    const note = rest > 0 ? `and ${rest} more` : found.length ? "" : "No function matches.";
    list.replaceChildren(...found.slice(0, MOST_MATCHES).map(match), ...(note ? [html("p", {}, note)] : []));
    list.hidden = !words.length;
  }

  input.addEventListener("input", update);
  input.addEventListener("focus", update);
  byId("canvas").addEventListener("pointerdown", () => (list.hidden = true));
  byId("finder").addEventListener("keydown", ({ key, target }) => {
    const first = list.hidden ? null : list.querySelector("button");
    if (key === "Enter" && target === input) first?.click();
    if (key === "ArrowDown") (target === input ? first : target.nextElementSibling)?.focus();
    if (key === "ArrowUp") (target.previousElementSibling ?? input).focus();
    if (key === "Escape") list.hidden = true;
  });
}

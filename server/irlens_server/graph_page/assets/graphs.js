// The two graphs that a scene can show. A box or a link has a `place`: a function and a row of its text.

const MOST_CAPTURES = 4;
const MOST_INSTRUCTIONS = 8;
const MOST_ROOTS = 20;
const MOST_BLOCKS_AT_FIRST = 30;
const WIDEST_NAME = 44;
const WIDEST_INSTRUCTION = 60;

export const rowsOf = (fn) => fn.text.split(/\r\n?|\n/);

function indexed(links) {
  const ends = { from: Map.groupBy(links, (link) => link.to), to: Map.groupBy(links, (link) => link.from) };
  return (id, side) => ends[side].get(id) ?? [];
}

function clipped(text, width, keptAtEnd = 0) {
  return text.length <= width ? text : `${text.slice(0, width - keptAtEnd - 1)}…${text.slice(text.length - keptAtEnd)}`;
}

function abridged(lines, most) {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most - 2), `… ${lines.length - most + 1} more`, lines.at(-1)];
}

export function callGraph(functions, centres, depth, filters) {
  const wanted = (id) =>
    centres.includes(id) || ((filters.stubs || functions[id].kind !== "stub") && (filters.runtime || !functions[id].runtime));
  const visible = (id) => (wanted(id) ? id : (functions[id].real ?? id));
  const links = functions
    .flatMap((fn, from) => fn.links.map(([to, kind, row]) => ({ from, to: visible(to), kind, place: { id: from, row } })))
    .filter((link) => wanted(link.from) && wanted(link.to))
    // Where only some fit, dynamic calls come first: the text does not show where they go.
    .sort((one, other) => (one.kind === "static") - (other.kind === "static"));
  return {
    centres,
    depth,
    direction: "LR",
    mostAtFirst: 28,
    mostEach: 16,
    expansionDepth: 1,
    size: functions.length,
    noun: "functions",
    links: indexed(links),
    box(id) {
      const fn = functions[id];
      const marks = { env: fn.env, stub: fn.kind === "stub", declared: !fn.defined, centre: centres.includes(id) };
      return {
        // The end of a name tells the closures of one function apart.
        title: clipped(fn.label, WIDEST_NAME, 16) + (fn.recursive ? " ↻" : ""),
        details: abridged(fn.captures, MOST_CAPTURES).map((line) => clipped(line, WIDEST_NAME, 14)),
        tooltip: fn.name,
        classes: Object.keys(marks).filter((name) => marks[name]),
        place: { id, row: 0 },
      };
    },
  };
}

export function controlFlow(functions, id) {
  const { blocks } = functions[id];
  const rows = rowsOf(functions[id]);
  const links = blocks.flatMap(([, , last, exits], from) =>
    exits.map(([to, kind]) => ({ from, to, kind, place: { id, row: last } })),
  );
  const targets = new Set(links.map((link) => link.to));
  const brief = (row) => row.trim().replace(/"[^"]*"/g, (quoted) => quoted.replace(/[^"]*\//, "…"));
  return {
    // Blocks that nothing leads to would otherwise never be drawn.
    centres: [...blocks.keys()].filter((block) => block === 0 || !targets.has(block)).slice(0, MOST_ROOTS),
    depth: Infinity,
    direction: "TB",
    // The layout of a long function is so wide that its first screen would hold the entry block alone.
    mostAtFirst: blocks.length <= MOST_BLOCKS_AT_FIRST ? MOST_BLOCKS_AT_FIRST : 12,
    mostEach: 40,
    expansionDepth: Infinity,
    size: blocks.length,
    noun: `blocks in ${clipped(functions[id].label, WIDEST_NAME, 16)}`,
    links: indexed(links),
    box(block) {
      const [name, first, last] = blocks[block];
      return {
        title: `${clipped(name, WIDEST_NAME)}:`,
        details: abridged(rows.slice(first, last + 1), MOST_INSTRUCTIONS).map((row) => clipped(brief(row), WIDEST_INSTRUCTION)),
        tooltip: name,
        classes: ["block"],
        place: { id, row: first },
      };
    },
  };
}

// The part of a graph that is on show. It grows on request, so that layout never meets a whole program.

const EXPANSION = 12;

export class Scene {
  // `graph` gives `box(id)`, and `links(id, side)` for the sides "from" and "to".
  constructor(graph) {
    this.graph = graph;
    this.shown = new Set(graph.centres);
    const frontiers = { to: graph.centres, from: graph.centres };
    for (let step = 0; step < graph.depth && frontiers.to.length + frontiers.from.length; step++) {
      for (const side of ["to", "from"]) {
        const room = () => Math.min(graph.mostAtFirst - this.shown.size, graph.mostEach);
        frontiers[side] = frontiers[side].flatMap((id) => this.expand(id, side, room()));
      }
    }
  }

  unseen(id, side) {
    const ends = new Set(this.graph.links(id, side).map((link) => link[side]));
    return [...ends].filter((end) => !this.shown.has(end));
  }

  expand(id, side, most = EXPANSION) {
    const added = this.unseen(id, side).slice(0, Math.max(most, 0));
    for (const end of added) this.shown.add(end);
    return added;
  }

  links() {
    return [...this.shown].flatMap((id) => this.graph.links(id, "to")).filter((link) => this.shown.has(link.to));
  }
}

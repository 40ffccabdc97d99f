// The part of a graph that is on show. It grows on request, so that layout never meets a whole program.

const EXPANSION = 12;

export class Scene {
  // `graph` gives `box(id)`, and `links(id, side)` for the sides "from" and "to".
  constructor(graph) {
    this.graph = graph;
    this.shown = new Set(graph.centres);
    this.#grow({ to: graph.centres, from: graph.centres }, graph.depth, graph.mostAtFirst);
  }

  // Breadth first, until `most` boxes are on show.
  #grow(frontiers, depth, most) {
    for (let step = 0; step < depth && Object.values(frontiers).flat().length; step++) {
      for (const [side, frontier] of Object.entries(frontiers)) {
        frontiers[side] = frontier.flatMap((id) => {
          const room = Math.max(Math.min(most - this.shown.size, this.graph.mostEach), 0);
          const added = this.unseen(id, side).slice(0, room);
          for (const end of added) this.shown.add(end);
          return added;
        });
      }
    }
  }

  unseen(id, side) {
    const ends = new Set(this.graph.links(id, side).map((link) => link[side]));
    return [...ends].filter((end) => !this.shown.has(end));
  }

  expand(id, side) {
    this.#grow({ [side]: [id] }, this.graph.expansionDepth, this.shown.size + EXPANSION);
  }

  showAll() {
    this.shown = new Set(Array(this.graph.size).keys());
  }

  links() {
    return [...this.shown].flatMap((id) => this.graph.links(id, "to")).filter((link) => this.shown.has(link.to));
  }
}

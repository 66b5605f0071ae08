
// One brain as a state diagram. The states stand in a column, so no arrow ever crosses a name, however
// many there are. Arrows that lead down run on the left, and those that lead up on the right.
class Diagram {
  static ROW = 25;
  static WIDTH = 450;
  static BOX = { left: 115, right: 335, height: 20 };
  // In a brain with more arrows than this, only those of the state in focus are drawn.
  static MOST_ARROWS = 40;
  // The row of the rules that are tried in every state.
  static ANY = -1;

  // `visited` holds the states that the character is ever in, in the recording.
  constructor(brain, visited, onPick) {
    Object.assign(this, { brain, visited, onPick, first: brain.rules.length ? Diagram.ANY : 0 });
    const lists = [brain.rules, ...brain.states.map(({ rules, instead }) => [...rules, ...instead])];
    this.arrows = lists.flatMap((rules, index) => [...new Set(rules.map(({ to }) => to))].map((to) => ({ from: index - 1, to })));
    // A state with no rules of its own goes back to the start when its activity ends.
    brain.states.forEach(({ rules }, from) => {
      if (!rules.length && from !== brain.start) this.arrows.push({ from, to: brain.start, isUnwritten: true });
    });
  }

  middle(row) {
    return (row - this.first + 0.5) * Diagram.ROW;
  }

  // `taken` has the arrows by which it came to the `present` state.
  draw(present, focus, taken) {
    const isTaken = (arrow) => taken.some(({ from, to }) => from === arrow.from && to === arrow.to);
    const touches = ({ from, to }) => from === focus || to === focus;
    const isBig = this.arrows.length > Diagram.MOST_ARROWS;
    const rest = this.arrows.filter((arrow) => !isTaken(arrow) && (!isBig || touches(arrow)));
    const arrows = [
      ...rest.filter(({ from }) => from !== focus).map((arrow) => ({ ...arrow, kind: "" })),
      ...rest.filter(({ from }) => from === focus).map((arrow) => ({ ...arrow, kind: "onward" })),
      ...taken.map((arrow) => ({ ...arrow, kind: "taken" })),
    ];
    const lanes = this.lanesFor(arrows);
    const rows = Array.from({ length: this.brain.states.length - this.first }, (_, index) => index + this.first);
    return svgElement("svg", { class: "diagram", viewBox: `0 0 ${Diagram.WIDTH} ${rows.length * Diagram.ROW}` },
      ...arrows.map((arrow) => this.arrow(arrow, lanes)), ...rows.map((row) => this.box(row, present, focus)));
  }

  // Arrows into one state from one side share a lane, and so do all those out of "any state".
  laneName({ from, to }) {
    return from === Diagram.ANY ? "any" : `${from < to ? "down" : "up"} ${to}`;
  }

  // The X of each lane. Short ones lie nearest to the boxes, and those that do not overlap line up.
  lanesFor(arrows) {
    const spans = new Map();
    for (const arrow of arrows) {
      const { low = arrow.to, high = arrow.to } = spans.get(this.laneName(arrow)) ?? {};
      const [isLeft, ends] = [arrow.from < arrow.to, [low, high, arrow.from, arrow.to]];
      spans.set(this.laneName(arrow), { isLeft, low: Math.min(...ends), high: Math.max(...ends) });
    }
    const placed = [];
    for (const span of [...spans.values()].sort((a, b) => (a.high - a.low) - (b.high - b.low))) {
      const beside = placed.filter((other) => other.isLeft === span.isLeft && other.low <= span.high && span.low <= other.high);
      span.depth = 1 + Math.max(-1, ...beside.map(({ depth }) => depth));
      placed.push(span);
    }
    const gap = Math.min(14, (Diagram.BOX.left - 24) / Math.max(1, ...placed.map(({ depth }) => depth)));
    return new Map([...spans].map(([name, { isLeft, depth }]) =>
      [name, isLeft ? Diagram.BOX.left - 20 - depth * gap : Diagram.BOX.right + 20 + depth * gap]));
  }

  // It leaves a box by one half of its side, and enters by the other.
  arrow({ from, to, kind, isUnwritten }, lanes) {
    const [edge, out] = from < to ? [Diagram.BOX.left, -1] : [Diagram.BOX.right, 1];
    const [x, start, end] = [lanes.get(this.laneName({ from, to })), this.middle(from) - 5 * out, this.middle(to) + 4 * out];
    const [across, along] = [4 * out, 4 * Math.sign(end - start)];
    const line = `M${edge} ${start}H${x - across}Q${x} ${start} ${x} ${start + along}V${end - along}Q${x} ${end} ${x - across} ${end}H${edge + 7 * out}`;
    return svgElement("g", { class: `arrow ${kind} ${isUnwritten ? "unwritten" : ""}` },
      svgElement("path", { class: "line", d: line }),
      svgElement("path", { class: "head", d: `M${edge} ${end}l${8 * out} -4v8Z` }));
  }

  box(row, present, focus) {
    const { left, right, height } = Diagram.BOX;
    const { name, does, runs } = this.brain.states[row] ?? { name: "any state" };
    const notes = [row === this.brain.start && "start", does !== name && does, runs && `runs ${runs}`].filter(Boolean).join(", ");
    const classes = { state: true, any: row === Diagram.ANY, present: row === present, focus: row === focus, visited: this.visited.has(row) };
    const y = this.middle(row) - height / 2;
    const label = element("div", {}, element("b", {}, name), element("small", {}, notes));
    const button = element("button", { title: notes ? `${name}: ${notes}` : name, onclick: () => this.onPick(row) }, label);
    button.className = Object.keys(classes).filter((name) => classes[name]).join(" ");
    return svgElement("foreignObject", { x: left, y, width: right - left, height }, button);
  }
}

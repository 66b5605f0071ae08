
// The route that an audit found. Each corner says how the route goes on from there.
class Route {
  // Pixels between the arrowheads that show its direction.
  static ARROW_GAP = 70;

  constructor(corners) {
    this.corners = corners.map(([time, at, how]) => ({ time, at, how }));
    // A run of corners with the same `how` is one stretch, so that dashes and waits are not broken up.
    this.stretches = [];
    this.corners.slice(1).forEach((to, index) => {
      const from = this.corners[index];
      if (this.stretches.at(-1)?.how !== from.how) this.stretches.push({ how: from.how, corners: [from] });
      this.stretches.at(-1).corners.push(to);
    });
  }

  // Any other `how` is the kind of a link, such as a ladder.
  look(how) {
    return Object.hasOwn(LOOKS.route, how) ? LOOKS.route[how] : { ...LOOKS.link, label: how };
  }

  key() {
    return [...new Set(this.stretches.map(({ how }) => how))].map((how) => this.look(how));
  }

  placeAt(time) {
    const index = Math.max(indexAt(this.corners, time), 0);
    const [from, to = from] = this.corners.slice(index, index + 2);
    const share = to.time > from.time ? Math.max(time - from.time, 0) / (to.time - from.time) : 0;
    return from.at.map((value, axis) => value + (to.at[axis] - value) * share);
  }

  draw(map, time) {
    const { pen } = map;
    for (const { how, corners } of this.stretches.filter(({ how }) => how !== "wait")) {
      const spots = corners.map(({ at }) => at);
      // The whole of it is drawn faintly, and then what is on this storey.
      const here = [[]];
      spots.forEach((spot, index) => {
        if (spots.slice(Math.max(index - 1, 0), index + 2).some((it) => map.onStorey(it))) here.at(-1).push(spot);
        else here.push([]);
      });
      pen.globalAlpha = 0.45;
      map.stroke(map.lines([spots]), { ...this.look(how), width: 1.5 }, true);
      pen.globalAlpha = 1;
      map.stroke(map.lines(here), this.look(how), true);
    }
    this.drawArrows(map);
    for (const { how, corners } of this.stretches) {
      const [from, to] = [corners[0], corners.at(-1)];
      if (how === "walk" || how === "crouch" || !corners.some(({ at }) => map.onStorey(at))) continue;
      if (how === "wait") map.mark(from.at, LOOKS.route.wait, 5);
      map.label(how === "wait" ? `wait ${(to.time - from.time).toFixed(1)} s` : how, from.at, this.look(how).color, 28);
    }
    for (const [name, { at }] of [["Start", this.corners[0]], ["Goal", this.corners.at(-1)]]) {
      map.mark(at, { color: "#ffffff", mark: "disc" }, 5);
      map.label(map.onStorey(at) ? name : `${name} (${at[1] > map.height ? "above" : "below"})`, at, "#ffffff", 28);
    }
    map.stroke(map.disc(this.placeAt(time), 14 / map.scale), { color: "#ffffff", width: 2, dash: [3, 3] }, true);
  }

  drawArrows(map) {
    let ahead = Route.ARROW_GAP / 2;
    this.corners.slice(1).forEach(({ at: to }, index) => {
      const from = this.corners[index].at;
      const [x, z] = [to[0] - from[0], to[2] - from[2]];
      const [bearing, size] = [Math.atan2(z, x) * 180 / Math.PI, 6 / map.scale];
      // Zoomed far in, a leg has room for more arrowheads than are worth drawing.
      const pixels = Math.min(Math.hypot(x, z) * map.scale, 50 * Route.ARROW_GAP);
      for (; ahead < pixels; ahead += Route.ARROW_GAP) {
        const at = from.map((value, axis) => value + (to[axis] - value) * ahead / pixels);
        const head = map.lines([[[-1, -1], [0.4, 0], [-1, 1]].map(([on, aside]) => map.offset(at, bearing, on * size, aside * size))]);
        if (map.onStorey(at)) map.stroke(head, { color: "#ffffff", width: 2 }, true);
      }
      ahead -= pixels;
    });
  }
}

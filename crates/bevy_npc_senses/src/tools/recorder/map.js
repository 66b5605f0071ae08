
// The top-down map. It draws in centimetres, with X to the right and Z down.
class TopDownMap {
  // In a bigger crowd, only the selected and the alert have a name and sight shapes.
  static SMALL_CAST = 12;
  // Centimetres up or down past which something is on another storey.
  static STOREY = 220;

  constructor(canvas, floor, spots, onPick) {
    Object.assign(this, { canvas, floor, layers: {}, factions: new Map(), pen: canvas.getContext("2d") });
    const span = (axis) => spots.reduce(
      ([low, high], spot) => [Math.min(low, spot[axis]), Math.max(high, spot[axis])],
      [spots[0][axis], spots[0][axis]]);
    const [[west, east], [north, south]] = [span(0), span(2)];
    this.center = [(west + east) / 2, (north + south) / 2];
    this.scale = Math.min(canvas.clientWidth / (east - west + 500), canvas.clientHeight / (south - north + 500));
    let dragged = 0;
    canvas.onpointerdown = () => { dragged = 0; };
    canvas.onpointermove = (event) => {
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      this.center = [this.center[0] - event.movementX / this.scale, this.center[1] - event.movementY / this.scale];
      this.draw();
    };
    canvas.onclick = (event) => {
      const [x, z] = this.under(event);
      const distance = ({ at }) => Math.hypot(at[0] - x, at[2] - z);
      const [nearest] = [...this.frame.characters].sort((a, b) => distance(a) - distance(b));
      if (nearest && dragged < 4) onPick(nearest.id);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const zoom = Math.exp(-event.deltaY / 600);
      this.center = this.under(event).map((fixed, axis) => fixed + (this.center[axis] - fixed) / zoom);
      this.scale *= zoom;
      this.draw();
    };
    new ResizeObserver(() => this.frame && this.draw()).observe(canvas);
  }

  under({ offsetX, offsetY }) {
    const fromMiddle = [offsetX - this.canvas.clientWidth / 2, offsetY - this.canvas.clientHeight / 2];
    return fromMiddle.map((pixels, axis) => this.center[axis] + pixels / this.scale);
  }

  // `followed` is the place whose storey is shown, unless one has been chosen.
  show(frame, selected, followed) {
    Object.assign(this, { frame, selected, followed });
    this.draw();
  }

  draw() {
    const { canvas, pen, frame, layers } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(this.scale * devicePixelRatio, this.scale * devicePixelRatio);
    pen.translate(-this.center[0], -this.center[1]);
    pen.lineJoin = "round";
    this.labels = [];
    this.height = this.storey ?? this.followed?.[1];

    const storey = (all, near) => this.lines(all.filter((corners) => corners.some((corner) => this.onStorey(corner)) === near));
    if (layers.floor) {
      this.fill(storey(this.floor.polygons, false), LOOKS.otherFloor.fill);
      this.stroke(storey(this.floor.edges, false), LOOKS.otherFloor);
      this.fill(storey(this.floor.polygons, true), LOOKS.floor.fill);
    }
    if (layers.watched) this.drawWatched();
    if (layers.floor && layers.watched) this.stroke(storey(this.floor.edges, true), { color: INK + "88", width: 2 });
    if (layers.floor) this.stroke(storey(this.floor.edges, true), LOOKS.floor);
    if (layers.shapes) frame.shapes.forEach((shape) => this.drawShape(shape));
    if (layers.doors) this.fadeEach(frame.doors, ([at]) => at, (door) => this.drawDoor(door));
    this.fadeEach(frame.characters, ({ at }) => at, (character) => this.drawSight(character));
    if (layers.tasks) this.fadeEach(frame.characters, ({ at }) => at, (character) => this.drawTask(character));
    this.drawPoints();
    if (layers.route) this.route.draw(this, frame.time);
    if (layers.characters) this.fadeEach(frame.characters, ({ at }) => at, (character) => this.drawCharacter(character));
  }

  // Draws each item, faintly if it is on another storey.
  fadeEach(items, placeOf, draw) {
    for (const item of items) {
      this.pen.globalAlpha = this.onStorey(placeOf(item)) ? 1 : 0.35;
      draw(item);
    }
    this.pen.globalAlpha = 1;
  }

  // One path for each step, so that no seams show between its squares.
  drawWatched() {
    const { side, squares } = this.watched;
    const paths = LOOKS.watched.map(() => new Path2D());
    for (const [at, percent] of squares) {
      const path = percent && this.onStorey(at) && paths[LOOKS.watched.findIndex(({ most }) => percent <= most)];
      if (path) path.rect(at[0] - side / 2, at[2] - side / 2, side, side);
    }
    paths.forEach((path, step) => this.fill(path, LOOKS.watched[step].fill));
  }

  drawShape([at, detail, color]) {
    if (typeof detail === "string") this.label(detail, at, color, 0);
    else this.stroke(Array.isArray(detail) ? this.lines([[at, detail]]) : this.disc(at, Math.max(detail, 0)), { color, width: 1.5 });
  }

  drawDoor([a, b, state]) {
    const look = LOOKS.doors[state];
    this.stroke(this.lines([[a, b]]), look, true);
    if (look.mark) this.mark(a.map((value, axis) => (value + b[axis]) / 2), look, 6);
  }

  drawPoints() {
    const { frame: { points }, layers } = this;
    const named = new Set();
    this.fadeEach(points, ({ at }) => at, ({ def, kind, at, radius }) => {
      const look = LOOKS.points[kind] ?? LOOKS.points.Visual;
      if (layers.points) this.mark(at, look, 4);
      if (named.has(def) && points.length > 4) return;
      named.add(def);
      if (layers.radii) this.stroke(this.disc(at, Math.max(radius, 0)), { color: look.color + "77" });
      if (layers.points && layers.names) this.label(def, at, look.color, 20);
    });
  }

  isDetailed({ id, senses }) {
    return id === this.selected || senses?.alertness > 0 || this.frame.characters.length <= TopDownMap.SMALL_CAST;
  }

  drawSight(character) {
    const { id, at, bearing, up, senses } = character;
    const selected = id === this.selected;
    if (!(up && senses && this.isDetailed(character) && this.layers[selected ? "sight" : "others-sight"])) return;
    for (const zone of JSON.parse(senses.zones)) {
      const [shape, look] = [this.zone(zone, at, bearing, senses), LOOKS.alertness[senses.alertness]];
      // A tint would change the heat map's colours.
      if (!this.layers.watched) this.fill(shape, look.color + (selected ? "1c" : "0a"));
      this.stroke(shape, { ...look, color: look.color + (selected ? "ff" : "55") }, selected && this.layers.watched);
    }
  }

  drawTask({ at, task }) {
    if (task) this.stroke(this.lines([[at, task[1]]]), LOOKS.roles[task[0]] ?? { color: "white" }, true);
  }

  drawCharacter(character) {
    const { id, name, faction, at, bearing, up } = character;
    const pixels = Math.max(35 * this.scale, 5);
    if (up) this.stroke(this.lines([[at, this.offset(at, bearing, pixels * 2.2 / this.scale, 0)]]), { color: "white", width: 2 }, true);
    this.mark(at, up ? this.factions.get(faction) : LOOKS.down, pixels);
    if (id === this.selected) this.stroke(this.disc(at, pixels * 1.7 / this.scale), { color: "white", width: 2 }, true);
    if (this.layers.names && this.isDetailed(character)) this.label(name, at, "white", -7 - pixels * 1.7);
  }

  zone({ Box: box, Near: near, Cone: cone }, at, bearing, { head, combat }) {
    if (box) {
      const taper = Math.min(box.taper, box.length);
      const width = box.half_width * (taper < box.taper ? taper / box.taper : 1);
      const corners = [[0, 0], [taper, width], [box.length, width], [box.length, -width], [taper, -width], [0, 0]];
      return this.lines([corners.map(([ahead, aside]) => this.offset(at, head, ahead * 100, aside * 100))]);
    }
    const [radius, middle, degrees] = near
      ? [near.radius, bearing, combat ? near.combat_degrees : near.degrees]
      : [cone.range, head, cone.degrees];
    const sector = new Path2D();
    sector.moveTo(at[0], at[2]);
    sector.arc(at[0], at[2], radius * 100, radians(middle - degrees / 2), radians(middle + degrees / 2));
    sector.closePath();
    return sector;
  }

  onStorey(spot) {
    return this.height === undefined || Math.abs(spot[1] - this.height) < TopDownMap.STOREY;
  }

  offset([x, y, z], bearing, ahead, aside) {
    const [cos, sin] = [Math.cos(radians(bearing)), Math.sin(radians(bearing))];
    return [x + cos * ahead - sin * aside, y, z + sin * ahead + cos * aside];
  }

  lines(strips) {
    const path = new Path2D();
    for (const strip of strips) strip.forEach(([x, , z], index) => index ? path.lineTo(x, z) : path.moveTo(x, z));
    return path;
  }

  disc([x, , z], radius) {
    const path = new Path2D();
    path.arc(x, z, radius, 0, 2 * Math.PI);
    return path;
  }

  fill(path, color) {
    this.pen.fillStyle = color;
    this.pen.fill(path);
  }

  // A dark casing keeps a line clear on light ground as on dark.
  stroke(path, { color, width = 1, dash = [] }, isCased = false) {
    if (isCased) this.stroke(path, { color: INK, width: width + 2 });
    Object.assign(this.pen, { strokeStyle: color, lineWidth: width / this.scale });
    this.pen.setLineDash(dash.map((pixels) => pixels / this.scale));
    this.pen.stroke(path);
  }

  mark([x, , z], { color, mark }, pixels) {
    const [path, size] = [new Path2D(), pixels / this.scale];
    path.addPath(new Path2D(MARKS[mark]), { a: size, d: size, e: x, f: z });
    this.stroke(path, { color: INK, width: 3 });
    this.fill(path, color);
  }

  // It moves a few lines farther from its place, if that keeps it off an earlier label.
  label(text, [x, , z], color, pixelsDown) {
    const { pen, scale } = this;
    Object.assign(pen, { fillStyle: color, strokeStyle: INK, lineWidth: 4 / scale, textAlign: "center", font: `${12 / scale}px sans-serif` });
    pen.setLineDash([]);
    const [half, line] = [pen.measureText(text).width / 2, (pixelsDown < 0 ? -13 : 13) / scale];
    const rows = [0, 1, 2, 3].map((lines) => z + pixelsDown / scale + lines * line);
    const isFree = (y) => this.labels.every((other) => Math.abs(other.y - y) > 12 / scale || Math.abs(other.x - x) > other.half + half);
    const y = rows.find(isFree) ?? rows[0];
    this.labels.push({ x, y, half });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

function radians(degrees) {
  return degrees * Math.PI / 180;
}

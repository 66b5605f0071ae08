"use strict";

// The top-down map. It draws in centimetres, with X to the right and Z down.
class TopDownMap {
  static ALERTNESS = ["#4ade80", "#fde047", "#ef4444"];
  static POINTS = { Noise: "#fb923c", Smell: "#a3e635", Visual: "#a78bfa" };
  static DOORS = { Open: "#b4895855", Closed: "#d6a15e", Locked: "#ef4444" };
  static ROLES = { Investigator: "#fcd34d", Overwatch: "#67e8f9" };
  // In a bigger crowd, only the selected and the alert have a name and sight shapes.
  static SMALL_CAST = 12;
  // Centimetres up or down past which something is on another storey.
  static STOREY = 220;

  constructor(canvas, floor, spots, onPick) {
    Object.assign(this, { canvas, floor, factions: new Map(), pen: canvas.getContext("2d") });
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

  show(frame, selected) {
    Object.assign(this, { frame, selected });
    this.draw();
  }

  draw() {
    const { canvas, pen, frame } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(this.scale * devicePixelRatio, this.scale * devicePixelRatio);
    pen.translate(-this.center[0], -this.center[1]);
    this.height = this.storey ?? frame.characters.find(({ id }) => id === this.selected)?.at[1];

    for (const near of [false, true]) {
      const storey = (corners) => corners.some((corner) => this.onStorey(corner)) === near;
      this.fill(this.lines(this.floor.polygons.filter(storey)), near ? "#273449" : "#182235");
      this.stroke(this.lines(this.floor.edges.filter(storey)), near ? "#7c8ba1" : "#273449");
    }
    for (const [at, percent] of this.watched?.squares ?? []) {
      if (!percent || !this.onStorey(at)) continue;
      const { side } = this.watched;
      pen.fillStyle = `hsl(${55 - 0.55 * percent} 75% 50% / ${0.25 + 0.004 * percent})`;
      pen.fillRect(at[0] - side / 2, at[2] - side / 2, side, side);
    }
    for (const [at, detail, color] of frame.shapes) {
      if (typeof detail === "string") this.label(detail, at, color, 0);
      else this.stroke(Array.isArray(detail) ? this.lines([[at, detail]]) : this.disc(at, Math.max(detail, 0)), color, 1.5);
    }
    for (const [a, b, state] of frame.doors) this.stroke(this.lines([[a, b]]), TopDownMap.DOORS[state], 4);
    const [named, labelled] = [new Set(), []];
    for (const { def, kind, at, radius } of frame.points) {
      const color = TopDownMap.POINTS[kind] ?? "#ffffff";
      this.fill(this.disc(at, 3 / this.scale), color);
      if (named.has(def) && frame.points.length > 4) continue;
      named.add(def);
      this.stroke(this.disc(at, Math.max(radius, 0)), color + "77");
      const others = labelled.filter((spot) => Math.hypot(spot[0] - at[0], spot[2] - at[2]) * this.scale < 20);
      labelled.push(at);
      this.label(def, at, color, 20 + 12 * others.length);
    }
    for (const character of frame.characters) this.drawCharacter(character);
  }

  drawCharacter({ id, name, faction, at, bearing, up, senses, task }) {
    const selected = id === this.selected;
    const detailed = selected || senses?.alertness > 0 || this.frame.characters.length <= TopDownMap.SMALL_CAST;
    this.pen.globalAlpha = this.onStorey(at) ? 1 : 0.35;
    for (const zone of detailed && up && senses ? JSON.parse(senses.zones) : []) {
      const [shape, color] = [this.zone(zone, at, bearing, senses), TopDownMap.ALERTNESS[senses.alertness]];
      this.fill(shape, color + (selected ? "1c" : "0a"));
      this.stroke(shape, color + (selected ? "cc" : "33"));
    }
    if (task) this.stroke(this.lines([[at, task[1]]]), TopDownMap.ROLES[task[0]] ?? "white", 1.5);
    const size = Math.max(35, 4 / this.scale);
    this.fill(this.disc(at, size), up ? `hsl(${hue(this.factions, faction)} 75% 65%)` : "#64748b");
    if (up) this.stroke(this.lines([[at, this.offset(at, bearing, size * 2, 0)]]), "white", 2);
    if (selected) this.stroke(this.disc(at, size * 1.5), "white", 2);
    if (detailed) this.label(name, at, "white", -6 - size * 1.5 * this.scale);
    this.pen.globalAlpha = 1;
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

  stroke(path, color, pixels = 1) {
    Object.assign(this.pen, { strokeStyle: color, lineWidth: pixels / this.scale });
    this.pen.stroke(path);
  }

  label(text, [x, , z], color, pixelsDown) {
    Object.assign(this.pen, { fillStyle: color, textAlign: "center", font: `${12 / this.scale}px sans-serif` });
    this.pen.fillText(text, x, z + pixelsDown / this.scale);
  }
}

function radians(degrees) {
  return degrees * Math.PI / 180;
}

// Gives each new text the next hue, from blue on. Steps of the golden angle keep them far apart.
function hue(hues, text) {
  if (!hues.has(text)) hues.set(text, (215 + hues.size * 137.5) % 360);
  return hues.get(text);
}


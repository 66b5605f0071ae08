
// How each thing on the map looks, and the legend with a switch for each layer. Within a layer, things
// differ in lightness, dashes or shape, so that none is known by its hue alone.
const INK = "#070b14";

// Outlines for marks, within a circle of radius 1 or a little more.
const MARKS = {
  disc: "M1 0A1 1 0 1 1 -1 0A1 1 0 1 1 1 0Z",
  square: "M-.9 -.9H.9V.9H-.9Z",
  diamond: "M0 -1.3L1.3 0L0 1.3L-1.3 0Z",
  triangle: "M0 -1.3L1.2 .9H-1.2Z",
  cross: "M-1 -.6L-.6 -1L0 -.4L.6 -1L1 -.6L.4 0L1 .6L.6 1L0 .4L-.6 1L-1 .6L-.4 0Z",
};

const LOOKS = {
  floor: { label: "this storey", fill: "#1d2738", color: "#8493a9" },
  otherFloor: { label: "another storey", fill: "#101726", color: "#222d40" },
  // Steps, as the eye cannot match a smooth ramp to its key. `most` is in percent.
  watched: [
    { label: "never", most: 0, fill: "#1d2738" },
    { label: "up to 10%", most: 10, fill: "#25478c" },
    { label: "10 to 30%", most: 30, fill: "#5580c4" },
    { label: "30 to 60%", most: 60, fill: "#b9ab7c" },
    { label: "over 60%", most: 100, fill: "#ffe866" },
  ],
  route: {
    walk: { label: "walk", color: "#ffffff", width: 3 },
    crouch: { label: "crouch", color: "#ffffff", width: 3, dash: [7, 5] },
    wait: { label: "wait", color: "#ffffff", mark: "square" },
  },
  link: { color: "#7df3ff", width: 4, dash: [2, 4] },
  alertness: [
    { label: "unaware", color: "#cbd5e1", width: 1, dash: [2, 3] },
    { label: "suspicious", color: "#fde047", width: 1.5, dash: [8, 4] },
    { label: "alerted", color: "#ff8a3d", width: 2.5 },
  ],
  points: {
    Noise: { label: "noise", color: "#fdba74", mark: "triangle" },
    Smell: { label: "smell", color: "#5eead4", mark: "cross" },
    Visual: { label: "something to see", color: "#c4b5fd", mark: "diamond" },
  },
  doors: {
    Open: { label: "open", color: "#e9b877", width: 2, dash: [2, 3] },
    Closed: { label: "closed", color: "#e9b877", width: 4 },
    Locked: { label: "locked", color: "#e9b877", width: 4, mark: "cross" },
  },
  roles: {
    Investigator: { label: "investigates", color: "#fcd34d", width: 1.5 },
    Overwatch: { label: "keeps overwatch", color: "#67e8f9", width: 1.5, dash: [4, 4] },
  },
  factions: ["#7dd3fc", "#fdba74", "#f5f5f5", "#d8b4fe", "#fde047", "#5eead4", "#f9a8d4"].map(
    (color, index) => ({ color, mark: ["disc", "square", "diamond", "triangle"][index % 4] })),
  down: { label: "down", color: "#94a3b8", mark: "cross" },
};

function swatch({ fill, color, width, dash = [], mark }) {
  const parts = [
    fill && svgElement("rect", { x: -12, y: -6, width: 24, height: 12, fill, stroke: color ?? "#475569" }),
    width && svgElement("path", { d: "M-12 0H12", stroke: color, "stroke-width": width, "stroke-dasharray": dash.join(" ") }),
    mark && svgElement("path", { d: MARKS[mark], fill: color, stroke: INK, "stroke-width": 0.2, transform: "scale(5.5)" }),
  ];
  return svgElement("svg", { viewBox: "-13 -7 26 14", width: 26, height: 14 }, ...parts.filter(Boolean));
}

// Lists the layers that have anything in them, and switches them in `map.layers`.
function addLegend(map, frames) {
  const has = (list) => frames.some((frame) => frame[list].length);
  const factions = new Set();
  for (const { characters } of frames) for (const { faction } of characters) factions.add(faction);
  const sides = [...factions].map((name) => ({ ...allot(map.factions, name, LOOKS.factions), label: name || "no faction" }));
  const isAudit = map.watched.squares.length > 0;
  // What covers much ground starts off in an audit, where it would hide the heat map.
  const layers = [
    { id: "watched", title: "Share of time watched", key: LOOKS.watched, exists: isAudit },
    { id: "route", title: "Route", key: map.route.key(), exists: map.route.corners.length > 0 },
    { id: "characters", title: "Characters", key: [...sides, LOOKS.down] },
    { id: "names", title: "Names" },
    { id: "sight", title: "Sight of the selected", key: LOOKS.alertness },
    { id: "others-sight", title: "Sight of the others", on: !isAudit },
    { id: "tasks", title: "Tasks", key: Object.values(LOOKS.roles) },
    { id: "points", title: "Interest points", key: Object.values(LOOKS.points), exists: has("points") },
    { id: "radii", title: "Radii of points", on: !isAudit, exists: has("points") },
    { id: "shapes", title: "Lamps and other shapes", on: !isAudit, exists: has("shapes") },
    { id: "doors", title: "Doors", key: Object.values(LOOKS.doors), exists: has("doors") },
    { id: "floor", title: "Navmesh", key: [LOOKS.floor, LOOKS.otherFloor] },
  ];
  for (const { id, title, key = [], on = true, exists = true } of layers) {
    if (!exists) continue;
    map.layers[id] = on;
    const onchange = ({ target }) => {
      map.layers[id] = target.checked;
      map.draw();
    };
    const box = element("input", { type: "checkbox", id: `layer-${id}`, checked: on, onchange });
    const rows = key.map((look) => element("li", {}, swatch(look), look.label));
    byId("legend").append(element("div", { className: "layer" }, element("label", {}, box, title), element("ul", {}, ...rows)));
  }
}

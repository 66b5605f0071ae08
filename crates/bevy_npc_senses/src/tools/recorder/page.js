
// Reads the recording, and ties the map and the panels to the time slider and the lanes.
const recording = JSON.parse(byId("recording").textContent);

const frames = recording.chunks.flatMap(({ words, frames }) =>
  frames.map(([time, characters, points, doors, shapes]) => ({
    time, doors,
    shapes: shapes.map(([figure, color]) => [...figure, words[color]]),
    points: points.map(([def, kind, at, radius]) => ({ def: words[def], kind, at, radius })),
    characters: characters.map(([id, name, faction, at, bearing, up, senses, task, lines]) => ({
      id, name: words[name], faction: words[faction], at, bearing, up, task,
      senses: senses && { zones: words[senses[0]], head: senses[1], combat: senses[2], alertness: senses[3] },
      account: () => lines.map((line) => words[line]),
    })),
  })));

// For each character: its name, when it was last there, and the spans of each of its machines.
function readCast() {
  const cast = new Map();
  frames.forEach(({ characters }, index) => {
    const until = (frames[index + 1] ?? frames[index]).time;
    for (const { id, name } of characters) cast.set(id, { name, until, machines: new Map() });
  });
  for (const { words, changes } of recording.chunks) {
    const stated = new Set();
    for (const [time, id, texts] of changes) {
      const [[machine, state, reason], member] = [texts.map((word) => words[word]), cast.get(id)];
      if (!member) continue;
      if (!member.machines.has(machine)) member.machines.set(machine, []);
      const spans = member.machines.get(machine);
      const [last, key] = [spans.at(-1), `${id} ${machine}`];
      // Each chunk begins by repeating everyone's state.
      const repeat = !stated.has(key) && last?.state === state && last.reason === reason;
      stated.add(key);
      if (repeat) continue;
      if (last) last.end = time;
      spans.push({ time, end: Math.max(time, member.until), state, reason });
    }
  }
  return cast;
}

class Player {
  // The first state of each machine, as a rule its resting one, is grey. None is red or green.
  static RESTING = "#334155";
  static STATES = ["#2456b3", "#8a6414", "#6d3fb0", "#0e6f85", "#574a1f", "#4f6a9c", "#3b2d73", "#75705f"];

  constructor() {
    [this.cast, this.states] = [readCast(), new Map()];
    this.slider = Object.assign(byId("slider"), { max: frames.length - 1, oninput: () => this.seek(frames[this.slider.valueAsNumber].time) });
    [this.start, this.length] = [frames[0].time, frames.at(-1).time - frames[0].time || 1];
    this.time = this.start;
    this.brain = new BrainPanel(recording.chunks, (time) => this.jump(time));
    this.lanes = [...this.cast].flatMap(([id, member]) => this.addLanes(id, member));
    const spots = recording.floor.edges.flat()
      .concat([frames[0], frames.at(-1)].flatMap(({ characters }) => characters.map(({ at }) => at)));
    this.map = new TopDownMap(byId("map"), recording.floor, spots.length ? spots : [[0, 0, 0]], (id) => this.select(id));
    this.addAudit(recording.audit);
    addLegend(this.map, frames);
    byId("play").onclick = () => this.playing ? this.pause() : this.play(this.time < frames.at(-1).time ? this.time : this.start);
    this.slider.onpointerdown = byId("lanes").onpointerdown = () => this.pause();
    const ids = [...this.cast.keys()];
    this.select(ids.find((id) => this.cast.get(id).machines.size) ?? ids[0]);
  }

  addAudit([side, squares, notes, corners]) {
    byId("audit").hidden = byId("storeys").hidden = !side;
    this.map.route = new Route(corners);
    byId("play-route").hidden = !corners.length;
    byId("play-route").onclick = () => {
      this.followsRoute = this.map.layers.route = byId("layer-route").checked = true;
      this.play(corners[0][0], corners.at(-1)[0]);
    };
    byId("findings").append(...notes.map((note) => element("li", {}, note)));
    this.map.watched = { side, squares };
    // The commonest heights, as long as each is a storey away from the others.
    const [counts, storeys] = [new Map(), []];
    for (const [[, y]] of squares) counts.set(Math.round(y / 10) * 10, (counts.get(Math.round(y / 10) * 10) ?? 0) + 1);
    for (const [y] of [...counts].sort((a, b) => b[1] - a[1])) {
      if (storeys.every((other) => Math.abs(other - y) >= TopDownMap.STOREY)) storeys.push(y);
    }
    byId("storey").append(...storeys.sort((a, b) => a - b).map((y) => element("option", { value: y }, `at ${y / 100} m`)));
    byId("storey").onchange = ({ target }) => {
      this.map.storey = target.value ? Number(target.value) : undefined;
      this.map.draw();
    };
  }

  percent(time) {
    return 100 * Math.min(Math.max((time - this.start) / this.length, 0), 1);
  }

  colorOf(machine, state) {
    if (!this.states.has(machine)) this.states.set(machine, { resting: state, others: new Map() });
    const { resting, others } = this.states.get(machine);
    return state === resting ? Player.RESTING : allot(others, state, Player.STATES);
  }

  addLanes(id, { name, machines }) {
    return [...(machines.size ? machines : [["", []]])].map(([machine, spans]) => {
      const track = element("div", { className: "track" });
      for (const { time, end, state, reason } of spans) {
        const text = `${state}: ${reason}`;
        const span = element("div", { className: "span", title: `${seconds(time)} ${text}` }, text);
        span.style.left = `${this.percent(time)}%`;
        span.style.width = `${this.percent(end) - this.percent(time)}%`;
        span.style.background = this.colorOf(machine, state);
        track.append(span);
      }
      track.onclick = ({ clientX }) => {
        const { left, width } = track.getBoundingClientRect();
        this.seek(this.start + this.length * (clientX - left) / width);
      };
      const title = machines.size > 1 ? `${name} (${machine})` : name;
      const row = element("div", { className: "lane", onclick: () => this.select(id) }, element("button", { title }, title), track);
      byId("lanes").append(row);
      return { id, row };
    });
  }

  select(id) {
    [this.selected, this.followsRoute] = [id, false];
    this.brain.select(id);
    for (const lane of this.lanes) lane.row.classList.toggle("selected", lane.id === id);
    const spans = [...(this.cast.get(id)?.machines.values() ?? [])].flat().sort((a, b) => a.time - b.time);
    byId("history").replaceChildren();
    this.history = spans.map((span) => {
      const button = element("button", { onclick: () => this.jump(span.time) }, `${seconds(span.time)} ${span.state}: ${span.reason}`);
      byId("history").append(button);
      return { span, button };
    });
    this.show();
  }

  // States are kept to the tick, so the time is exact. The map shows the next picture.
  seek(time) {
    this.time = Math.min(Math.max(time, this.start), Math.max(frames.at(-1).time, this.brain.changes.at(-1)?.time ?? 0));
    const index = indexAt(frames, this.time);
    this.slider.value = frames[index].time < this.time ? index + 1 : index;
    this.show();
  }

  jump(time) {
    this.pause();
    this.seek(time);
  }

  play(from, until = Infinity) {
    this.jump(from);
    byId("play").textContent = "Pause";
    const [began, end] = [performance.now(), Math.min(until, frames.at(-1).time)];
    this.playing = setInterval(() => {
      const time = from + (performance.now() - began) / 1000;
      if (time < end) this.seek(time);
      else this.jump(end);
    }, 50);
  }

  pause() {
    this.playing = clearInterval(this.playing);
    byId("play").textContent = "Play";
  }

  show() {
    const { time } = this;
    const frame = frames[this.slider.valueAsNumber];
    const character = frame.characters.find(({ id }) => id === this.selected);
    byId("clock").textContent = seconds(time);
    byId("lanes").style.setProperty("--now", `${this.percent(time)}%`);
    byId("heading").textContent = `${this.cast.get(this.selected)?.name ?? "Nobody"} at ${seconds(time)}`;
    this.brain.show(time, Boolean(character));
    byId("why").replaceChildren(...(character?.account() ?? ["Not there at this time."]).map((line) => {
      const row = element("div", {}, line.trimStart());
      row.style.marginLeft = `${line.search(/\S/)}ch`;
      return row;
    }));
    for (const { span, button } of this.history) {
      const lasts = time < span.end || span.end >= frames.at(-1).time;
      button.classList.toggle("current", span.time <= time && lasts);
    }
    this.map.show(frame, this.selected, this.followsRoute ? this.map.route.placeAt(time) : character?.at);
  }
}

if (recording.leftOut) byId("notes").append(` Up to ${recording.leftOut} more characters were not recorded.`);
if (frames.length) new Player();

// The slider, the lanes and the answers. Recorded text is only ever set as text, never as markup.
const byId = (id) => document.getElementById(id);
const seconds = (time) => `${time.toFixed(2)} s`;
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

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

class Player {
  constructor() {
    [this.cast, this.states] = [readCast(), new Map()];
    this.slider = Object.assign(byId("slider"), { max: frames.length - 1, oninput: () => this.show() });
    [this.start, this.length] = [frames[0].time, frames.at(-1).time - frames[0].time || 1];
    this.lanes = [...this.cast].flatMap(([id, member]) => this.addLanes(id, member));
    const spots = recording.floor.edges.flat()
      .concat([frames[0], frames.at(-1)].flatMap(({ characters }) => characters.map(({ at }) => at)));
    this.map = new TopDownMap(byId("map"), recording.floor, spots.length ? spots : [[0, 0, 0]], (id) => this.select(id));
    this.addAudit(recording.audit);
    byId("play").onclick = () => this.setPlaying(!this.playing);
    const ids = [...this.cast.keys()];
    this.select(ids.find((id) => this.cast.get(id).machines.size) ?? ids[0]);
  }

  addAudit([side, squares, notes]) {
    byId("audit").hidden = !side;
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

  addLanes(id, { name, machines }) {
    return [...(machines.size ? machines : [["", []]])].map(([machine, spans]) => {
      const track = element("div", { className: "track" });
      for (const { time, end, state, reason } of spans) {
        const text = `${state}: ${reason}`;
        const span = element("div", { className: "span", title: `${seconds(time)} ${text}` }, text);
        span.style.left = `${this.percent(time)}%`;
        span.style.width = `${this.percent(end) - this.percent(time)}%`;
        span.style.background = `hsl(${hue(this.states, state)} 45% 32%)`;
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
    this.selected = id;
    for (const lane of this.lanes) lane.row.classList.toggle("selected", lane.id === id);
    const spans = [...(this.cast.get(id)?.machines.values() ?? [])].flat().sort((a, b) => a.time - b.time);
    byId("history").replaceChildren();
    this.history = spans.map((span) => {
      const button = element("button", { onclick: () => this.seek(span.time) }, `${seconds(span.time)} ${span.state}: ${span.reason}`);
      byId("history").append(button);
      return { span, button };
    });
    this.show();
  }

  seek(time) {
    const index = frames.findIndex((frame) => frame.time >= time);
    this.slider.value = index < 0 ? frames.length - 1 : index;
    this.show();
  }

  setPlaying(playing) {
    clearInterval(this.playing);
    byId("play").textContent = playing ? "Pause" : "Play";
    const from = frames[this.slider.valueAsNumber % (frames.length - 1) || 0].time;
    const began = performance.now();
    this.playing = playing && setInterval(() => {
      const time = from + (performance.now() - began) / 1000;
      this.seek(time);
      if (time >= frames.at(-1).time) this.setPlaying(false);
    }, 50);
    this.slider.onpointerdown = byId("lanes").onpointerdown = () => this.setPlaying(false);
  }

  show() {
    const frame = frames[this.slider.valueAsNumber];
    const character = frame.characters.find(({ id }) => id === this.selected);
    byId("clock").textContent = seconds(frame.time);
    byId("lanes").style.setProperty("--now", `${this.percent(frame.time)}%`);
    byId("heading").textContent = `${this.cast.get(this.selected)?.name ?? "Nobody"} at ${seconds(frame.time)}`;
    byId("why").replaceChildren(...(character?.account() ?? ["Not there at this time."]).map((line) => {
      const row = element("div", {}, line.trimStart());
      row.style.marginLeft = `${line.search(/\S/)}ch`;
      return row;
    }));
    for (const { span, button } of this.history) {
      const lasts = frame.time < span.end || span.end >= frames.at(-1).time;
      button.classList.toggle("current", span.time <= frame.time && lasts);
    }
    this.map.show(frame, this.selected);
  }
}

if (recording.leftOut) byId("notes").append(` Up to ${recording.leftOut} more characters were not recorded.`);
if (frames.length) new Player();

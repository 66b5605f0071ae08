
// For each character, its brain's changes of state. Each has a level for the brain and for each within it.
function readBrains(chunks) {
  const [changesOf, outlines] = [new Map(), new Map()];
  const outline = (text) => outlines.get(text) ?? outlines.set(text, JSON.parse(text)).get(text);
  for (const { words, brains } of chunks) {
    for (const [time, id, rows] of brains) {
      const levels = rows.map(([word, state, transition]) => ({ brain: outline(words[word]), state, transition }));
      if (!changesOf.has(id)) changesOf.set(id, []);
      const before = changesOf.get(id).at(-1)?.levels;
      const isSame = ({ brain, state, transition }, depth) =>
        brain === before[depth].brain && state === before[depth].state && transition?.time === before[depth].transition?.time;
      // Each chunk begins by repeating everyone's state.
      if (before?.length !== levels.length || !levels.every(isSame)) changesOf.get(id).push({ time, levels });
    }
  }
  return changesOf;
}

// The rules that a level's transition names: the one that held, and any `instead` rule that overrode it.
function firedRules({ brain, transition }) {
  if (!transition) return [];
  const { from, fired: { any, own, instead } } = transition;
  const fired = [];
  if (any !== null) fired.push({ from: Diagram.ANY, rule: brain.rules[any], place: `Rule ${any + 1} of any state` });
  if (own !== null) fired.push({ from, rule: brain.states[from].rules[own], place: `Rule ${own + 1} of ${brain.states[from].name}` });
  if (instead !== null) {
    const aim = fired[0]?.rule.to ?? brain.start;
    fired.push({ from: aim, rule: brain.states[aim].instead[instead], place: `Rule ${instead + 1} instead of ${brain.states[aim].name}` });
  }
  return fired;
}

// The selected character's brain at the present time: the rule that last fired, the diagram and the rules.
class BrainPanel {
  constructor(chunks, seek) {
    this.changesOf = readBrains(chunks);
    byId("earlier").onclick = () => seek(this.earlier.time);
    byId("later").onclick = () => seek(this.later.time);
  }

  select(id) {
    Object.assign(this, { changes: this.changesOf.get(id) ?? [], shown: null, listsRules: new Set() });
    byId("brain").hidden = !this.changes.length;
  }

  show(time, isThere) {
    const index = indexAt(this.changes, time);
    this.earlier = this.changes[this.changes[index]?.time < time ? index : index - 1];
    this.later = this.changes[index + 1];
    [byId("earlier").disabled, byId("later").disabled] = [!this.earlier, !this.later];
    const change = isThere ? this.changes[index] : undefined;
    if (change === this.shown) return;
    this.shown = change;
    const sections = (change?.levels ?? []).map((level, depth) => this.section(level, depth, change.levels[depth - 1]));
    byId("levels").replaceChildren(...(sections.length ? sections : ["No brain runs it at this time."]));
    for (const frame of byId("levels").querySelectorAll(".frame")) {
      const [present, { top, height }] = [frame.querySelector(".present").getBoundingClientRect(), frame.getBoundingClientRect()];
      frame.scrollTop = present.top - top - height / 2;
    }
  }

  section(level, depth, outer) {
    const { brain, state, transition } = level;
    const fired = firedRules(level);
    const taken = fired.map(({ from, rule }) => ({ from, to: rule.to }));
    if (!fired.length && Number.isInteger(transition?.from)) taken.push({ from: transition.from, to: state, isUnwritten: true });
    const visited = new Set(this.changes.filter(({ levels }) => levels[depth]?.brain === brain).map(({ levels }) => levels[depth].state));
    const frame = element("div", { className: "frame" });
    const rules = element("details", { className: "rules", open: this.listsRules.has(brain) });
    rules.ontoggle = () => rules.open ? this.listsRules.add(brain) : this.listsRules.delete(brain);
    const focusOn = (focus) => {
      const { scrollTop } = frame;
      frame.replaceChildren(diagram.draw(state, focus, taken));
      frame.scrollTop = scrollTop;
      rules.replaceChildren(...this.ruleLists(brain, focus, fired));
    };
    const diagram = new Diagram(brain, visited, (row) => {
      focusOn(row);
      rules.open = true;
      frame.querySelector(".focus").focus({ preventScroll: true });
    });
    focusOn(state);
    const title = outer ? `"${brain.name}", within ${outer.brain.states[outer.state].name}` : `"${brain.name}"`;
    return element("section", { className: "level" }, element("h3", {}, title), this.lastChange(level, fired), frame, rules);
  }

  lastChange({ brain, state, transition }, fired) {
    const name = brain.states[state].name;
    const card = (...lines) => element("div", { className: "fired" }, ...lines.map((parts) => element("div", {}, ...parts)));
    if (!transition) return card([element("b", {}, name)], ["The rule is not known: the game was loaded, or its defs changed, in this state."]);
    const { time, from, reason } = transition;
    const step = from === null ? name : `${brain.states[from].name} → ${name}`;
    const rules = fired.map(({ place, rule }) => [`${place}: `, ...this.ruleText(brain, rule)]);
    return card([element("b", {}, step), ` at ${seconds(time)}, because ${reason}`], ...(rules.length ? rules : [["No rule fired."]]));
  }

  ruleText(brain, { when, to, then }) {
    return [element("code", {}, when), ` → ${brain.states[to].name}${then.length ? `, then ${then.join(", ")}` : ""}`];
  }

  ruleLists(brain, focus, fired) {
    const { name = "any state", rules = [], instead = [] } = brain.states[focus] ?? {};
    const lists = [["Tried first, in any state", brain.rules], [`Tried in ${name}`, rules], [`Tried instead of entering ${name}`, instead]];
    const item = (rule) => element("li", { className: fired.some((it) => it.rule === rule) ? "last" : "" }, ...this.ruleText(brain, rule));
    return [
      element("summary", {}, `The rules of ${name}`),
      ...lists.filter(([, list]) => list.length).flatMap(([title, list]) => [element("div", {}, title), element("ol", {}, ...list.map(item))]),
    ];
  }
}

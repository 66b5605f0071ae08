// The demos and the report page, in a real browser. `scripts/in-browser` runs this.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { cp, mkdir, mkdtemp, readFile, rename, rm } = require("node:fs/promises");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { after, before, test } = require("node:test");
const { chromium } = require("playwright-core");

const { CHROMIUM, SHOTS, SITE } = process.env;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
// Milliseconds. With no GPU, the first frames take many seconds.
const PATIENCE = 180_000;

const server = createServer((request, response) => {
  const file = path.join(SITE, new URL(request.url, "http://site").pathname);
  readFile(file).then(
    (bytes) => response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(bytes),
    () => response.writeHead(404).end(),
  );
});
const address = (page) => `http://127.0.0.1:${server.address().port}/${page}`;
let browser;

before(async () => {
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--enable-unsafe-swiftshader"] });
});

after(async () => {
  await browser?.close();
  server.close();
});

/** A test in a tab with empty storage. It fails if the page logs an error. */
function inTab(name, play) {
  test(name, async (context) => {
    const page = await browser.newPage({ viewport: { width: 960, height: 580 } });
    const errors = [];
    context.after(() => page.close());
    page.setDefaultTimeout(PATIENCE);
    page.on("console", (line) => (line.type() === "error" || line.text().startsWith("%cERROR")) && errors.push(line.text()));
    const crash = new Promise((_, fail) => page.on("pageerror", (error) => fail(new Error([...errors, error].join("\n")))));
    await Promise.race([play(page), crash]);
    assert.deepEqual(errors, []);
  });
}

const shoot = (page, name) => page.screenshot({ path: path.join(SHOTS, `${name}.png`) });
const story = (page) => page.locator("#story").textContent();
const told = (page, text) => page.locator("#story", { hasText: text }).waitFor({ state: "attached" });
const begun = (page) => page.locator("#notice:empty").waitFor({ state: "attached" });

async function frames(page, count) {
  for (; count > 0; count--) await page.evaluate(() => new Promise(requestAnimationFrame));
}

async function hold(page, key, count) {
  await page.keyboard.down(key);
  await frames(page, count);
  await page.keyboard.up(key);
  await frames(page, 1);
}

/** Follows the front page's link. */
async function start(page, demo) {
  await page.goto(address("index.html"));
  await shoot(page, "index");
  await page.click(`a[href="play.html?${demo}"]`);
  await begun(page);
  await frames(page, 2);
}

inTab("stealth: walking, shooting, and a save that outlasts a reload", async (page) => {
  // Gives the place of the player's eye.
  const save = async () => {
    await page.evaluate(() => localStorage.clear());
    await hold(page, "F5", 1);
    const text = await page.evaluate(() => localStorage["stealth.save.ron"]);
    // The save also holds the player as it was spawned, which comes first.
    return [...text.matchAll(/eye:\(([^)]*)\)/g)].at(-1)[1].split(",").map(Number);
  };
  await start(page, "stealth");
  await shoot(page, "stealth-start");
  const from = await save();
  await hold(page, "w", 2);
  await hold(page, "Space", 1);
  await told(page, "The player shoots");
  const to = await save();
  assert.ok(Math.hypot(to[0] - from[0], to[2] - from[2]) > 0.1, `it stayed at ${to}`);
  await shoot(page, "stealth-saved");

  await page.reload();
  await begun(page);
  assert.doesNotMatch(await story(page), /The player shoots/);
  await hold(page, "F9", 1);
  await told(page, "The player shoots");
  await hold(page, "Tab", 1);
  await shoot(page, "stealth-loaded");
});

inTab("stealth: the scripted thief steals the goose", async (page) => {
  await page.goto(address("play.html?stealth&autoplay&at=600"));
  await told(page, "The player steals");
  await frames(page, 2);
  await shoot(page, "stealth-won");
});

inTab("town: waiting and the difficulty key", async (page) => {
  await start(page, "town");
  await hold(page, "t", 1);
  await told(page, "The player waits until 12:00");
  await hold(page, "g", 1);
  await told(page, "The difficulty is hard");
  await shoot(page, "town");
});

inTab("sheep: turning and firing", async (page) => {
  await start(page, "sheep");
  await hold(page, "ArrowDown", 1);
  await hold(page, "f", 1);
  await told(page, "The shot");
  await shoot(page, "sheep");
});

inTab("cover: taking the mouse, a shot that gunmen answer, and smoke", async (page) => {
  await start(page, "cover");
  await page.click("#game");
  await page.waitForFunction(() => document.pointerLockElement);
  await hold(page, "w", 4);
  await hold(page, "Space", 1);
  await told(page, "LookForCover");
  await hold(page, "g", 1);
  await told(page, "throws smoke");
  await frames(page, 2);
  await shoot(page, "cover");
});

const isLocked = (page, wanted) => page.waitForFunction((it) => Boolean(document.pointerLockElement) === it, wanted);

async function click(page) {
  await page.mouse.down();
  await frames(page, 3);
  await page.mouse.up();
  await frames(page, 2);
}

inTab("input: once the browser has freed the mouse, a click takes it again and does not fire", async (page) => {
  await start(page, "stealth");
  await page.mouse.move(480, 270);
  await click(page);
  await isLocked(page, true);
  // Esc does this, and the game never hears of the key.
  await page.evaluate(() => document.exitPointerLock());
  await isLocked(page, false);
  await click(page);
  assert.doesNotMatch(await story(page), /The player shoots/);
  await isLocked(page, true);
  await click(page);
  await told(page, "The player shoots");
  await hold(page, "p", 1);
  await isLocked(page, false);
});

inTab("input: a refused pointer lock does not stop the game, and is asked for again", async (page) => {
  await start(page, "sheep");
  await page.evaluate(() => {
    HTMLElement.prototype.requestPointerLock = () => {
      delete HTMLElement.prototype.requestPointerLock;
      return Promise.reject(new DOMException("too soon after Esc", "SecurityError"));
    };
  });
  await page.click("#game");
  await isLocked(page, true);
  assert.equal(await page.locator("#notice").textContent(), "");
  assert.doesNotMatch(await story(page), /The shot/);
});

inTab("input: no key of the game is a shortcut of the browser", async (page) => {
  // F5 saves, even after a click beside the game.
  const crouches = async (key) => {
    await page.evaluate(() => localStorage.clear());
    await page.locator("footer").click({ position: { x: 700, y: 10 } });
    await hold(page, "F5", 1);
    assert.ok(await page.evaluate(() => localStorage["stealth.save.ron"]), "F5 did not save");
    await page.keyboard.down(key);
    await frames(page, 2);
    await hold(page, "F5", 1);
    await page.keyboard.up(key);
    return page.evaluate(() => localStorage["stealth.save.ron"].includes("crouch:true"));
  };
  await start(page, "stealth");
  assert.deepEqual([await crouches("ControlLeft"), await crouches("c")], [false, true]);

  await page.click("#game");
  await isLocked(page, true);
  const asked = page.waitForEvent("dialog");
  // Leaving asks as closing does. Playwright's own `close` may skip the question.
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();
});

inTab("def files in subfolders are listed and loaded", async (page) => {
  const folder = await mkdtemp(path.join(tmpdir(), "defs-"));
  await cp(path.join(SITE, "assets/defs/sheep"), folder, { recursive: true });
  await mkdir(path.join(folder, "deep/down"), { recursive: true });
  for (const file of ["farm.defs.ron", "game.rules.ron"]) await rename(path.join(folder, file), path.join(folder, "deep/down", file));
  execFileSync(path.join(__dirname, "../scripts/list-defs"), [folder]);
  const fetched = [];
  await page.route("**/defs/sheep/**", (route) => {
    fetched.push(route.request().url().split("/defs/sheep/")[1]);
    return route.fulfill({ path: path.join(folder, fetched.at(-1)) });
  });
  await start(page, "sheep").finally(() => rm(folder, { recursive: true }));
  assert.deepEqual(fetched, ["files.txt", "deep/down/farm.defs.ron", "deep/down/game.rules.ron"]);
});

inTab("a flag that cannot work says so", async (page) => {
  for (const [flag, notice] of [["headless", "does not work in a browser"], ["seed=<b>x", "invalid value"]]) {
    await page.goto(address(`play.html?sheep&${flag}`));
    await page.locator("#notice", { hasText: notice }).waitFor();
  }
});

async function map(page) {
  await frames(page, 2);
  return page.locator("#map").evaluate((canvas) => canvas.toDataURL());
}

async function openReport(page, name) {
  await page.setViewportSize({ width: 1440, height: 900 });
  await page.goto(pathToFileURL(path.join(SHOTS, `${name}.html`)).href);
}

inTab("report: findings, storeys and time", async (page) => {
  await openReport(page, "manor");
  assert.match(await page.locator("#findings").textContent(), /There is a way/);
  await page.selectOption("#storey", { index: 1 });
  const downstairs = await map(page);
  await shoot(page, "audit-downstairs");
  await page.selectOption("#storey", { index: 2 });
  assert.ok((await map(page)) !== downstairs, "both storeys look the same");

  const clock = await page.locator("#clock").textContent();
  await page.locator("#slider").click();
  assert.notEqual(await page.locator("#clock").textContent(), clock);
  const lane = page.locator(".lane > button").last();
  await lane.click();
  assert.ok((await page.locator("#heading").textContent()).includes(await lane.textContent()));
  await shoot(page, "audit-upstairs");
});

inTab("report: each layer's switch changes the map, and the route can be played", async (page) => {
  await openReport(page, "manor");
  assert.ok(!(await page.isChecked("#layer-shapes")) && !(await page.isChecked("#layer-others-sight")), "the heat map is buried");
  await page.locator("#slider").fill(String(await page.evaluate(() => frames.findIndex(({ points }) => points.length))));
  for (const layer of ["watched", "route", "characters", "names", "sight", "others-sight", "points", "radii", "shapes", "doors", "floor"]) {
    const before = await map(page);
    await page.click(`#layer-${layer}`);
    assert.ok((await map(page)) !== before, `${layer} changes nothing`);
    await page.click(`#layer-${layer}`);
  }

  // The route must be where the recorded thief really walks.
  const farthest = await page.evaluate(() => Math.max(...frames.flatMap(({ time, characters }) => {
    const place = new Route(recording.audit[3]).placeAt(time);
    return characters.filter(({ name }) => name === "thief" && time > 0).map(({ at }) => Math.hypot(at[0] - place[0], at[2] - place[2]));
  })));
  assert.ok(farthest >= 0 && farthest < 50, `the thief is ${farthest} cm off the route`);

  await page.clock.install();
  await page.click("#play-route");
  await page.clock.runFor(1000);
  assert.match(await page.locator("#clock").textContent(), /^[01]\./);
  await page.clock.fastForward(600_000);
  const arrival = Number((await page.locator("#findings").textContent()).match(/after ([\d.]+) s/)[1]);
  // The findings round the time up to a tenth.
  assert.equal(Math.ceil(parseFloat(await page.locator("#clock").textContent()) * 10) / 10, arrival);
  assert.equal(await page.locator("#play").textContent(), "Play");
});

inTab("report: the heat map's steps differ in lightness, and a calm lane is grey", async (page) => {
  await openReport(page, "manor");
  const colors = (selector, property) => page.locator(selector).evaluateAll(
    (all, property) => all.map((it) => getComputedStyle(it)[property].match(/\d+/g).map(Number)), property);
  const greys = (await colors(".layer:has(#layer-watched) rect", "fill")).map(([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b);
  assert.ok(greys.length > 3 && greys.slice(1).every((grey, index) => grey > greys[index] + 25), `${greys}`);
  const calm = await colors('.span[title*=" Calm: "]', "backgroundColor");
  assert.ok(calm.length > 0 && calm.every(([r, g, b]) => r <= g && r <= b && b - r < 40), `${calm}`);
});

inTab("report: the brain diagram follows the time, and names the rule that fired", async (page) => {
  const shown = async () => [await page.locator(".present b").allTextContents(), await page.locator(".fired code").allTextContents()];
  await openReport(page, "brains");
  assert.deepEqual(await shown(), [["Outside", "<b>First</b>"], []]);
  await page.click("#later");
  assert.deepEqual(await shown(), [["Outside", "Third"], ["After(1)", "Always"]]);
  assert.match(await page.locator(".fired").last().textContent(), /because <\/script><img src=x>/);
  assert.equal(await page.locator(".arrow.taken").count(), 2);
  await page.locator("#slider").press("End");
  assert.deepEqual(await shown(), [["Away"], ["After(2)"]]);
  await page.locator(".state", { hasText: "Outside" }).click();
  assert.deepEqual(await page.locator(".rules li code").allTextContents(), ['Flag("never")', "After(2)"]);
  await page.locator("#slider").press("Home");
  assert.deepEqual(await shown(), [["Outside", "<b>First</b>"], []]);
  assert.equal(await page.locator("img, b b").count(), 0);
  await shoot(page, "report-brains");
});

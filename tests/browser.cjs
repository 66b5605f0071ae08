// The demos and the audit's page, in a real browser. `scripts/in-browser` runs this.

const assert = require("node:assert/strict");
const { readFile } = require("node:fs/promises");
const { createServer } = require("node:http");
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
    return text.match(/eye:\(([^)]*)\)/)[1].split(",").map(Number);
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

inTab("a flag that cannot work says so", async (page) => {
  for (const [flag, notice] of [["headless", "does not work in a browser"], ["seed=<b>x", "invalid value"]]) {
    await page.goto(address(`play.html?sheep&${flag}`));
    await page.locator("#notice", { hasText: notice }).waitFor();
  }
});

inTab("the audit's page: findings, storeys and time", async (page) => {
  const map = async () => {
    await frames(page, 2);
    return page.locator("#map").evaluate((canvas) => canvas.toDataURL());
  };
  await page.goto(pathToFileURL(path.join(SHOTS, "manor.html")).href);
  assert.match(await page.locator("#findings").textContent(), /There is a way/);
  await page.selectOption("#storey", { index: 1 });
  const downstairs = await map();
  await shoot(page, "audit-downstairs");
  await page.selectOption("#storey", { index: 2 });
  assert.ok((await map()) !== downstairs, "both storeys look the same");

  const clock = await page.locator("#clock").textContent();
  await page.locator("#slider").click();
  assert.notEqual(await page.locator("#clock").textContent(), clock);
  const lane = page.locator(".lane > button").last();
  await lane.click();
  assert.ok((await page.locator("#heading").textContent()).includes(await lane.textContent()));
  await shoot(page, "audit-upstairs");
});

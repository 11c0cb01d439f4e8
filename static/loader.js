// @ts-check
// Starts the viewer, and gives it what it needs of the browser as window.testlore.
import { aheadOf, durations, lists, results } from "./ahead.js";
import {
  begin, cipher, distrustCache, exported, guess, inflated, isFetchingAhead, local, manifestName, open, parsed, read,
  receiveCopy, runScript,
} from "./files.js";
import { forgetKey, takeKeyFromLink } from "./unlock.js";

/** @typedef {{ importObject: WebAssembly.Imports, run(instance: WebAssembly.Instance): Promise<void> }} GoRuntime */
/** @typedef {Window & { Go: new () => GoRuntime, testloreCharts?: object }} Page */

const page = /** @type {Page} */ (/** @type {unknown} */ (window));
const root = document.documentElement;
const viewer = exported ? "" : root.dataset.viewer + "/";
const program = viewer + "app.wasm.gz";
let live = false;
/** Whether this page came from a cache, and the site has changed since. */
let outdated = false;

/** @type {Promise<object> | undefined} */
let charts;

async function loadCharts() {
  if (exported) {
    const script = document.createElement("script");
    script.textContent = await new Response(await inflated("charts.js.gz")).text();
    document.head.append(script);
  } else {
    await runScript(viewer + "charts.js");
  }
  if (page.testloreCharts) return page.testloreCharts;
  charts = undefined;
  throw new Error(viewer + "charts.js is missing");
}

const isOverview = () => /^(#\/?\??)?$/.test(location.hash);

/** @type {(problem?: string) => void} */
function showProgress(problem) {
  if (live) return;
  const boot = document.getElementById("boot");
  const main = document.querySelector("main");
  // The pre-rendered overview is of the whole history, so no other link may show it. An encrypted site has none.
  const elsewhere = outdated || !isOverview() || main?.hasChildNodes() === false;
  root.classList.toggle("elsewhere", elsewhere);
  if (!boot || !main) return;
  main.hidden = elsewhere;
  if (problem) boot.dataset.problem = boot.textContent = problem;
  boot.hidden = !boot.dataset.problem;
}

function advice() {
  if (typeof WebAssembly === "undefined" || typeof DecompressionStream === "undefined") {
    return "It needs a browser from 2024 or later, with WebAssembly turned on.";
  }
  if (local && !exported) {
    return "If this page was opened from inside a zip, extract the whole folder first, then open its index.html.";
  }
  return "Reload the page. If that does not help, check that the whole site was published, "
    + "and that the host allows WebAssembly.";
}

/** @type {(error: Error) => Promise<void>} */
async function fail(error) {
  await parsed;
  const text = `The full report could not start: ${error.message}. ${advice()}`;
  if (live) (document.getElementById("toast") ?? root).textContent = text;
  showProgress(text);
}

/** @type {Storage | undefined} A sandbox, or a setting, can forbid even a look at it. */
let storage;
try {
  storage = localStorage;
} catch {
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { value: { length: 0 } }); // go-app looks
  }
}
root.dataset.theme = storage?.getItem("testlore-theme") ?? "";

/** @type {() => Promise<unknown>} A hidden tab paints nothing. */
const painted = () => parsed.then(() => document.hidden || new Promise((resolve) => {
  requestAnimationFrame(() => setTimeout(resolve));
  setTimeout(resolve, 200);
}));

const firstQuery = "?revision=" + root.dataset.revision;
const testlore = {
  read,
  distrustCache,
  /** Whether this is a first visit, and files that it is likely to need are still on their way. */
  isWaitingForHost() {
    const entries = performance.getEntriesByName(new URL(program, location.href).href);
    return isFetchingAhead() && /** @type {PerformanceResourceTiming[]} */ (entries).some((e) => e.transferSize > 0);
  },
  painted,
  /** Whether a browser can show a file of the site by its address. */
  hasAddresses: () => !exported && !cipher,
  zone: "UTC",
  /** @type {(fresh: boolean) => ReturnType<typeof read>} */
  manifest: (fresh) => read(manifestName, fresh ? "?at=" + Date.now() : firstQuery),
  charts: () => charts ??= loadCharts(),
  /** @type {() => Promise<unknown>} Unlike a timer, this is not slowed in a hidden tab. */
  pause: () => new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  }),
  live() {
    live = true;
    root.classList.remove("elsewhere");
  },
  switchTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = next === system ? "" : next;
    storage?.setItem("testlore-theme", root.dataset.theme);
  },
  /** @type {(hash: string) => string} */
  withKey: (hash) => hash + (hash.includes("?") ? "&" : "?") + "key=" + cipher?.key,
  forgetKey() {
    if (cipher) forgetKey(cipher.id);
    location.reload();
  },
};
Object.assign(window, { testlore, testloreFile: receiveCopy });

/**
 * Fetches what the link's page is likely to need. The viewer reports any fault when it reads these files.
 * @param {Promise<unknown>} downloaded The viewer comes before the large files, which can come while it starts.
 */
async function readAhead(downloaded) {
  downloaded.catch(() => undefined); // start reports it
  const ahead = aheadOf(location.hash);
  const manifest = JSON.parse(new TextDecoder().decode(await begin(manifestName, firstQuery) ?? undefined));
  if (exported) return; // it has nothing to wait for
  outdated = manifest.revision > Number(root.dataset.revision);
  showProgress();
  for (const file of [...lists(manifest, ahead), ...results(manifest, ahead)]) guess(file.name);
  await downloaded;
  for (const file of durations(manifest, ahead)) guess(file.name);
  if (ahead.charts) await testlore.charts();
}

/** @type {(go: GoRuntime, download: ReturnType<typeof open>) => Promise<WebAssembly.Instance>} */
async function instantiate(go, download) {
  const response = new Response(await inflated(program, download), { headers: { "Content-Type": "application/wasm" } });
  const compiled = WebAssembly.instantiateStreaming(response, go.importObject);
  testlore.zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
  return (await compiled).instance;
}

async function start() {
  const go = new page.Go();
  const download = open(program);
  download.catch(() => undefined); // reported below
  if (isOverview()) await painted(); // it is ready to read, and must not wait for the rest
  readAhead(download.then((stored) => stored?.clone().arrayBuffer())).catch(() => undefined);
  const instance = await instantiate(go, download).catch(() => {
    distrustCache(); // the browser may have kept a bad copy
    return instantiate(go, open(program));
  });
  await parsed;
  await go.run(instance);
  throw new Error("it stopped");
}

takeKeyFromLink();
for (const event of ["popstate", "hashchange"]) addEventListener(event, takeKeyFromLink);
root.classList.add("scripted");
showProgress();
void parsed.then(() => {
  if (document.querySelector("style")?.sheet) document.getElementById("spare-style")?.remove();
  showProgress();
});
addEventListener("hashchange", () => showProgress());
start().catch(fail);

// @ts-check
// Reads a site's files in one of three ways: fetched from a host, through
// script copies on file://, or from inside an exported page.
import { unlock } from "./unlock.js";

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

export const manifestName = "manifest.json";
export const exported = !document.documentElement.dataset.viewer;
export const local = location.protocol === "file:";
export const parsed = new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));

/** @type {(text: string) => Bytes} */
const fromBase64 = /** @type {{ fromBase64?: (text: string) => Bytes }} */ (Uint8Array).fromBase64 ?? ((text) => {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
});

/** @type {(source: string) => Promise<boolean>} Resolves to whether the script exists. */
export const runScript = (source) => new Promise((resolve) => {
  const script = document.createElement("script");
  script.onload = script.onerror = (/** @type {Event | string} */ event) => {
    script.remove();
    resolve(typeof event !== "string" && event.type === "load");
  };
  script.src = source;
  document.head.append(script);
});

/** @type {Map<string, string>} What script copies have delivered, in base64. */
const copies = new Map();

/** @type {(name: string, text: string) => void} Each script copy calls this. */
export const receiveCopy = (name, text) => void copies.set(name, text);

/** @type {(name: string, query: string) => Promise<string | undefined>} */
async function base64Of(name, query) {
  if (exported) {
    await parsed;
    return document.querySelector(`[data-file="${name}"]`)?.textContent ?? undefined;
  }
  if (!await runScript(name + ".js" + query)) return undefined;
  const text = copies.get(name) ?? "";
  copies.delete(name);
  return text;
}

/**
 * A name always has the same content, so the browser's copy needs no check with the host, whatever the host says.
 * @type {RequestCache}
 */
let cacheMode = "force-cache";

/** Fetches all files anew from here on. */
export function distrustCache() {
  cacheMode = "reload";
  reads.clear();
}

/**
 * Gives a file as stored, or null if it is missing.
 * @type {(name: string, query?: string, signal?: AbortSignal) => Promise<Response | null>}
 */
export async function open(name, query = "", signal = undefined) {
  if (exported || local) {
    const text = await base64Of(name, query);
    try {
      return text === undefined ? null : new Response(fromBase64(text));
    } catch {
      return new Response(""); // the viewer names it as damaged
    }
  }
  /** @type {(cache: RequestCache) => Promise<Response>} */
  const ask = (cache) => fetch(name + query, { cache, signal }).catch(() => {
    throw new Error(name + " could not be fetched");
  });
  const mode = query ? "no-cache" : cacheMode;
  let response = await ask(mode);
  if (!response.ok && mode === "force-cache") response = await ask("reload"); // the browser may have kept a refusal
  if (response.ok) return response;
  if ([403, 404, 410].includes(response.status)) return null; // S3 says 403 for a missing file
  throw new Error(`${name} could not be fetched: the host answered ${response.status}`);
}

/** @type {(response: Response) => Promise<Bytes>} */
const bytesOf = async (response) => new Uint8Array(await response.arrayBuffer());

/** @type {import("./cipher.js").Cipher | undefined} That of the last manifest, if it was encrypted. */
export let cipher;

/** @type {(stored: string) => never} The viewer looks for damagedFile. */
function reportChanged(stored) {
  throw Object.assign(new Error("it was changed, or swapped with another file"), { damagedFile: stored });
}

/** @type {(stored: Bytes) => { key_id?: string, sealed?: string }} */
function envelopeOf(stored) {
  try {
    return JSON.parse(new TextDecoder().decode(stored)) ?? {};
  } catch {
    return {}; // the viewer names it as damaged
  }
}

/** @type {(query?: string) => Promise<Bytes | null>} The manifest decides whether a site is encrypted, as the page may be stale. */
async function loadManifest(query) {
  const response = await open(manifestName, query);
  if (!response) return null;
  const stored = await bytesOf(response);
  const { key_id: id, sealed } = envelopeOf(stored);
  cipher = id && sealed ? await unlock(id, parsed) : undefined;
  if (!cipher || !sealed) return stored;
  try {
    const compressed = new Blob([await cipher.decrypt(manifestName, fromBase64(sealed))]);
    return await bytesOf(new Response(compressed.stream().pipeThrough(new DecompressionStream("gzip"))));
  } catch {
    return reportChanged(manifestName);
  }
}

/** @type {(name: string, signal?: AbortSignal) => Promise<Bytes | null>} */
async function loadFile(name, signal) {
  const { storedName, decrypt } = cipher ?? {};
  const stored = await storedName?.(name) ?? name;
  const response = await open(stored, "", signal);
  if (!response) return null;
  const bytes = await bytesOf(response);
  return decrypt ? decrypt(stored, bytes).catch(() => reportChanged(stored)) : bytes;
}

/** @type {Map<string, Promise<Bytes | null>>} Reads under way, those made ahead of the viewer, and outcomes. */
const reads = new Map();

/** @type {(name: string, query?: string) => Promise<Bytes | null>} Keeps a file's plain content until it is read. */
export function begin(name, query) {
  const bytes = reads.get(name) ?? (name === manifestName ? loadManifest(query) : loadFile(name));
  reads.set(name, bytes);
  return bytes;
}

/** @type {(name: string, query?: string) => Promise<Bytes | null>} Gives a file's plain content, or null if it is missing. */
export function read(name, query) {
  guesses.delete(name);
  if (!reads.has(name)) queueMicrotask(abandonGuesses); // after the other reads of the same batch
  const bytes = begin(name, query);
  const forget = () => reads.delete(name);
  // The viewer reads these small files twice, for different columns.
  bytes.then(name.includes("/outcomes-") ? undefined : forget, forget);
  return bytes;
}

/** @type {Map<string, AbortController>} Reads under way that the viewer has not asked for. */
const guesses = new Map();

/** @type {(name: string) => void} Begins to read a file that may not be needed. If that fails, it is read anew. */
export function guess(name) {
  if (reads.has(name)) return;
  const controller = new AbortController();
  const bytes = loadFile(name, controller.signal);
  guesses.set(name, controller);
  reads.set(name, bytes);
  bytes.catch(() => reads.get(name) === bytes && reads.delete(name)).finally(() => guesses.delete(name));
}

export const isFetchingAhead = () => guesses.size > 0;

// A wrong guess must not hold up the files that the viewer waits for.
function abandonGuesses() {
  for (const [name, controller] of guesses) {
    controller.abort();
    reads.delete(name);
  }
  guesses.clear();
}

/** @type {(name: string, response?: Promise<Response | null>) => Promise<ReadableStream<Bytes>>} */
export async function inflated(name, response = open(name)) {
  const body = (await response)?.body;
  if (!body) throw new Error(name + " is missing");
  // Some hosts inflate a .gz file on the way.
  const [peeked, whole] = body.tee();
  const reader = peeked.getReader();
  const first = (await reader.read()).value;
  void reader.cancel();
  return first?.[0] === 0x1f ? whole.pipeThrough(new DecompressionStream("gzip")) : whole;
}

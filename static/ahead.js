// @ts-check
// Chooses the files that a link is likely to need, so that they can come beside the viewer.

/** @typedef {{ name: string }} File */
/** @typedef {{ outcomes: File, durations: File, details?: File }} Slice */
/** @typedef {{ slices: Slice[], totals?: File[] }} Segment */
/** @typedef {Partial<Record<"runs" | "jobs" | "tests" | "joins", File[]>>} Lists */
/** @typedef {Lists & { segments?: Segment[], evidence?: { index?: File[] }, owners?: { rules: File }[] }} Manifest */

/** The newest segments that triage, labels and strips look at. */
const recentSegments = 2;

/** @type {(hash: string) => Ahead} The overview stands in for a page that does not exist. */
export function aheadOf(hash) {
  const [path, params = ""] = hash.replace(/^#/, "").split("?");
  const pattern = path.split("/").filter(Boolean).map((name, i) => i % 2 ? "*" : name).join("/");
  if (pattern === "" && params === "") return { runsOnly: true }; // the manifest has the rest
  return AHEAD[pattern] ?? AHEAD[""];
}

/** @type {(manifest: Manifest, ahead: Ahead) => File[]} What the viewer reads before any page. */
export function lists(manifest, ahead) {
  const catalogue = [manifest.tests, manifest.joins, manifest.owners?.map(({ rules }) => rules)];
  return [manifest.runs, manifest.jobs, ...ahead.runsOnly ? [] : catalogue].flatMap((files) => files ?? []);
}

/** @type {(manifest: Manifest, count: number, kind: keyof Slice) => File[]} */
const newest = ({ segments = [] }, count, kind) => segments.slice(Math.max(segments.length - count, 0))
  .flatMap(({ slices }) => slices.flatMap((slice) => slice[kind] ?? []));

/** @type {(manifest: Manifest, ahead: Ahead) => File[]} Files so small that their round trips cost the most. */
export function results(manifest, ahead) {
  if (ahead.runsOnly || ahead.scattered) return [];
  return [
    ...ahead.totals ? manifest.segments?.flatMap(({ totals }) => totals ?? []) ?? [] : [],
    ...newest(manifest, recentSegments, "outcomes"),
    ...newest(manifest, ahead.details ?? 0, "details"),
    ...ahead.evidence ? manifest.evidence?.index ?? [] : [],
  ];
}

/** @type {(manifest: Manifest, ahead: Ahead) => File[]} The large files. */
export const durations = (manifest, ahead) => newest(manifest, ahead.durations ?? 0, "durations");

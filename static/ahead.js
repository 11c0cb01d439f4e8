// @ts-check
// Chooses the files that a link is likely to need, so that they can come beside the viewer.

/** @typedef {{ name: string, rows: number }} File */
/** @typedef {{ outcomes: File, durations: File, details?: File }} Slice */
/** @typedef {{ runs: number, slices: Slice[], totals?: File[] }} Segment */
/** @typedef {Partial<Record<"runs" | "jobs" | "tests" | "joins", File[]>>} Lists */
/** @typedef {Lists & { segments?: Segment[], evidence?: { index?: File[] }, owners?: { rules: File }[] }} Manifest */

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

/** @type {(manifest: Manifest, ahead: Ahead, kind: keyof Slice) => File[]} The files of a kind that a page reaches. */
function newest({ segments = [] }, ahead, kind) {
  let { runs, results } = ahead[kind] ?? { runs: 0, results: 0 };
  const files = [];
  for (const segment of [...segments].reverse()) {
    if (runs <= 0 || results <= 0) break;
    runs -= segment.runs;
    for (const slice of segment.slices) {
      results -= slice.outcomes.rows;
      files.push(slice[kind] ?? []);
    }
  }
  return files.flat();
}

/** @type {(segment: Segment) => File[]} One of few runs has no totals, and is summed from its results. */
const totalsOf = ({ totals, slices }) => totals ?? slices.map(({ durations }) => durations);

/** @type {(manifest: Manifest, ahead: Ahead) => File[]} Files so small that their round trips cost the most. */
export function results(manifest, ahead) {
  if (ahead.runsOnly || ahead.scattered) return [];
  return [
    ...ahead.totals ? manifest.segments?.flatMap(totalsOf) ?? [] : [],
    ...newest(manifest, ahead, "outcomes"),
    ...newest(manifest, ahead, "details"),
    ...ahead.evidence ? manifest.evidence?.index ?? [] : [],
  ];
}

/** @type {(manifest: Manifest, ahead: Ahead) => File[]} The large files. */
export const durations = (manifest, ahead) => newest(manifest, ahead, "durations");

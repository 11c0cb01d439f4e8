/** What to fetch ahead for a page. app/ui/ahead.go defines it. */
interface Ahead {
  runsOnly?: boolean;
  scattered?: boolean;
  charts?: boolean;
  evidence?: boolean;
  totals?: boolean;
  outcomes?: Reach;
  durations?: Reach;
  details?: Reach;
}

interface Reach {
  runs: number;
  results: number;
}

/** By route pattern. The build fills it in. */
declare const AHEAD: Record<string, Ahead>;

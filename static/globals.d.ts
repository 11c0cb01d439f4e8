/** What to fetch ahead for a page. app/ui/ahead.go defines it. */
interface Ahead {
  runsOnly?: boolean;
  scattered?: boolean;
  charts?: boolean;
  evidence?: boolean;
  totals?: boolean;
  durations?: number;
  details?: number;
}

/** By route pattern. The build fills it in. */
declare const AHEAD: Record<string, Ahead>;

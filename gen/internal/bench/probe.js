// Runs in each page before the page's own scripts, and times it from inside.
(() => {
  const live = 'main[aria-busy="false"]';
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  // until resolves at the first paint after a condition holds.
  const until = (holds) => new Promise((done) => {
    const check = (changes) => {
      if (!holds(changes)) return;
      observer.disconnect();
      painted().then(() => done(performance.now()));
    };
    const observer = new MutationObserver(check);
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    check([]);
  });
  const shown = (selector) => until(() => document.querySelector(selector));

  const firstShown = {};
  for (const selector of [live, "html:not(.elsewhere) main section", '[data-testid="tree-section"]']) {
    firstShown[selector] = shown(selector);
  }

  // Markup that comes with the page is painted before timers get a turn, so the browser's own record counts.
  const overview = "main section";
  let parsedAt = 0;
  const parsed = until(() => document.querySelector(overview) && (parsedAt = performance.now()));
  const firstPaint = new Promise((done) => new PerformanceObserver((paints) => {
    for (const paint of paints.getEntriesByName("first-contentful-paint")) done(paint.startTime);
  }).observe({ type: "paint" }));
  firstShown[overview] = Promise.all([parsed, firstPaint]).then(([later, paint]) => (parsedAt <= paint ? paint : later));

  let longestTask = 0;
  new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) longestTask = Math.max(longestTask, task.duration);
  }).observe({ type: "longtask" });

  // act times a step until the page has changed and is live again, with any element that it must have.
  const act = async (step, needs = live) => {
    const start = performance.now();
    let changed = false;
    const end = until((changes) => {
      changed ||= changes.length > 0;
      return changed && document.querySelector(live) && document.querySelector(needs);
    });
    step();
    return (await end) - start;
  };

  const find = (selector, matches = () => true) => {
    const found = [...document.querySelectorAll(selector)].filter(matches);
    if (found.length === 0) throw new Error("the page has no " + selector);
    return found;
  };

  window.probe = {
    firstShown: (selector) => firstShown[selector],
    longestTask: () => longestTask,
    go: (hash, needs) => act(() => { location.hash = hash; }, needs || live),
    type: (text) => act(() => {
      const [box] = find("input[name=q]");
      box.value = text;
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }),
    sort: (column) => act(() => {
      const links = find("th a");
      links[column % links.length].click();
    }),
    exportCSV: () => {
      find("button", (button) => button.textContent.trim() === "Export CSV")[0].click();
      return 0;
    },
  };
})();

#!/usr/bin/env node
// Runs the binary of this platform's package, with its streams, signals and exit code passed through.
"use strict";

const { spawn } = require("node:child_process");
const { isatty } = require("node:tty");

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`testlore: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const name = `testlore-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/testlore${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is missing. Install it, or install testlore again with its optional dependencies.`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // A terminal sends Ctrl+C to the binary too, and a second one would not let it finish.
  const arrivesAnyway = signal === "SIGINT" && (isatty(0) || isatty(2));
  process.on(signal, () => arrivesAnyway || child.kill(signal));
}

child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? 2;
});

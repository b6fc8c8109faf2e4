#!/usr/bin/env node
// Starts the program from this platform's package, which npm chose among the optional dependencies.

const { accessSync, constants: modes, fstatSync } = require("node:fs");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`toolfold: ${message}`);
  process.exit(1);
}

function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `toolfold-${platform}`;
  try {
    return require.resolve(`${name}/toolfold${isWindows ? ".exe" : ""}`);
  } catch {
    const manifest = require(`${__dirname}/package.json`);
    return fail(
      name in manifest.optionalDependencies
        ? `the package ${name}, which holds the program, is not installed\n` +
            "Install it beside toolfold. npm leaves it out with --omit=optional, " +
            "with a lock file from another platform, and on a Linux without glibc."
        : `there is no package for ${platform}; build it from source with Cargo`,
    );
  }
}

/**
 * The open files that arguments name, as a shell's `<(…)` does. Node would close them.
 * @param {string[]} words
 */
function namedDescriptors(words) {
  const numbers = words.map((word) => Number(/\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(word)?.[1]));
  return numbers.filter((number) => {
    try {
      return number > 2 && fstatSync(number);
    } catch {
      return false;
    }
  });
}

/**
 * Ctrl+Z reaches the program too, which tidies the terminal and then stops the whole job.
 * Were Node to stop at once, the shell would take the terminal back before that. Commands with
 * nothing to tidy stop only themselves, so Node follows after a moment.
 */
function stopAfterProgram() {
  let isStopping = false;
  const stop = () => isStopping && process.kill(process.pid, "SIGTTIN");
  process.on("SIGCONT", () => {
    isStopping = false;
  });
  process.on("SIGTSTP", () => {
    isStopping = true;
    // A timer that ran out during a stop fires before SIGCONT is handled, and an immediate after.
    setTimeout(() => setImmediate(stop), 250).unref();
  });
}

/**
 * Runs the program as a child, passes signals on to it, and ends as it ends.
 * @param {string} program
 * @param {string[]} words
 * @param {number[]} descriptors
 */
function supervise(program, words, descriptors) {
  /** @type {NodeJS.Signals[]} */
  const signals = isWindows
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];
  for (const signal of signals) {
    // Windows' console tells the program itself, and `kill` would end it by force.
    process.on(signal, () => isWindows || child.kill(signal));
  }
  if (!isWindows) stopAfterProgram();

  const passed = [0, 1, 2, ...descriptors];
  const stdio = Array.from({ length: Math.max(...passed) + 1 }, (_, number) =>
    passed.includes(number) ? number : "ignore",
  );
  const child = require("node:child_process").spawn(program, words, { stdio });
  child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    // Node outlives SIGPIPE, which it ignores.
    process.exit(signal ? 128 + constants.signals[signal] : code);
  });
}

function main() {
  const [program, words] = [findProgram(), process.argv.slice(2)];
  try {
    accessSync(program, modes.X_OK);
  } catch {
    fail(`${program} is not executable; install toolfold again`);
  }
  const descriptors = namedDescriptors(words);
  // From Node 22.15 on, the program can take this process's place, and then nothing is between.
  if (process.execve && !isWindows && descriptors.length === 0) {
    process.execve(program, [program, ...words], process.env);
  }
  supervise(program, words, descriptors);
}

main();

// Runs a full-screen program in a tmux server of its own, and reads its screen as a person would.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onPath } from "../../scripts/lib/run.js";

const run = promisify(execFile);

/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

/** @typedef {Awaited<ReturnType<typeof openTerminal>>} Terminal */

/**
 * @param {string} screen
 * @param {string | RegExp} wanted
 */
const shows = (screen, wanted) =>
  typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen);

/**
 * @param {object} options
 * @param {string[]} options.argv
 * @param {Record<string, string | undefined>} options.env the program's whole environment
 * @param {string} options.cwd
 * @param {number} [options.columns]
 * @param {number} [options.rows]
 */
export async function openTerminal({ argv, env, cwd, columns = 80, rows = 24 }) {
  const folder = await mkdtemp(join(tmpdir(), "terminal-"));
  const [socket, recording] = [join(folder, "socket"), join(folder, "output")];
  /** @param {string[]} args */
  const tmux = async (...args) =>
    (await run("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], { env: { PATH: process.env.PATH } }))
      .stdout;

  const variables = Object.entries({
    ...env,
    TERM: "tmux-256color",
    COLORTERM: "truecolor",
    LANG: "C.UTF-8",
  });
  const program = [
    "env",
    "-i",
    ...variables.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)),
  ];
  const size = ["-x", String(columns), "-y", String(rows)];
  const started = await tmux(
    ...["set-option", "-g", "status", "off", ";", "set-option", "-g", "remain-on-exit", "on", ";"],
    ...["new-session", "-d", "-P", "-F", "#{pane_pid}", ...size, "-c", cwd, ...program, ...argv, ";"],
    ...["pipe-pane", `cat > '${recording}'`],
  );
  const pid = Number(started);

  const screen = ({ escapes = false } = {}) => tmux("capture-pane", "-p", ...(escapes ? ["-e"] : []));
  const hasEnded = async () => (await tmux("display-message", "-p", "#{pane_dead}")).trim() === "1";

  /**
   * @param {(screen: string) => boolean} isReady
   * @param {string} expectation
   */
  async function until(isReady, expectation) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
      const now = await screen();
      if (isReady(now)) return now;
      if (Date.now() > deadline) throw new Error(`Expected ${expectation}, but the screen shows:\n${now}`);
    }
  }

  /**
   * Name all that the screen must show, since it may be read when half of it is drawn.
   * @param {(string | RegExp)[]} wanted
   */
  const waitFor = (...wanted) => until((now) => wanted.every((one) => shows(now, one)), wanted.join(" and "));
  /** Every dialog's title ends in "esc", and a running turn's footer offers it too. */
  const dialogClosed = () => until((now) => !/ esc\b/.test(now), "no dialog and no running turn");
  /** @param {string} text */
  const type = (text) => tmux("send-keys", "-l", "--", text);

  /** @param {string[]} keys as tmux names them */
  async function press(...keys) {
    for (const key of keys) await tmux("send-keys", key);
  }

  /**
   * A list that follows typing shows the text twice once it has caught up: as typed, and as a match.
   * @param {string} text
   */
  async function pick(text) {
    // A list is drawn before its field takes the keyboard, and keys that come too early are lost.
    for (let tries = 0; tries < 3; tries++) {
      await type(text);
      await sleep(300);
      if (!/^ *Search *$/m.test(await screen())) break;
      await sleep(2000);
      if (!/^ *Search *$/m.test(await screen())) break;
    }
    await until((now) => now.split(text).length > 2, `a match for ${text}`);
    await press("Enter");
  }

  return {
    screen,
    waitFor,
    type,
    press,
    /** @param {string | RegExp} unwanted */
    waitForAbsence: (unwanted) => until((now) => !shows(now, unwanted), `no ${unwanted}`),
    /** @param {string} name a slash command */
    async command(name) {
      await dialogClosed();
      await pick(name);
    },
    /** @param {string} prompt one line */
    async send(prompt) {
      await dialogClosed();
      await type(prompt);
      await waitFor(prompt);
      await press("Enter");
    },
    /** @param {string} text part of an entry in the open list */
    async choose(text) {
      await waitFor("Search");
      await pick(text);
    },
    /** @param {string} text */
    paste: (text) => tmux("set-buffer", "--", text, ";", "paste-buffer", "-p", "-d"),
    /**
     * @param {number} width
     * @param {number} height
     */
    resize: (width, height) => tmux("resize-window", "-x", String(width), "-y", String(height)),
    /** Every byte that the program has written. */
    output: () => readFile(recording, "utf8"),
    /** Waits for the program to end, since it still writes to its home while it does. */
    async close() {
      if (!existsSync(folder)) return;
      if (!(await hasEnded())) process.kill(pid, "SIGTERM");
      for (const deadline = Date.now() + 15_000; !(await hasEnded()); await sleep(50)) {
        if (Date.now() > deadline) process.kill(pid, "SIGKILL");
      }
      await tmux("kill-server");
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** The options of a test that needs a terminal. */
export const NEEDS_TMUX = { skip: !onPath("tmux") && "tmux is not installed" };

/**
 * Call it before anything whose clean-up must come after the terminals have closed.
 * @param {import("node:test").TestContext} t
 * @returns {typeof openTerminal}
 */
export function terminalsFor(t) {
  /** @type {Terminal[]} */
  const opened = [];
  t.after(() => Promise.all(opened.map((terminal) => terminal.close())));
  return async (options) => {
    const terminal = await openTerminal(options);
    opened.push(terminal);
    return terminal;
  };
}

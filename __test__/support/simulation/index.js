// Runs the real sender and store, in four processes on one store, through seeded faults and kills.
// The seed fixes the faults and their order; the operating system decides the interleaving.

import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, renameSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { configFor } from "../engine.js";
import { makeHome } from "../home.js";
import { ADD_MESSAGES, startHoncho } from "../honcho/index.js";
import { until } from "../wait.js";
import { CAN_STEP_DATE, steppedDate, unstepped } from "./date.js";

const PROJECTS = ["shop", "shop", "blog", "blog"];

function generator(seed) {
  let state = Math.imul(seed, 2654435761) >>> 0 || 1;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

class Writer {
  /** What has been handed over and is not known to be on disk. After a kill it is handed over again. */
  unconfirmed = [];

  constructor(args, env, committedAt) {
    Object.assign(this, { args, env, committedAt });
  }

  async start() {
    this.child = fork(new URL("writer.js", import.meta.url), this.args, { env: this.env, execArgv: [] });
    await once(this.child, "message");
    this.child.on("message", ({ id, committedAt, queue }) => {
      if (queue) this.queue = queue;
      if (!committedAt) return;
      // The store writes in order, so this confirms all before it.
      const confirmed = this.unconfirmed.splice(0, this.unconfirmed.findIndex((one) => one.id === id) + 1);
      for (const one of confirmed) this.committedAt.set(one.id, unstepped(committedAt));
    });
    for (const message of this.unconfirmed) this.child.send(message);
  }

  write(message) {
    this.unconfirmed.push(message);
    this.child.send(message);
  }

  /** Waits until the queue is empty, which it is only once all that was handed over is stored and sent. */
  async drain() {
    this.queue = undefined;
    this.child.send({});
    await until(() => this.queue, "the queue to drain", 600_000);
  }

  /** Ends as a quit OpenCode does, with all that it was handed on disk. */
  async quit() {
    const exited = once(this.child, "exit");
    this.child.send({ quit: true });
    await exited;
    this.unconfirmed = [];
  }

  async kill() {
    const exited = once(this.child, "exit");
    if (this.child.on("error", () => {}).kill("SIGKILL")) await exited;
  }
}

/** Each is given a function that writes some messages, and ends when its fault has struck. */
function faults({ honcho, home, writers, random, settle, date }) {
  const onWrite = (rule) => async (write) => {
    let struck = false;
    const strikes = ({ route }) => {
      struck ||= route === ADD_MESSAGES;
      return route === ADD_MESSAGES;
    };
    honcho.fault({ times: 1, ...rule(), on: strikes });
    await write();
    await until(() => struck, "a write to meet its fault", 300_000);
  };
  const restart = async (writer) => {
    await writer.kill();
    await writer.start();
  };
  const all = (step) => Promise.all(writers.map((writer) => writer[step]()));
  /** The backup is taken with messages queued, and put back once `meanwhile` has sent some. */
  const restore = (meanwhile) => async (write) => {
    const backup = `${home.state}.old`;
    await honcho.stop();
    write();
    await all("quit");
    cpSync(home.state, backup, { recursive: true });
    await honcho.start();
    await meanwhile();
    rmSync(home.state, { recursive: true });
    renameSync(backup, home.state);
    await all("start");
  };
  return {
    hang: onWrite(() => ({ hang: true })),
    429: onWrite(() => ({ status: 429, headers: { "retry-after": "1" } })),
    "5xx": onWrite(() => ({ status: [500, 502, 503, 504][random(4)], times: 1 + random(3) })),
    "proxy HTML": onWrite(() => ({ status: [200, 403, 502][random(3)], html: true })),
    "reply lost": onWrite(() => (random(2) ? { drop: "after" } : { after: { status: 504, html: true } })),
    "late commit": onWrite(() => ({ drop: 1 + random(settle * 0.7) })),
    async refused(write) {
      await honcho.stop();
      write();
      await sleep(100 + random(400));
      await honcho.start();
    },
    async "401, then a new key"(write) {
      honcho.key = `simulated-key-${random(1e9)}`;
      write();
      await sleep(100 + random(400));
      home.configure(configFor(honcho, { recallMode: "tools" }));
    },
    async "kill -9"(write) {
      write();
      await sleep(random(60));
      await restart(writers[random(writers.length)]);
    },
    async "kill -9 of all, mid-request"(write) {
      await onWrite(() => ({ delay: settle * 0.3 }))(write);
      await Promise.all(writers.map(restart));
    },
    async "idle connections closed"(write) {
      const usual = honcho.idleLimit;
      honcho.idleLimit = 20 + random(80);
      await sleep(honcho.idleLimit);
      write();
      await sleep(300);
      honcho.idleLimit = usual;
    },
    "the store restored from a backup": restore(async () => {
      for (const step of ["start", "drain", "quit"]) await all(step);
    }),
    "the store restored just after a kill": restore(async () => {
      await onWrite(() => ({ drop: settle * 0.9 }))(() => all("start"));
      await all("kill");
    }),
    ...(date && {
      async "the date stepped, during a late commit"(write) {
        const days = date.ahead + 1 + random(3);
        await onWrite(() => ({ drop: settle * 0.7 }))(write);
        await sleep(settle * 0.1);
        date.set(days);
        await sleep(settle * 0.7);
        date.ahead = random(7) - 3;
        date.set(date.ahead);
      },
    }),
  };
}

function audit(sent, arrived, committedAt) {
  const ids = arrived.map(({ metadata }) => metadata.messageKey.split(":")[0]);
  const texts = new Map(arrived.map(({ content }, at) => [ids[at], content]));
  const [lastInChat, latestBegun] = [new Map(), new Map()];
  const misplaced = arrived.filter(({ metadata, session_id, created_at }, at) => {
    const number = Number(ids[at].slice(1));
    // Across processes, a message must not follow one that was begun after it was committed.
    const wrong =
      number < lastInChat.get(metadata.sessionId) || committedAt.get(ids[at]) < latestBegun.get(session_id);
    lastInChat.set(metadata.sessionId, number);
    latestBegun.set(
      session_id,
      Math.max(latestBegun.get(session_id) ?? 0, unstepped(Date.parse(created_at))),
    );
    return wrong;
  });
  return {
    lost: sent.filter(({ id, text }) => texts.get(id) !== text).length,
    duplicated: ids.length - texts.size,
    outOfOrder: misplaced.length,
  };
}

export async function simulate({ seed, messages, rounds, timeScale }) {
  const random = generator(seed);
  const honcho = await startHoncho({ key: "simulated-key-0", record: false, latency: 5 });
  const home = makeHome(configFor(honcho, { recallMode: "tools" }));
  const [sent, committedAt, struck] = [[], new Map(), {}];
  const date = CAN_STEP_DATE && { ...steppedDate(home), ahead: 0 };
  const env = { ...home.env, ...date.env };
  const writers = PROJECTS.map((name) => new Writer([home.project(name), timeScale], env, committedAt));
  try {
    await Promise.all(writers.map((writer) => writer.start()));
    const settle = 15_000 * timeScale;
    const kinds = Object.entries(faults({ honcho, home, writers, random, settle, date }));
    let deck = [];
    for (let round = 1; round <= rounds; round++) {
      if (deck.length === 0) deck = [...kinds];
      const [[name, fault]] = deck.splice(random(deck.length), 1);
      await fault(() => {
        while (sent.length < (messages * round) / rounds) {
          const at = random(writers.length);
          // Some texts repeat, as "yes" does.
          const text = random(4) ? `message ${sent.length}` : "yes";
          sent.push({ id: `m${sent.length}`, chatId: `ses_${at}_${Math.floor(round / 7)}`, text });
          writers[at].write(sent.at(-1));
        }
      });
      struck[name] = (struck[name] ?? 0) + 1;
    }
    for (const writer of writers) await writer.drain();
    await sleep(settle);
    const arrived = honcho.messages().filter(({ session_id }) => !session_id.includes("delivery-check"));
    const { setAside } = writers.at(-1).queue;
    return { messages: sent.length, faults: struck, ...audit(sent, arrived, committedAt), setAside };
  } finally {
    await Promise.all(writers.map((writer) => writer.kill()));
    await honcho.stop();
    home.remove();
  }
}

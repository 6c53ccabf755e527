import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { contents, setUp } from "../support/engine.js";
import { until } from "../support/wait.js";

const TYPIST = fileURLToPath(new URL("../support/typist.js", import.meta.url));
const linuxOnly = { skip: process.platform !== "linux" };

/** A store with one delivered turn, closed. */
async function used(t) {
  const context = await setUp(t);
  const child = spawn(process.execPath, [TYPIST, context.home.project()], { env: context.home.env });
  child.stdin.end("earlier\n");
  await once(child, "close");
  return { ...context, file: join(context.home.state, "memory.db") };
}

test("loading and starting do no store work and open no connection", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  await engine.start();
  engine.tools();
  await engine.dispose();
  assert.deepEqual([home.storedBytes(), honcho.requests], ["", []]);
});

for (const [name, damage] of Object.entries({
  "that is no database": () => Buffer.from("not a database ".repeat(500)),
  "with damaged pages": (bytes) => bytes.fill(0xab, 8192),
})) {
  test(`a store ${name} is set aside, and memory goes on`, async (t) => {
    const { honcho, home, chat, notices, drained, file } = await used(t);
    const damaged = damage(readFileSync(file));
    for (const side of ["-wal", "-shm"]) rmSync(file + side, { force: true });
    writeFileSync(file, damaged);
    await chat().turn("afterwards");
    await until(() => honcho.messages().length === 3);
    await drained();
    assert.deepEqual(contents(honcho.messages()), ["earlier", "afterwards", "Done."]);
    const kept = readdirSync(home.state).filter((name) => /corrupt.*\.db$/.test(name));
    assert.deepEqual(
      kept.map((name) => readFileSync(join(home.state, name))),
      [damaged],
    );
    assert.deepEqual(
      notices.map(({ message }) => message.includes(kept[0])),
      [true],
    );
  });
}

test("a store from a newer version is left untouched, and the user is told once", async (t) => {
  const { chat, engine, notices, file } = await used(t);
  const newer = readFileSync(file);
  newer.writeUInt32BE(99, 60);
  for (const side of ["-wal", "-shm"]) rmSync(file + side, { force: true });
  writeFileSync(file, newer);
  await chat().turn("first");
  await chat().turn("second");
  await engine.dispose();
  assert.deepEqual(readFileSync(file), newer);
  assert.deepEqual(
    notices.map(({ message }) => /newer version.*update the plugin/.test(message)),
    [true],
  );
});

test("a store that is deleted while in use is started again", async (t) => {
  const { honcho, home, chat, drained } = await setUp(t);
  await chat().prompt("first");
  await drained();
  rmSync(home.state, { recursive: true });
  await chat().prompt("second");
  await until(() => honcho.messages().length === 2);
  assert.ok(readdirSync(home.state).includes("memory.db"));
});

/** Types one prompt while the disk refuses it and one after `mend`, in a process of its own. */
async function typeThroughTrouble({ honcho, home }, [command, ...args], env, mend) {
  const child = spawn(command, [...args, TYPIST, home.project()], {
    env: { ...home.env, PATH: process.env.PATH, ...env },
  });
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  try {
    child.stdin.write("while failing\n");
    await until(() => output.includes("Memory is not being saved") && output.includes("typed"));
    assert.deepEqual(honcho.messages(), []);
    mend(child.pid);
    child.stdin.write("afterwards\n");
    await until(() => honcho.messages().length === 2);
  } finally {
    child.stdin.end();
  }
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.deepEqual(contents(honcho.messages()), ["while failing", "afterwards"]);
  assert.match(output, /works again/);
}

test("a full disk delays messages and loses none", linuxOnly, async (t) => {
  // A limit on file size fails writes as a full disk does, and can be lifted.
  const limited = ["sh", "-c", 'trap "" XFSZ; exec prlimit --fsize=20000: "$@"', "sh", process.execPath];
  await typeThroughTrouble(await setUp(t), limited, {}, (pid) => {
    assert.equal(spawnSync("prlimit", ["--pid", String(pid), "--fsize=unlimited:"]).status, 0);
  });
});

test("a read-only folder delays messages and loses none", linuxOnly, async (t) => {
  const context = await setUp(t);
  const { path, state } = context.home;
  mkdirSync(state, { mode: 0o500 });
  // Permissions do not bind root.
  const uid = process.getuid() || 65534;
  for (const folder of [path, state]) chownSync(folder, uid, -1);
  await typeThroughTrouble(context, [process.execPath], { TYPIST_UID: uid }, () => chmodSync(state, 0o700));
});

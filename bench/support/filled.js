// A home whose store holds many delivered messages. It needs the sqlite3 command.

import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN } from "../../__test__/support/cli.js";
import { configFor, openEngine } from "../../__test__/support/engine.js";
import { corpus } from "./corpus.js";
import { keptHome } from "./kept.js";

const [PROJECTS, PER_CHAT, TEXTS] = [20, 50, 20_000];

const sqlite = (folder, sql) =>
  execFileSync("sqlite3", ["-bail", "-cmd", ".timeout 60000", "memory.db"], {
    cwd: folder,
    input: sql,
    encoding: "utf8",
  });

/** Copies each project's one real message into many. The first project gets half of the chats. */
const fillSql = (count) => `
  PRAGMA cache_size = -500000;
  BEGIN;
  CREATE TEMP TABLE texts (n INTEGER PRIMARY KEY, text);
  INSERT INTO texts SELECT key, value FROM json_each(readfile('texts.json'));
  CREATE TEMP TABLE seeds AS SELECT messages.*, directory FROM messages JOIN chats ON chats.id = chat ORDER BY messages.id;
  CREATE TEMP VIEW numbered AS SELECT value AS n, 'ses_' || (value / ${PER_CHAT}) AS new_chat, seeds.*
    FROM generate_series(0, ${count - 1}) CROSS JOIN seeds
    ON seeds.rowid = 1 + iif(value / ${PER_CHAT} % 2, value / ${PER_CHAT * 2} % ${PROJECTS}, 0);
  INSERT INTO chats (id, directory, worktree) SELECT new_chat, directory, directory FROM numbered WHERE n % ${PER_CHAT} = 0;
  INSERT INTO messages (destination, key, turn, chat, project, branch, session, agent_peer, kind, state, created_at,
      attempted_at, delivered_at, remote_id, metadata, content)
    SELECT destination, printf('msg_%026d:0', n), printf('msg_%026d', n - n % 2), new_chat, project, branch, session,
      agent_peer, iif(n % 2, 'reply', 'prompt'), 'delivered', created_at - (${count} - n) * 30000, 0, created_at,
      hex(randomblob(10)), json_set(metadata, '$.sessionId', new_chat), (SELECT text FROM texts WHERE texts.n = numbered.n % ${TEXTS})
    FROM numbered;
  COMMIT;`;

async function fill({ home, env, state }, count) {
  const directories = Array.from({ length: PROJECTS }, (_, n) => join(home, `project${n}`));
  for (const directory of directories) {
    execFileSync("git", ["init", "-q", "-b", "main", directory]);
    const { engine, chat, drained } = openEngine({ directory, env, timeScale: 1 });
    await chat().prompt("Good morning");
    await drained();
    await engine.dispose();
  }
  const [prompts, replies] = [corpus(TEXTS / 2, 150), corpus(TEXTS / 2, 700)];
  writeFileSync(
    join(state, "texts.json"),
    JSON.stringify(prompts.flatMap((prompt, at) => [prompt, replies[at]])),
  );
  sqlite(state, fillSql(count));
  rmSync(join(state, "texts.json"));
  execFileSync(process.execPath, [BIN, "index"], {
    cwd: directories[0],
    env: { ...env, HONCHO_EMBEDDING_MODEL: "off" },
  });
}

/** Gives the site, with a fresh copy of the store whose account is at `server`. */
export async function filledSite(count, server) {
  const site = await keptHome(String(count), configFor(server), (empty) => fill(empty, count));
  sqlite(site.state, `UPDATE destinations SET endpoint = '${server.url}'`);
  return { ...site, directory: join(site.home, "project0") };
}

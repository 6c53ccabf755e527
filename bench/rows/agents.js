// Import of another agent's history, most of which is tool output.

import { execFile } from "node:child_process";
import { appendFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { corpus } from "../support/corpus.js";
import { timed, withSite } from "../support/measure.js";

const FILE = fileURLToPath(import.meta.url);
const [TURNS, CALLS_PER_TURN] = [25, 10];
const [prompts, replies] = [corpus(997, 200), corpus(991, 1000)];
/** From a command's few lines to a long file. */
const outputs = [400, 2000, 8000, 30_000].map((length) => corpus(101, length));

/** As Claude Code writes a chat: each output twice, once for the model and once for the screen. */
function* records(chat, cwd) {
  let at = 0;
  const record = (type, content, more) => ({
    type,
    uuid: `${chat}-${at++}`,
    sessionId: `chat-${chat}`,
    timestamp: new Date(Date.UTC(2026, 0, 1, chat, 0, at)).toISOString(),
    cwd,
    gitBranch: "main",
    message: { role: type, content },
    ...more,
  });
  for (let turn = chat * TURNS; turn < (chat + 1) * TURNS; turn++) {
    yield record("user", prompts[turn % prompts.length]);
    for (let call = turn * CALLS_PER_TURN; call < (turn + 1) * CALLS_PER_TURN; call++) {
      const [id, stdout] = [`toolu_${call}`, `${call}\n${outputs[call % outputs.length][call % 101]}`];
      yield record("assistant", [
        { type: "tool_use", id, name: "Bash", input: { command: `cat src/${call}.rs` } },
      ]);
      yield record("user", [{ type: "tool_result", tool_use_id: id, content: stdout }], {
        toolUseResult: { stdout },
      });
    }
    yield record("assistant", [{ type: "text", text: replies[turn % replies.length] }]);
  }
}

const measure = (megabytes) =>
  withSite({ latency: null }, async (site, _, home) => {
    let [bytes, chats] = [0, 0];
    for (; bytes < megabytes * 1e6; chats++) {
      const file = home.write(`.claude/projects/shop/${chats}.jsonl`, "");
      for (const record of records(chats, site.directory))
        appendFileSync(file, `${JSON.stringify(record)}\n`);
      bytes += statSync(file).size;
    }
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [FILE, "--agents-child"], {
      cwd: site.directory,
      env: home.env,
    });
    const { imported } = JSON.parse(stdout);
    if (imported !== chats * TURNS * 2) throw new Error(`${imported} of ${chats * TURNS * 2} were imported`);
    return { ...JSON.parse(stderr), bytes, imported };
  });

export async function importAgents(report) {
  const [small, large] = [await measure(100), await measure(1000)];
  const work = `Local import of 1 GB from Claude Code, with ${large.imported.toLocaleString("en")} messages`;
  const rate = large.bytes / 1000 / large.wait;
  report(`${work}: rate`, `${rate.toFixed(0)} MB/s, dry run included`, rate >= 100);
  report(
    `${work}: memory added`,
    `${large.megabytes.toFixed(0)} MB at the peak, and ${small.megabytes.toFixed(0)} MB for a tenth of it`,
    large.megabytes < 2 * small.megabytes,
  );
}

// In a process of its own, whose peak memory is then the import's.
if (process.argv[2] === "--agents-child") {
  const native = (await import("../../js/addon/open.js")).openShipped();
  const before = process.memoryUsage.rss();
  const { wait } = await timed(() =>
    native.runCli(["import", "--from", "claude", "--yes", "--json"], { ...process.env }),
  );
  console.error(JSON.stringify({ wait, megabytes: (process.resourceUsage().maxRSS * 1024 - before) / 1e6 }));
}

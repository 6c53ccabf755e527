// From @honcho-ai/opencode-honcho, with what that plugin leaves on the machine and in Honcho.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { exportOf, START } from "../support/history.js";
import { startBackend } from "../support/honcho/backend.js";
import { GENERATIONS } from "../support/opencode.js";
import { openMachine } from "./machine.js";

const INCUMBENT = "@honcho-ai/opencode-honcho";
const THEIR_SKILL = "---\nname: honcho-memory\ndescription: The other plugin's\n---\n";
const read = (file) => readFileSync(file, "utf8");

/** Only its place in OpenCode's config matters here, so it does nothing. */
async function installIncumbent({ home, registry, add }) {
  const exports = { "./server": "./server.js" };
  const manifest = home.write("incumbent/package.json", {
    name: INCUMBENT,
    version: "1.0.0",
    type: "module",
    exports,
  });
  home.write(
    "incumbent/server.js",
    'export default { id: "incumbent", server: async () => ({}), setup() {} };',
  );
  registry.publish(dirname(manifest));
  await add(INCUMBENT);
}

for (const generation of GENERATIONS) {
  test(`a user of OpenCode ${generation}.x keeps their config, peer, session, memory and import state`, async (t) => {
    const honcho = await startBackend(t);
    const { url: baseUrl, key: apiKey, workspace } = honcho;
    // With no stamps, a config means a prefixed peer and directional memory.
    const hosts = { opencode: { workspace, aiPeer: "opencode" }, claude_code: { workspace: "elsewhere" } };
    const machine = await openMachine(t, generation, { honcho: { baseUrl, apiKey, peerName: "ann", hosts } });
    const { home } = machine;
    const config = read(home.configPath);
    const skill = home.write(".config/opencode/skills/honcho-memory/SKILL.md", THEIR_SKILL);
    const imported = { [`${workspace}::ses_old`]: START };
    const state = home.write(".honcho/opencode-import-state.json", { imported });
    const session = `per-directory-${workspace}-shop-opencode`;
    await honcho.conclude("Ann deploys with Nomad", "opencode", "user-ann");
    const metadata = { backfill: true, source: "opencode-sdk", openCodeSessionId: "ses_old" };
    const messages = [
      { content: "An old prompt", peer_id: "user-ann", created_at: new Date(START), metadata },
    ];
    await honcho.call("POST", `sessions/${session}/messages`, { messages });
    await installIncumbent(machine);

    if (generation === 2) await machine.opencode("plugin", "remove", INCUMBENT);
    else machine.listByHand([]);
    const tarball = await machine.addTarball();

    assert.match((await machine.say("How does Ann deploy things?")).text, /Ann deploys with Nomad/);
    const command = await machine.installCommand(tarball);
    for (const [id, text] of [
      ["ses_old", "An old prompt"],
      ["ses_new", "A prompt never imported"],
    ]) {
      home.write(`chats/${id}.json`, exportOf(generation, { id, directory: home.project(), texts: [text] }));
    }
    await command.run("import", "../chats", "--yes");
    await command.run("flush");

    const prompts = (await honcho.messages()).filter(({ peer_id }) => peer_id !== "opencode");
    assert.deepEqual(
      prompts.map(({ content, peer_id, session_id }) => [content, peer_id, session_id]).sort(),
      ["A prompt never imported", "An old prompt", "How does Ann deploy things?"].map((text) => [
        text,
        "user-ann",
        session,
      ]),
    );
    assert.deepEqual(JSON.parse(read(state)).imported, { ...imported, [`${workspace}::ses_new`]: START });
    assert.equal(read(home.configPath), config);
    assert.match(read(skill), /honcho_search/);
    assert.equal(read(`${skill}.bak`), THEIR_SKILL);
  });
}

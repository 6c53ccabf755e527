// The official SDK making the calls that @honcho-ai/opencode-honcho makes. It is not that plugin itself.

import { Honcho } from "@honcho-ai/sdk";

/** Workspace, two peers, session and add-peers, which come before every operation. */
async function connect({ url, key = "none", workspace }, sessionId = "baseline") {
  const honcho = new Honcho({ baseURL: url, workspaceId: workspace, apiKey: key });
  const user = await honcho.peer("ann", { configuration: { observeMe: true } });
  const agent = await honcho.peer("opencode", { configuration: { observeMe: false } });
  const session = await honcho.session(sessionId);
  await session.addPeers([
    [user, { observeMe: true, observeOthers: false }],
    [agent, { observeMe: false, observeOthers: true }],
  ]);
  return { user, agent, session };
}

export async function prompt(site, text) {
  const { user, session } = await connect(site);
  await session.addMessages([user.message(text)]);
  const representationOptions = {
    searchQuery: text,
    searchTopK: 5,
    searchMaxDistance: 0.7,
    maxConclusions: 6,
  };
  await session.context({ summary: true, peerTarget: user, representationOptions });
}

export async function tool(site, command) {
  const { agent, session } = await connect(site);
  await session.addMessages([agent.message(`[Tool] Ran: ${command}`)]);
}

export async function importChat(site, sessionId, texts) {
  const { user, agent, session } = await connect(site, sessionId);
  const messages = texts.map((text, at) => (at % 2 ? agent : user).message(text));
  for (let at = 0; at < messages.length; at += 40) await session.addMessages(messages.slice(at, at + 40));
}

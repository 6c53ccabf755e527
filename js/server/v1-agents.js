// What OpenCode 1.x's request hooks leave out: whether a request is a turn's, and which tools it offers.

import { keepForChat } from "./chats.js";

/** @import { Agent, Config, Input, Rule, Session } from "./v1-host.js" */

/** The host's own agents, whose requests are about a chat and no part of it. */
const SIDE_AGENTS = ["title", "summary", "compaction"];
/** For when the host does not list its agents. */
const BUILT_IN_TITLE_PROMPT = "You are a title generator";
/** A shorter prompt may stand in a turn's system text by chance. */
const UNMISTAKABLE = 60;

/** @type {(name: string, pattern: string) => boolean} */
const matches = (name, pattern) =>
  new RegExp(
    `^${pattern
      .replace(/[^\w*?]/g, "\\$&")
      .replaceAll("*", ".*")
      .replaceAll("?", ".")}$`,
  ).test(name);

/**
 * @param {Pick<Input, "client" | "directory">} input
 * @param {() => Config} config
 */
export function agentsOfV1({ client, directory }, config) {
  /** @type {Agent[] | undefined} They are fixed for the life of an instance. */
  let agents;
  /** @type {Promise<unknown> | undefined} */
  let asked;

  /** @type {Map<string, Rule[] | undefined>} */
  const rulesOfChat = new Map();
  /** @type {Map<string, string | undefined>} */
  const agentOfChat = new Map();

  async function list() {
    agents = (await client.app.agents()).data;
  }

  return {
    /** Asks the host once. It cannot answer while plugins are being loaded. */
    load() {
      asked ??= Promise.race([
        list().catch(() => {}),
        new Promise((resolve) => setTimeout(resolve, 500).unref()),
      ]);
      return asked;
    },
    /** @param {Session} session */
    noteRules: ({ id, permission }) => keepForChat(rulesOfChat, id, permission),
    /** @type {(chat: string, agent?: string) => void} */
    noteAgent: (chat, agent) => keepForChat(agentOfChat, chat, agent),
    /**
     * A side request's system text is its agent's prompt, with nothing about the project.
     * @param {string[]} system
     */
    isSideRequest(system) {
      const text = system.join("\n");
      const prompts = SIDE_AGENTS.map(
        (name) => (agents?.find((agent) => agent.name === name) ?? config().agent?.[name])?.prompt,
      );
      return (
        text.startsWith(BUILT_IN_TITLE_PROMPT) ||
        prompts.some((prompt) => {
          const rest =
            prompt !== undefined && text.includes(prompt.trim()) && text.replace(prompt.trim(), "");
          return rest !== false && (!rest.includes(directory) || text.length - rest.length >= UNMISTAKABLE);
        })
      );
    },
    /**
     * Those of `tools` that the host does not hide from this chat's agent. The last matching rule wins.
     * @param {string} chat
     * @param {string[]} tools
     */
    offered(chat, tools) {
      const agent = agents?.find(({ name }) => name === agentOfChat.get(chat));
      const rules = [...(agent?.permission ?? []), ...(rulesOfChat.get(chat) ?? [])];
      const denials = rules.findIndex(({ action }) => action === "deny");
      const deciding = denials < 0 ? [] : rules.slice(denials);
      return tools.filter((tool) => {
        const rule = deciding.findLast(
          ({ permission }) => permission === tool || (/[*?]/.test(permission) && matches(tool, permission)),
        );
        return !(rule?.action === "deny" && rule.pattern === "*");
      });
    },
  };
}

// Adds memory to OpenCode 1.x's model requests, and takes out what has been forgotten.

import { slimV1 } from "../chat-history.js";
import { keepForChat, MOST_AT_WORK } from "./chats.js";
import { withHint } from "./hints.js";
import { pruning } from "./pruning.js";
import { steps } from "./steps.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Injection } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Hooks, Message, Part } from "./v1-host.js" */
/** @import { Adapter } from "./v1-turns.js" */

/**
 * The host passes a request's messages through every plugin, and then its system text.
 * @param {Adapter} adapter
 * @returns {Required<Pick<Hooks, `experimental.chat.${"messages" | "system"}.transform` | "experimental.session.compacting">>}
 */
export function requestHooks({ client, memory, agents }) {
  const [{ chats }, requests, takeStep] = [memory, pruning(), steps(memory)];
  /** @type {Map<string, Injection | undefined>} Each chat's step, from the first of its hooks to the second. */
  const begun = new Map();
  /** @param {string} chat */
  const toolsFor = (chat) =>
    agents.offered(
      chat,
      memory.tools().map(({ name }) => name),
    );

  /** @param {string} chat */
  async function admit(chat) {
    const listed = agents.load();
    await chats.admit(chat);
    await listed;
  }

  /**
   * Recall is added to each request. As a part of the prompt the host would store it, and then export
   * and share it with the chat, whatever is forgotten later.
   * @param {Message[]} messages
   */
  async function reviseHistory(messages) {
    const id = messages[0]?.info.sessionID;
    if (!id) return;
    const prompts = messages.filter(({ info }) => info.role === "user").map(({ info }) => info);
    const { agent, model } = prompts.at(-1) ?? {};
    agents.noteAgent(id, agent);
    await admit(id);
    const unread = () => chats.unread(id, messages, ({ info }) => info.id, slimV1);
    const taken = await takeStep(id, unread, (chat) => ({
      chat,
      prompts: prompts.map(({ id }) => id),
      replies: messages.filter(({ parts }) => parts.some(isCall)).map(({ info }) => info.id),
      model: model && `${model.providerID}/${model.modelID}`,
      tools: toolsFor(id),
      isSystemCut: requests.isSystemCut(id),
    }));
    const { chat, step } = taken ?? {};
    keepForChat(begun, id, step, MOST_AT_WORK);

    if (chat && step) {
      addRecalls(messages, step.recalls);
      requests.watch(chat, { messages }, step.recalls);
    }
    if (step?.withholding !== false) await withholdFrom(memory, messages);
  }

  return {
    "experimental.chat.messages.transform": (_, { messages }) => memory.use(() => reviseHistory(messages)),

    "experimental.chat.system.transform": ({ sessionID, model }, { system }) =>
      memory.use(async (engine) => {
        if (!sessionID) return;
        await admit(sessionID);
        const chat = chats.admitted(sessionID);
        if (!chat || agents.isSideRequest(system)) return;
        requests.reportCuts(engine, sessionID);
        // A request that is tried again passes through this hook alone.
        const step =
          begun.get(sessionID) ??
          (await engine.step({ chat, model: `${model.providerID}/${model.id}`, tools: toolsFor(sessionID) }));
        begun.delete(sessionID);
        if (!step.system) return;
        // A second entry would be a second system message, which some local models reject.
        system[0] = system[0] ? `${system[0]}\n\n${step.system}` : step.system;
        requests.watchSystem(chat, { system }, step.system);
      }),

    "experimental.session.compacting": ({ sessionID }, output) =>
      memory.use(async () => {
        await chats.admit(sessionID);
        const chat = chats.admitted(sessionID);
        const block = chat && (await memory.use((engine) => engine.compacting(chat)));
        if (block) output.context.push(block);
        const step = chat && (await memory.use((engine) => engine.step({ chat })));
        if (output.prompt || step?.withholding === false) return;
        const history = await client.session.messages({ path: { id: sessionID } }).catch(() => undefined);
        output.prompt = await promptWithoutForgotten(memory, history?.data, output.context);
      }),
  };
}

/**
 * @param {Message[]} messages
 * @param {Record<string, string>} recalls
 */
function addRecalls(messages, recalls) {
  for (const message of messages) {
    const text = recalls[message.info.id];
    if (!text) continue;
    const last = message.parts.findLast(isCall);
    message.parts = last
      ? message.parts.map((part) => (part === last ? hinted(part, text) : part))
      : [...message.parts, /** @type {Part} */ ({ type: "text", text, synthetic: true })];
  }
}

/**
 * @param {Link} memory
 * @param {Message[]} messages
 */
async function withholdFrom(memory, messages) {
  const replies = messages.filter(({ info }) => info.role === "assistant");
  /** @param {Part} part */
  const mayQuoteMemory = (part) => part.type === "text" || toolMayQuoteMemory(part.tool);
  const quoting = replies.flatMap(({ parts }) => parts.filter(mayQuoteMemory));
  const cleaned = await withhold(memory, quoting);
  for (const reply of replies) {
    reply.parts = reply.parts.map((part) => (mayQuoteMemory(part) && cleaned.shift()) || part);
  }
}

/**
 * The host's prompt for a compaction quotes the last summary, which passes through no hook. So if
 * that summary holds a forgotten fact, this gives a prompt to use in its place.
 * @param {Link} memory
 * @param {Message[] | undefined} history without it, the summary is left out
 * @param {string[]} context which the host drops when it is given a prompt
 */
async function promptWithoutForgotten(memory, history, context) {
  const last = history?.findLast(({ info }) => info.summary === true && info.finish && !info.error);
  const summary = last?.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") ?? "";
  const [cleaned] = await withhold(memory, [summary]);
  if (history && cleaned === summary) return undefined;
  const task =
    "This summary covers the start of a conversation, and the rest follows below. Write one summary of " +
    "both, under the same headings, so that another coding agent can carry on. Keep all that still " +
    "matters, with exact paths, commands and errors. Reply with the summary alone.";
  return [task, `<prior-summary>\n${cleaned}\n</prior-summary>`, ...context].join("\n\n");
}

/** @param {Part} part */
const isCall = (part) => part.type === "tool";

/**
 * @param {Part} call
 * @param {string} hint
 */
function hinted(call, hint) {
  const state = /** @type {Record<string, unknown>} */ (call.state);
  const field = state.status === "error" ? "error" : "output";
  return /** @type {Part} */ ({ ...call, state: { ...state, [field]: withHint(state[field], hint) } });
}

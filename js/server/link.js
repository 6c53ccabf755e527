// What both generations' adapters need: the engine, and a way to call it that cannot fail a turn.

import { loadAddon, withoutEngine } from "../addon.js";

/** @import { Engine, EngineOptions, Notice, ToolDefinition } from "../native.js" */
/** @import { Reply } from "../addon.js" */
/** @typedef {Awaited<ReturnType<typeof link>>} Link */
/** @typedef {<T>(work: (engine: Engine) => T | Promise<T>) => Promise<T | undefined>} Use */

const WITH_ARGUMENT = /^[\s"]*\/honcho(:[a-z]*)?\s+\S/i;
const NOT_STARTED =
  "I typed a /honcho command, but that plugin has not started. Tell me so, and do nothing else.";

/**
 * @param {Omit<EngineOptions, "env">} options
 * @param {(notice: Notice) => void} notify
 */
export async function link(options, notify) {
  /** @type {string | undefined} */
  let trouble;
  const addon = await loadAddon((notice) => {
    trouble = notice.message;
    notify(notice);
  });
  /** @type {Engine | undefined} */
  let engine;
  /** @type {Promise<void> | undefined} */
  let started;
  let disposed = false;
  /** @type {ToolDefinition[]} */
  let tools = [];

  /** The addon may arrive after the host has started, when it is built from sources. */
  function current() {
    const native = disposed ? undefined : addon.current();
    if (native && !engine) {
      const env = /** @type {Record<string, string>} */ ({ ...process.env });
      engine = new native.Engine({ ...options, env }, notify);
      started = engine.start();
    }
    return native && engine;
  }

  /**
   * Runs `work` if there is an engine. The host fails the turn when a hook throws, so this never does.
   * @template T
   * @param {(engine: Engine) => T | Promise<T>} work
   * @returns {Promise<T | undefined>}
   */
  async function use(work) {
    try {
      const engine = current();
      return engine && (await work(engine));
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      if (engine) engine.reportFault(cause);
      else if (!disposed) {
        disposed = true;
        notify({ level: "error", message: `Memory could not start (${cause}). Please report this.` });
      }
      return undefined;
    }
  }

  const start = () =>
    use((engine) => {
      tools = engine.tools();
      return started;
    });

  return {
    use,
    start,
    /** None until the engine has started. */
    tools: () => tools,
    /** @param {() => unknown} listener called if the addon is not there yet, once it is */
    onLateStart(listener) {
      if (!addon.current()) void addon.ready.then(start).then(() => use(listener));
    },
    /**
     * The host waits for a plugin to start, so what only a turn needs is loaded behind that. This gives
     * each of its hooks by name. Calls that come early wait, in order.
     * @template {Record<keyof Hooks, (...args: never[]) => unknown>} Hooks
     * @param {() => Promise<Hooks>} load
     */
    hooksLoadedBy(load) {
      /** @type {Hooks | undefined} */
      let hooks;
      const loading = new Promise((resolve) => setImmediate(resolve))
        .then(async () => {
          hooks = await load();
        })
        .catch((error) => use(() => Promise.reject(error)));
      /**
       * @template {keyof Hooks} Name
       * @param {Name} name
       */
      const hook = (name) => {
        /** @param {never[]} args */
        const call = (...args) => (hooks ? hooks[name](...args) : loading.then(() => hooks?.[name](...args)));
        return /** @type {Hooks[Name]} */ (call);
      };
      return hook;
    },
    /** @type {(envelope: object) => Promise<Reply>} */
    request: async (envelope) => current()?.request(envelope) ?? withoutEngine(trouble),
    /**
     * The text to send in place of one of our commands typed with an argument, which is likely a key.
     * That is as likely while the addon is still being built.
     * @param {string} prompt
     */
    async strayCommand(prompt) {
      const replacement = await use(() => addon.current()?.strayCommand(prompt));
      return replacement === undefined && WITH_ARGUMENT.test(prompt) ? NOT_STARTED : replacement;
    },
    async dispose() {
      if (engine) await use((engine) => engine.dispose());
      disposed = true;
    },
  };
}

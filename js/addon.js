// Finds the Rust addon. It ships in the package or in a platform package; a git install has only
// sources, so there it is built once, in the background.

import { AddonError, openBuilt, openShipped } from "./addon/open.js";

/** @typedef {typeof import("./native.js")} Native */
/** @typedef {{ level: "info" | "warning" | "error", message: string }} AddonNotice */
/** @typedef {{ ok: unknown } | { error: string, missing?: true }} Reply `missing`: there is no engine to ask */
/**
 * @typedef {object} Addon
 * @property {() => Native | undefined} current the addon, if it is there by now
 * @property {Promise<Native | undefined>} ready settles once it is there or cannot be had
 */

/**
 * The reply to the TUI's requests until there is an engine.
 * @param {string | undefined} trouble what the loader last said
 * @returns {Reply}
 */
export const withoutEngine = (trouble) => ({
  error: trouble ?? "Memory has not started yet.",
  missing: true,
});

/**
 * Never throws: what goes wrong is told to `notify`, once.
 * @param {(notice: AddonNotice) => void} notify
 * @returns {Promise<Addon>}
 */
export async function loadAddon(notify) {
  /** @param {AddonNotice} notice */
  const tell = (notice) => {
    try {
      notify(notice);
    } catch {
      // The host could not show it, and there is nobody else to tell.
    }
  };
  /** @param {unknown} error */
  const giveUp = (error) => {
    const cause = error instanceof AddonError ? error.message : `Its addon failed to load (${error}).`;
    tell({ level: "error", message: `Honcho memory is off. ${cause}` });
    return undefined;
  };

  /** @type {Native | undefined} */
  let native;
  const current = () => native;
  try {
    native = openShipped();
    if (!native) {
      const build = (await import("./addon/sources.js")).plannedBuild();
      native = openBuilt(build);
      if (!native) {
        const ready = import("./addon/background.js")
          .then(({ buildInBackground }) => buildInBackground(build, tell))
          .then((built) => {
            native = built;
            return native;
          }, giveUp);
        return { current, ready };
      }
    }
  } catch (error) {
    giveUp(error);
  }
  return { current, ready: Promise.resolve(native) };
}

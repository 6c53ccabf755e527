// The host's own copies of Solid and its terminal renderer.

/** @import { Solid } from "./ui.js" */

/**
 * By the host's internal ids: the plain names fail when the package's path holds a colon, as it does
 * after a git or tarball install.
 * @param {string} name
 */
const load = (name) => import(`opentui:runtime-module:${encodeURIComponent(name)}`);

/** @returns {Promise<Solid>} */
export const hostSolid = async () => ({ ...(await load("solid-js")), ...(await load("@opentui/solid")) });

// Builds OpenTUI elements without JSX, which would need a build step.

/** @import { Element, Host, Row } from "./ui.js" */
/** @typedef {ReturnType<typeof elements>} Elements */

const BOLD = 1;

/** @param {Pick<Host, "solid" | "color">} host */
export function elements({ solid, color }) {
  /**
   * A property or child that is a function follows the signals that it reads.
   * @param {string} tag
   * @param {Record<string, unknown>} properties
   * @param {unknown} [children]
   * @returns {Element}
   */
  function element(tag, properties, children) {
    const made = solid.createElement(tag);
    for (const [name, value] of Object.entries(properties)) {
      if (typeof value === "function") solid.createRenderEffect(() => solid.setProp(made, name, value()));
      else solid.setProp(made, name, value);
    }
    if (children !== undefined) solid.insert(made, children);
    return made;
  }

  /**
   * @param {string | (() => string)} content
   * @param {Parameters<Host["color"]>[0]} [role]
   * @param {Record<string, unknown>} [properties]
   */
  const text = (content, role = "plain", properties = {}) =>
    element("text", { fg: () => color(role), wrapMode: "word", ...properties }, content);

  /** @param {string} content */
  const heading = (content) => text(content, "plain", { attributes: BOLD });

  /**
   * @param {Row} row
   * @param {number} labelWidth
   */
  const row = ({ label, text: content, tone }, labelWidth) =>
    element("box", { flexDirection: "row", flexShrink: 0 }, [
      label !== undefined && text(label, "muted", { width: labelWidth, flexShrink: 0 }),
      text(content, tone, { flexGrow: 1, flexBasis: 0 }),
    ]);

  /** @param {Element} child */
  const atRight = (child) => element("box", { alignItems: "flex-end", paddingRight: 2 }, child);

  return { element, text, heading, row, atRight };
}

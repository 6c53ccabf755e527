// The dialogs that neither OpenCode generation has, or that must look the same in both.

import { elements } from "./elements.js";
import { liveList } from "./live-list.js";

/** @import { Element, Host, Input, Key, Paste, Row, Ui } from "./ui.js" */

/** The rows that a report's frame takes, with one left free above it and one below. */
const FRAME_ROWS = 8;
const MOST_MASKS = 48;
const MOST_LISTED = 8;

/** @param {Key} key */
const isEnter = (key) => key.name === "return" || key.name === "enter";

/**
 * A field's text after a key.
 * @param {string} value
 * @param {Key} key
 */
function edited(value, key) {
  if (key.name === "backspace") return [...value].slice(0, -1).join("");
  if (key.ctrl && key.name === "u") return "";
  return !key.ctrl && !key.meta && /^\P{Cc}+$/u.test(key.sequence) ? value + key.sequence : value;
}

/**
 * @param {Host} host
 * @returns {Pick<Ui, "copy" | "search" | "secret" | "confirm" | "report" | "progress">}
 */
export function dialogs(host) {
  const [solid, keyboard] = [host.solid, host.renderer.keyInput];
  const { element, text, heading, row } = elements(host);

  /**
   * @template T
   * @param {(finish: (result: T) => void) => Element} render
   * @returns {Promise<T | undefined>}
   */
  function open(render) {
    return new Promise((resolve) => {
      let isOpen = true;
      /** @param {T | undefined} result */
      function finish(result) {
        resolve(result);
        if (isOpen) host.clear();
      }
      host.show(
        () => solid.untrack(() => render(finish)),
        () => {
          isOpen = false;
          resolve(undefined);
        },
      );
    });
  }

  /**
   * Takes all input while the dialog is open, so that none reaches the prompt behind it.
   * @param {(key: Key) => void} onKey
   * @param {(pasted: string) => void} [onPaste]
   */
  function listen(onKey, onPaste) {
    /** @param {Input} input */
    function take(input) {
      input.preventDefault();
      input.stopPropagation();
    }
    /** @param {Key} key */
    function pressed(key) {
      // The host closes the dialog on these.
      if (key.name === "escape" || (key.ctrl && key.name === "c")) return;
      take(key);
      onKey(key);
    }
    /** @param {Paste} paste */
    function pasted(paste) {
      take(paste);
      onPaste?.(new TextDecoder().decode(paste.bytes));
    }
    keyboard.prependListener("keypress", pressed);
    keyboard.prependListener("paste", pasted);
    solid.onCleanup(() => {
      keyboard.off("keypress", pressed);
      keyboard.off("paste", pasted);
    });
  }

  /**
   * @param {string} title
   * @param {unknown[]} body
   * @param {Record<string, unknown>} [properties]
   */
  const frame = (title, body, properties) =>
    element(
      "box",
      { paddingLeft: host.inset, paddingRight: host.inset, paddingBottom: 1, gap: 1, ...properties },
      [
        element("box", { flexDirection: "row", justifyContent: "space-between", gap: 2, flexShrink: 0 }, [
          heading(title),
          text("esc", "muted", { flexShrink: 0 }),
        ]),
        ...body,
      ],
    );

  /**
   * A wide frame whose content scrolls. The hosts start a dialog a quarter of the way down, which
   * would leave a small terminal few rows, so it is drawn from the top.
   * @param {string} title
   * @param {unknown[]} content
   * @param {Element} hint
   * @param {(key: Key) => void} onKey
   */
  function page(title, content, hint, onKey) {
    host.widen();
    const size = solid.useTerminalDimensions();
    const rows = () => Math.max(1, size().height - FRAME_ROWS);
    const [more, setMore] = solid.createSignal("");
    // The host's scroll bar neither follows the theme nor shows how much there is.
    function measure() {
      const below = scroller.scrollHeight - scroller.viewport.height - scroller.scrollTop;
      setMore(below > 0 ? `↓ ${below} more` : scroller.scrollTop > 0 ? "↑ more" : "");
    }
    const scroller = element(
      "scrollbox",
      {
        maxHeight: rows,
        contentOptions: { minHeight: 0 },
        scrollbarOptions: { visible: false },
        renderAfter: () => measure,
      },
      content,
    );
    listen((key) => {
      /** @type {Record<string, number>} */
      const steps = {
        up: -1,
        down: 1,
        pageup: -rows(),
        pagedown: rows(),
        space: rows(),
        home: -1e6,
        end: 1e6,
      };
      const step = steps[key.name];
      if (step) scroller.scrollBy(step);
      else onKey(key);
    });
    const footer = element("box", { flexDirection: "row", justifyContent: "space-between" }, [
      hint,
      text(more, "accent"),
    ]);
    return frame(title, [scroller, footer], {
      marginTop: () => -size().height / 4,
      paddingTop: 1,
      backgroundColor: () => host.color("panel"),
    });
  }

  /** @param {string} content */
  const copy = (content) => host.renderer.copyToClipboardOSC52(content);

  return {
    copy,

    search: ({ title, placeholder, value, find }) =>
      open((finish) => {
        const list = liveList(solid, value, find);
        listen(
          (key) => {
            if (isEnter(key)) void list.chosen().then((choice) => choice && finish(choice.value));
            else if (key.name === "up" || key.name === "down") list.move(key.name === "up" ? -1 : 1);
            else list.type(edited(list.typed(), key));
          },
          (pasted) => list.type(list.typed() + pasted.replace(/\p{Cc}+/gu, " ")),
        );
        host.widen();
        const size = solid.useTerminalDimensions();
        const first = () => Math.max(0, list.position() - MOST_LISTED + 1);
        const lines = Array.from({ length: MOST_LISTED }, (_, at) => {
          const isCurrent = () => first() + at === list.position();
          function line() {
            const choice = list.choices()[first() + at];
            return choice ? `${isCurrent() ? "›" : " "} ${choice.title}` : " ";
          }
          const fg = () => host.color(isCurrent() ? "accent" : "plain");
          return text(line, "plain", { fg, wrapMode: "none", height: 1, overflow: "hidden" });
        });
        const about = () => list.note() || list.choices()[list.position()]?.description || " ";
        return frame(
          title,
          [
            text(() => (list.typed() ? `${list.typed()}▏` : `▏${placeholder}`)),
            element("box", {}, lines),
            text(about, "muted"),
          ],
          { marginTop: () => -size().height / 8, backgroundColor: () => host.color("panel"), paddingTop: 1 },
        );
      }),

    secret: ({ title, description }) =>
      open((finish) => {
        const [value, setValue] = solid.createSignal("");
        listen(
          (key) => {
            if (isEnter(key)) finish(value());
            else setValue(edited(value(), key));
          },
          (pasted) => setValue(value() + pasted.trim()),
        );
        host.widen();
        const masks = () => "•".repeat(Math.min(value().length, MOST_MASKS));
        return frame(title, [
          description && text(description, "muted"),
          text(() => `${masks()}▏`),
          text("enter submit   ctrl+u clear", "muted"),
        ]);
      }),

    async confirm({ title, message, yes = "Yes", no = "No", cautious = false }) {
      const answer = await open((finish) => {
        const [agreed, setAgreed] = solid.createSignal(!cautious);
        /** @type {(label: string, value: boolean) => Element} */
        const button = (label, value) =>
          text(() => `${agreed() === value ? "›" : " "} ${label}`, "plain", {
            fg: () => host.color(agreed() === value ? "accent" : "muted"),
          });
        const buttons = element("box", { flexDirection: "row", gap: 3 }, [
          button(yes, true),
          button(no, false),
        ]);
        return page(title, [text(message)], buttons, (key) => {
          if (isEnter(key)) finish(agreed());
          else if (["left", "right", "tab"].includes(key.name)) setAgreed(!agreed());
        });
      });
      return answer === true;
    },

    async report({ title, sections }, action = "close") {
      /** @type {Row[]} */
      const rows = sections.flatMap((section) => section.rows);
      const labelWidth = Math.max(0, ...rows.map(({ label = "" }) => label.length)) + 2;
      const entered = await open((finish) => {
        const content = sections.map((section, at) =>
          element("box", { marginTop: at ? 1 : 0, flexShrink: 0 }, [
            section.heading && heading(section.heading),
            ...section.rows.map((line) => row(line, labelWidth)),
          ]),
        );
        return page(title, content, text(`enter ${action}`, "muted"), (key) => isEnter(key) && finish(true));
      });
      return entered === true;
    },

    async progress({ title, text: first, link }, work) {
      const stop = new AbortController();
      const [said, say] = solid.createSignal(first);
      let close = () => {};
      const closed = open((finish) => {
        close = () => finish(true);
        host.widen();
        const [hint, setHint] = solid.createSignal("c copy the link");
        listen((key) => {
          if (link && key.name === "c")
            setHint(copy(link) ? "Sent to your clipboard" : "This terminal cannot copy it");
        });
        return frame(title, [text(said), link && text(hint, "muted")]);
      });
      void closed.then((finished) => finished || stop.abort());
      try {
        return await work({ update: say, signal: stop.signal });
      } finally {
        close();
      }
    },
  };
}

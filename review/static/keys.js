// The keyboard. A binding is { keys, help, run, repeats }, and `?` lists those in force.

import { dialog } from "./dialogs.js";
import { h } from "./dom.js";

const SIGNS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  " ": "Space",
  Escape: "Esc",
};

function nameOf(event) {
  // The digit row of some layouts gives other signs unless Shift is held.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = SIGNS[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if (event.getModifierState("AltGraph")) return key;
  if (event.altKey) return null;
  if (event.ctrlKey || event.metaKey) return event.shiftKey ? null : `Ctrl ${key}`;
  return event.shiftKey && event.key.startsWith("Arrow") ? `Shift ${key}` : digit || key;
}

export function listen(bindings) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (target.closest("dialog") || document.querySelector("dialog[open]")) return;
    if (target.matches("input, select, textarea")) {
      if (event.key === "Escape" || event.key === "Enter") target.blur();
      return;
    }
    if (target.matches("button, a, summary") && [" ", "Enter"].includes(event.key)) return;
    const name = nameOf(event);
    const binding = bindings().find(({ keys }) => keys.includes(name));
    if (!binding) return;
    event.preventDefault();
    // A key that is held down must not answer a row of questions.
    if (binding.repeats || !event.repeat) binding.run(name);
  });
  // After a click with the mouse, Space belongs to the page again, not to that button.
  document.addEventListener("click", (event) => {
    if (event.detail) event.target.closest("button, a")?.blur();
  });
}

export function showKeys(bindings) {
  const keysOf = ({ keys }) => (keys.length > 4 ? [`${keys[0]}–${keys.at(-1)}`] : keys);
  const rows = bindings.map((binding) =>
    h(
      "li",
      {},
      h("span", {}, binding.help),
      keysOf(binding).map((key) => h("kbd", {}, key)),
    ),
  );
  dialog("Keys", () => h("ul", {}, rows), "keys");
}

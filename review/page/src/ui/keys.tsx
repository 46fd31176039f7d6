// The keyboard. Components say which keys they take, and `?` lists those in force.

import { useLayoutEffect, useRef } from "preact/hooks";
import { dialog } from "./dialogs";

export interface Binding {
  keys: string[];
  help: string;
  run: (key: string) => unknown;
  /** Whether it runs again and again while its key is held down. */
  repeats?: boolean;
}

/** A view's keys come before the shell's. Those of a mode, while it has any, replace the view's. */
type Level = "mode" | "view" | "shell";

const SIGNS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  " ": "Space",
  Escape: "Esc",
};

const sources = new Set<{ level: Level; bindings: () => Binding[] }>();

/** `bindings` is called when a key is pressed, so that it sees the state of that moment. */
export function useKeys(bindings: () => Binding[], level: Level = "view") {
  const source = useRef({ level, bindings }).current;
  source.bindings = bindings;
  useLayoutEffect(() => {
    sources.add(source);
    return () => void sources.delete(source);
  }, [source]);
}

function inForce(): Binding[] {
  const at = (level: Level) =>
    [...sources].flatMap((source) => (source.level === level ? source.bindings() : []));
  const mode = at("mode");
  return [...(mode.length ? mode : at("view")), ...at("shell")];
}

function nameOf(event: KeyboardEvent): string | null {
  // The digit row of some layouts gives other signs unless Shift is held.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = SIGNS[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if (event.getModifierState("AltGraph")) return key;
  if (event.altKey) return null;
  if (event.ctrlKey || event.metaKey) return event.shiftKey ? null : `Ctrl ${key}`;
  return event.shiftKey && event.key.startsWith("Arrow") ? `Shift ${key}` : digit || key;
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement) || !target.isConnected || event.defaultPrevented) return;
  if (target.closest("dialog") || document.querySelector("dialog[open]")) return;
  if (target.matches("input, select, textarea")) {
    if (event.key === "Escape" || event.key === "Enter") target.blur();
    return;
  }
  if (target.matches("button, a, summary") && [" ", "Enter"].includes(event.key)) return;
  const name = nameOf(event);
  const bound = (key: string | null) => inForce().find(({ keys }) => key && keys.includes(key));
  // A capital is the plain letter, unless the view has a use for it.
  const key = event.shiftKey && bound(`Shift ${name}`) ? `Shift ${name}` : name;
  const binding = bound(key);
  if (!key || !binding) return;
  event.preventDefault();
  // A key that is held down must not answer a row of questions.
  if (binding.repeats || !event.repeat) binding.run(key);
});

// After a click with the mouse, Space belongs to the page again, not to that button.
document.addEventListener("click", ({ detail, target }) => {
  if (detail && target instanceof Element) target.closest<HTMLElement>("button, a")?.blur();
});

export function showKeys() {
  const shown = (keys: string[]) => (keys.length > 4 ? [`${keys[0]}–${keys.at(-1)}`] : keys);
  const rows = inForce().map(({ help, keys }) => (
    <li key={help}>
      <span>{help}</span>
      {shown(keys).map((key) => (
        <kbd key={key}>{key}</kbd>
      ))}
    </li>
  ));
  dialog("Keys", () => <ul>{rows}</ul>, "keys");
}

/** The binding that moves the focus up and down a list. */
export function focusKeys(help: string, selector: string): Binding {
  function run(key: string) {
    const rows = [...document.querySelectorAll<HTMLElement>(selector)];
    const at = rows.findIndex((row) => row.contains(document.activeElement));
    rows[Math.max(at + (key === "↓" ? 1 : -1), 0)]?.focus();
  }
  return { keys: ["↑", "↓"], help, run, repeats: true };
}

// Dialogs. Each resolves to what was chosen, or to undefined if it was dismissed.

import { button, clamp, fill, h } from "./dom.js";
import { spoken } from "./words.js";

const MOST_OPTIONS = 60;

export function dialog(title, build, kind) {
  return new Promise((resolve) => {
    const element = h("dialog", { class: kind, "aria-label": title });
    const finish = (value) => {
      resolve(value);
      element.close();
      element.remove();
    };
    element.addEventListener("close", () => finish());
    element.addEventListener("mousedown", (event) => event.target === element && finish());
    fill(element, h("div", {}, h("h2", {}, title), build(finish)));
    document.body.append(element);
    element.showModal();
  });
}

const footer = (finish, action, run) =>
  h(
    "footer",
    {},
    button("Cancel", () => finish(), { key: "Esc" }),
    button(action, run, { kind: "primary", key: "↵", autofocus: Boolean(run), type: "submit" }),
  );

export const confirmed = (title, text, action) =>
  dialog(title, (finish) => [h("p", {}, text), footer(finish, action, () => finish(true))]);

/** `fields` holds the attributes of an input for each label. Gives the values in that order. */
export function form(title, fields, action) {
  return dialog(title, (finish) => {
    const inputs = Object.values(fields).map((field) => h("input", { required: true, ...field }));
    const onsubmit = (event) => {
      event.preventDefault();
      finish(inputs.map((input) => input.value));
    };
    const rows = Object.keys(fields).map((label, at) => h("label", {}, label, inputs[at]));
    queueMicrotask(() => inputs[0].select());
    return h("form", { onsubmit }, rows, footer(finish, action));
  });
}

/**
 * Choose by typing. An option is a name, or { value, label, hint, picture }.
 * With `extensible`, a name that is not listed can be chosen too, and comes back with `new`.
 */
export function pick(title, choices, { extensible = false } = {}) {
  const options = choices.map((o) => (typeof o === "string" ? { value: o, label: spoken(o) } : o));
  const plain = (text) => spoken(text).trim().toLowerCase();
  return dialog(
    title,
    (finish) => {
      const list = h("div", { class: "options", role: "listbox", id: "options" });
      const input = h("input", {
        role: "combobox",
        "aria-controls": "options",
        "aria-expanded": "true",
        "aria-label": title,
        placeholder: "Type to search",
        autocomplete: "off",
        maxlength: 200,
        oninput: search,
        onkeydown: move,
      });
      let found, active;

      function search() {
        const typed = plain(input.value);
        const rank = ({ label }) => (plain(label) === typed ? 0 : plain(label).indexOf(typed) + 1);
        found = options.filter((option) => plain(option.label).includes(typed));
        found = found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_OPTIONS);
        if (extensible && typed && !found.some((option) => rank(option) === 0)) {
          const value = input.value.trim();
          found.push({ value, label: `“${value}”`, hint: "add to the ontology", new: true });
        }
        const rows = found.map((option, at) =>
          h(
            "div",
            { role: "option", id: `option-${at}`, onclick: () => finish(option) },
            option.picture?.(),
            h("span", {}, option.label),
            h("small", {}, option.hint),
          ),
        );
        fill(list, rows.length ? rows : h("p", { class: "nothing" }, "Nothing matches."));
        activate(0);
      }

      function activate(at) {
        active = clamp(at, 0, found.length - 1);
        [...list.children].forEach((row, n) => row.setAttribute("aria-selected", n === active));
        list.children[active]?.scrollIntoView({ block: "nearest" });
        input.setAttribute("aria-activedescendant", `option-${active}`);
      }

      function move(event) {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (step) activate(active + step);
        else if (event.key === "Enter" && found.length && !event.isComposing) finish(found[active]);
        else return;
        event.preventDefault();
      }

      search();
      return [input, list];
    },
    "picker",
  );
}

// Building elements. Text only ever becomes a text node, so a label can never become markup.

function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const h = (tag, properties, ...children) =>
  build(document.createElement(tag), properties, children);

export const svg = (tag, properties, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

/** Replace the children. Focus returns to the control of the same `data-focus`, if there is one. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child));
  if (focused) element.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus();
  return element;
}

export function button(label, onclick, { key, kind, ...more } = {}) {
  const properties = { type: "button", class: kind, onclick, "data-focus": label, ...more };
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  return h("button", { ...properties, "aria-keyshortcuts": key }, hint, h("span", {}, label));
}

export const section = (title, ...children) => h("section", {}, h("h3", {}, title), children);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function onResize(element, redraw) {
  new ResizeObserver(() => element.isConnected && redraw()).observe(element);
}

/** A list that builds only the rows in view, so that 50,000 cost as much as 20. */
export function longList(rowHeight, rowFor, nothing) {
  const rows = h("div", { class: "rows" });
  const element = h("div", { class: "long-list", onscroll: draw }, rows);
  let items = [];

  function draw() {
    const first = Math.max(Math.floor(element.scrollTop / rowHeight) - 3, 0);
    const shown = items.slice(first, first + element.clientHeight / rowHeight + 7).map(rowFor);
    shown.forEach((row, at) =>
      Object.assign(row.style, { top: `${(first + at) * rowHeight}px`, height: `${rowHeight}px` }),
    );
    rows.style.height = `${items.length * rowHeight}px`;
    fill(rows, items.length ? shown : h("p", { class: "nothing" }, nothing));
  }

  onResize(element, draw);
  return {
    element,
    show(next) {
      items = next;
      draw();
    },
    reveal(test) {
      const top = items.findIndex(test) * rowHeight;
      const hidden =
        top < element.scrollTop || top + rowHeight > element.scrollTop + element.clientHeight;
      if (top >= 0 && hidden) element.scrollTop = top - element.clientHeight / 3;
    },
  };
}

// Short notices. One of each kind is shown at a time, and a failure stays longer.

import { h } from "./dom.js";
import { sentence } from "./words.js";

export function toast(text, kind = "saved") {
  const tray = document.getElementById("toasts");
  const failed = kind === "failed";
  const notice = h(
    "div",
    { class: ["toast", kind], role: failed && "alert", onclick: () => notice.remove() },
    sentence(text),
  );
  tray.querySelector(`.${kind}`)?.remove();
  tray.append(notice);
  setTimeout(() => notice.remove(), failed ? 10000 : 4000);
}

export const complain = (error) => toast(error.message, "failed");

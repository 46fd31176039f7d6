// Asking the memory. A cited claim opens in the memory view.

import { dialog } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { clock, sentence } from "./words.js";

export async function askMemory(session) {
  const claim = await dialog(
    "Ask the memory",
    (finish) => {
      const output = h("div", { class: "recollection", "aria-live": "polite" });
      const input = h("input", {
        "aria-label": "Question",
        placeholder: "What is the person riding?",
        required: true,
        maxlength: 500,
      });
      const cite = ({ claim, text, start, end, status }) => {
        const when = start === end ? clock(start) : `${clock(start)} to ${clock(end)}`;
        return button(`${sentence(text)}, ${when} (${status})`, () => finish(claim));
      };
      async function onsubmit(event) {
        event.preventDefault();
        await session.saved();
        const found = await session
          .get("/ask", { question: input.value })
          .catch((error) => ({ answer: error.message, citations: [] }));
        fill(output, h("strong", {}, sentence(found.answer)), found.citations.map(cite));
      }
      return [h("form", { onsubmit }, input), output];
    },
    "asking",
  );
  if (!claim) return;
  session.focus = claim;
  session.open("memory");
}

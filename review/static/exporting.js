// The export menu.

import { request } from "./api.js";
import { dialog, pick } from "./dialogs.js";
import { button, h } from "./dom.js";
import { complain, toast } from "./toasts.js";

const HINTS = {
  json: "the whole graph, with its claims",
  keyframes: "a picture of each keyframe",
  vidor: "VidOR and VidVRD annotations",
  pvsg: "PVSG annotations",
  cvat: "CVAT for video",
  "label-studio": "Label Studio tasks",
  coco: "COCO boxes",
  csv: "one row for each claim",
  memory: "everything, with evidence and history",
  report: "a page to read and share",
};

export async function chooseExport(session) {
  const formats = session.formats.map((value) => ({ value, label: value, hint: HINTS[value] }));
  const choice = await pick("Export as", formats);
  if (choice) await download(session, choice.value).catch(complain);
}

async function download(session, format) {
  await session.saved();
  const response = await request(session.address("/export", { format }));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  const leftOut = JSON.parse(response.headers.get("X-Left-Out"));
  if (!leftOut.length) return toast(`Exported ${name}`);
  dialog(`Exported ${name}`, (finish) => [
    h("p", {}, "This format cannot hold everything. Left out:"),
    h(
      "ul",
      {},
      leftOut.map((text) => h("li", {}, text)),
    ),
    h(
      "footer",
      {},
      button("Close", () => finish(), { kind: "primary" }),
    ),
  ]);
}

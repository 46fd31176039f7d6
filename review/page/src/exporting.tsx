// The export menu.

import { request, urlOf } from "./api/client";
import { allSaved } from "./state/outbox";
import type { Session } from "./state/session";
import { Button } from "./ui/button";
import { dialog } from "./ui/dialogs";
import { pick } from "./ui/picker";
import { complain, toast } from "./ui/toasts";

const KEPT_MS = 60_000;
const HINTS: Record<string, string> = {
  json: "the whole graph, with its claims",
  keyframes: "a picture of each keyframe",
  vidor: "VidOR and VidVRD annotations",
  pvsg: "PVSG annotations",
  cvat: "CVAT for video",
  "label-studio": "Label Studio tasks",
  coco: "COCO boxes",
  mot: "MOTChallenge text",
  csv: "one row for each claim",
  memory: "everything, with evidence and history",
  report: "a page to read and share",
};

export async function chooseExport(session: Session) {
  const formats = session.setting.value?.formats ?? [];
  const options = formats.map((value) => ({ value, label: value, hint: HINTS[value] }));
  const format = await pick({ title: "Export as", options });
  if (format) await download(session, format).catch(complain);
}

async function download(session: Session, format: string) {
  toast(`Exporting as ${format}…`);
  await allSaved();
  const url = urlOf("/api/sessions/{session}/export", { session: session.id, format });
  const response = await request(url);
  const name = decodeURIComponent(
    response.headers.get("Content-Disposition")?.split("''")[1] ?? "",
  );
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  toast(`Exported ${name}`);
  const leftOut: string[] = JSON.parse(response.headers.get("X-Left-Out") ?? "[]");
  if (!leftOut.length) return;
  dialog(`Exported ${name}`, (finish) => (
    <>
      <p>This format cannot hold everything. Left out:</p>
      <ul>
        {leftOut.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
      <footer>
        <Button label="Close" kind="primary" run={() => finish()} />
      </footer>
    </>
  ));
}

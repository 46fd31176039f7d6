// The export menu.

import { get, request, urlOf } from "./api/client";
import { askOptions, type Chosen } from "./export_options";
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
  yolo: "a set to train on, with its pictures",
  fiftyone: "a FiftyOne data set, with beliefs and suspects",
  video: "an MP4 with the graph drawn on it",
  csv: "one row for each claim",
  memory: "everything, with evidence and history",
  report: "a page to read and share",
};

/** These open the form, with a format and its pictures. */
const FORMS = [
  { label: "coco with pictures", hint: "a set to train on", format: "coco", pictures: true },
  { label: "pvsg with masks", hint: "a PNG for each frame", format: "pvsg", pictures: true },
  { label: "options…", hint: "only what is accepted, or all sessions", format: "json" },
];

export async function chooseExport(session: Session) {
  const plain = (session.setting.value?.formats ?? []).map((format) => ({
    value: { format, pictures: false, asks: false },
    label: format,
    hint: HINTS[format],
  }));
  const forms = FORMS.map(({ label, hint, format, pictures = false }) => ({
    value: { format, pictures, asks: true },
    label,
    hint,
  }));
  const picked = await pick({ title: "Export as", options: [...plain, ...forms] });
  if (!picked) return;
  try {
    const { format, pictures, asks } = picked;
    const choices = await get("/api/sessions/{session}/export-choices", { session: session.id });
    const withForm = asks || choices[format]?.always_a_set;
    const chosen = withForm ? await askOptions(choices, format, pictures) : { format };
    if (chosen) await download(session, chosen);
  } catch (error) {
    complain(error);
  }
}

async function download(session: Session, chosen: Chosen) {
  toast(`Exporting as ${chosen.format}…`);
  await allSaved();
  const url = urlOf("/api/sessions/{session}/export", { ...chosen, session: session.id });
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

// What the queue shows when it has no question to ask.

import type { ComponentChildren } from "preact";
import { chooseExport } from "../exporting";
import { go } from "../state/address";
import { makeEdit } from "../state/editing";
import { unsaved } from "../state/outbox";
import type { Session } from "../state/session";
import { Button } from "../ui/button";
import { counted } from "../ui/words";
import type { Queue } from "./queue";
import { Assurance } from "./spot_check";

export function Rest({ queue }: { queue: Queue }) {
  const counts = queue.counts.value;
  if (!counts || counts.left > counts.withOthers || unsaved.value)
    return <p class="rest muted">One moment…</p>;
  if (counts.left)
    return (
      <Pause title="Your colleagues have the rest">
        <p>
          They hold the last {counted(counts.left, "question")}. Any that they leave unanswered will
          come here.
        </p>
      </Pause>
    );
  if (queue.only) return <SessionRest session={queue.only} />;
  return (
    <Pause title="No questions left in any video">
      <p>Those of videos that are still running appear here as they come up.</p>
      <div>
        <Button label="See the sessions" kind="primary" run={() => go("")} />
      </div>
    </Pause>
  );
}

function Pause({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="rest">
      <img src="icon.svg" alt="" />
      <h1>{title}</h1>
      {children}
    </div>
  );
}

function SessionRest({ session }: { session: Session }) {
  const status = session.overview.value?.status;
  if (!status) return null;
  const { accepted = 0, rejected = 0, unverified = 0 } = status.claims;
  const done = `${counted(accepted, "claim")} accepted, ${rejected} rejected.`;
  const [title, text] = {
    running: ["The agents are at work", "Questions appear here as they come up."] as const,
    failed: ["No questions for now", "The agents have not finished. Resume them above."] as const,
    waiting: ["No questions left", done] as const,
    done: ["No questions left", done] as const,
  }[status.state];
  const open = status.state === "done" && unverified > 0;
  const verify = () => makeEdit(session, { op: "verify" }, status.revision);
  return (
    <Pause title={title}>
      <p>
        {text}
        {open && ` ${unverified} unverified: nobody has settled them.`}
      </p>
      <Assurance session={session} status={status} />
      <div>
        <Button
          label="Look over the memory"
          hotkey="W"
          kind="primary"
          run={() => go(session.id, "memory")}
        />
        {open && <Button label="Check the unverified again" run={verify} />}
        <Button label="Export" hotkey="D" run={() => chooseExport(session)} />
      </div>
    </Pause>
  );
}

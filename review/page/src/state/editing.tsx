// Making an edit and saying what it did, and taking one back.

import { signal } from "@preact/signals";
import type { Edit, Receipt, Step } from "../api/types";
import { Button } from "../ui/button";
import { dialog } from "../ui/dialogs";
import { toast } from "../ui/toasts";
import { failures, inLine } from "./outbox";
import { type OwnEdit, ownEdits } from "./own_edits";
import { name } from "./reviewer";
import { type Session, sessionFor } from "./session";

/** How many undos are on their way. */
export const undoing = signal(0);

function report(session: Session, receipt: Receipt | null) {
  session.refresh();
  if (receipt)
    toast(receipt.undone ? `Took back: ${receipt.undone.summary}` : receipt.step.summary);
  return receipt;
}

/** `seen` is the revision that the person was looking at. */
export function makeEdit(session: Session, edit: Edit, seen: number) {
  const { adds, saving } = session.outbox.submit(edit, seen);
  return { adds, saving: saving.then((receipt) => report(session, receipt)) };
}

export interface Undone {
  session: string;
  claim: string | null;
}

/** Take back this tab's last edit in a session, or in any. Another's is undone only if asked for. */
export async function undo(within?: Session): Promise<Undone | null> {
  const failed = failures.value;
  undoing.value += 1;
  try {
    // If what the person meant to take back was never saved, the edit before it must stay.
    return await inLine(async () => (failed === failures.value ? undoNow(within) : null));
  } finally {
    undoing.value -= 1;
  }
}

async function undoNow(within?: Session): Promise<Undone | null> {
  const id = within?.id ?? ownEdits.latest()?.session;
  if (!id) return nothing("Nothing was answered here yet, so there is nothing to undo.");
  const session = sessionFor(id);
  await session.refresh();
  const overview = session.overview.value;
  if (session.missing.value) ownEdits.forget(id, 0);
  if (!overview || session.trouble.value)
    return nothing(`Not undone: ${session.trouble.value}.`, "failed");
  const [last, known] = [overview.undo, ownEdits.latest(id)];
  if (known && known.revision > (last?.revision ?? 0)) {
    ownEdits.forget(id, known.revision);
    return nothing(`Somebody has undone it already: you ${known.summary}.`);
  }
  if (!last) return nothing("There is nothing to undo.");
  const edit = await chooseUndo(session, last, known);
  if (!edit) return null;
  const receipt = report(session, await session.outbox.sendNow(edit, overview.status.revision));
  return receipt && { session: id, claim: receipt.undone?.claim ?? null };
}

function nothing(why: string, kind?: "failed") {
  toast(why, kind);
  return null;
}

async function chooseUndo(session: Session, last: Step, own?: OwnEdit): Promise<Edit | undefined> {
  const theLast: Edit = { op: "undo" };
  if (own?.revision === last.revision) return theLast;
  const mine: Edit | undefined = own && { op: "take_back", revision: own.revision };
  if (mine && session.outbox.own.value.includes(last.revision)) return mine;
  const by = last.actor === name.value ? `${last.actor}, but not from this tab` : last.actor;
  return dialog<Edit>(own ? "Undo which edit?" : "Undo an edit made elsewhere?", (finish) => (
    <>
      <p>
        The last edit is by {by}: {last.summary}.
      </p>
      {own && <p>Before that, you {own.summary}.</p>}
      <footer>
        <Button label="Cancel" hotkey="Esc" run={() => finish()} />
        {mine && <Button label="Undo theirs" run={() => finish(theLast)} />}
        <Button
          label={mine ? "Undo mine" : "Undo"}
          hotkey="↵"
          kind="primary"
          autofocus
          run={() => finish(mine ?? theLast)}
        />
      </footer>
    </>
  ));
}

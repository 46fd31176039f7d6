// Asking the memory. A cited claim opens in the memory view.

import { useSignal } from "@preact/signals";
import { get } from "./api/client";
import { go, note } from "./state/address";
import { allSaved } from "./state/outbox";
import type { Session } from "./state/session";
import { Button } from "./ui/button";
import { dialog, type Finish } from "./ui/dialogs";
import { useFetched } from "./ui/hooks";
import { clock, sentence } from "./ui/words";

export async function askMemory(session: Session) {
  const content = (finish: Finish<string>) => <Asking session={session} cite={finish} />;
  const claim = await dialog("Ask the memory", content, "wide");
  if (!claim) return;
  note(session.id, { claim, frame: null });
  go(session.id, "memory");
}

function Asking({ session, cite }: { session: Session; cite: (claim: string) => void }) {
  const asked = useSignal<{ question: string } | null>(null);
  const { value: found, failure } = useFetched(async () => {
    await allSaved();
    return (
      asked.value && get("/api/sessions/{session}/ask", { session: session.id, ...asked.value })
    );
  }, [asked.value]);
  return (
    <>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          asked.value = { question: event.currentTarget.querySelector("input")?.value ?? "" };
        }}
      >
        <input
          aria-label="Question"
          placeholder="What is the person riding?"
          required
          maxLength={500}
        />
      </form>
      <div class="recollection" aria-live="polite">
        <strong>{sentence(failure ?? found?.answer ?? "")}</strong>
        {!failure &&
          found?.citations.map(({ claim, text, start, end, status }) => {
            const when = start === end ? clock(start) : `${clock(start)} to ${clock(end)}`;
            const label = `${sentence(text)}, ${when} (${status})`;
            return <Button key={claim} label={label} run={() => cite(claim)} />;
          })}
      </div>
    </>
  );
}

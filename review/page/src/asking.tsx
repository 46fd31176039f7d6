// Asking the memory. A cited claim opens in the memory view.

import { useSignal } from "@preact/signals";
import { post } from "./api/client";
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
  const asked = useSignal<{ question: string; options: string[] } | null>(null);
  const { value: found, failure } = useFetched(async () => {
    await allSaved();
    return asked.value && post("/api/sessions/{session}/ask", { session: session.id }, asked.value);
  }, [asked.value]);
  return (
    <>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const question = event.currentTarget.querySelector("input")?.value ?? "";
          asked.value = { question, options: [] };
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
        {(failure ?? found?.answer ?? "").split("\n").map((line) => (
          <strong key={line}>{sentence(line)}</strong>
        ))}
        {!failure && found?.notes?.map((text) => <p key={text}>{text}</p>)}
        {!failure &&
          found?.citations.map(({ claim, text, start, end, status }) => {
            const when = start === end ? clock(start) : `${clock(start)} to ${clock(end)}`;
            const label = `${sentence(text)}, ${when} (${status})`;
            return <Button key={label} label={label} run={() => cite(claim)} />;
          })}
      </div>
    </>
  );
}

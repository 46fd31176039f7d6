// What surrounds every view: the bar above it, and the banner that says when something is wrong.

import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { CLASSES, GRID, go, link, ONE_QUEUE, REPORT, route } from "./state/address";
import { unsaved } from "./state/outbox";
import { askName, knownName, name } from "./state/reviewer";
import { Button } from "./ui/button";
import { showKeys, useKeys } from "./ui/keys";
import { Toasts } from "./ui/toasts";
import { classes, sentence } from "./ui/words";

const PLACES = [
  { owner: "", title: "Sessions", key: "L" },
  { owner: ONE_QUEUE, title: "Questions", key: "Q" },
  { owner: GRID, title: "Grid", key: "G" },
  { owner: REPORT, title: "Report", key: "R" },
  { owner: CLASSES, title: "Classes", key: "C" },
];

interface Props {
  /** Which of the views of all sessions it is. A single session has a `title` instead. */
  place?: string;
  title?: string;
  controls?: ComponentChildren;
  trouble?: string | null;
  banner?: ComponentChildren;
  children: ComponentChildren;
}

export function Shell({ place, title, controls, trouble, banner, children }: Props) {
  useKeys(() => [{ keys: ["?"], help: "These keys", run: showKeys }], "shell");
  const named = title ?? PLACES.find(({ owner }) => owner && owner === place)?.title;
  useLayoutEffect(() => {
    document.title = named ? `${named} · IMPACT-CYCLE` : "IMPACT-CYCLE";
  }, [named]);
  return (
    <>
      <header id="header">
        <a class="home" href={link("")} title="All sessions">
          <img src="icon.svg" alt="" />
          <span>{title ? "Sessions" : "IMPACT-CYCLE"}</span>
        </a>
        {title && (
          <strong class="video" title={title}>
            {title}
          </strong>
        )}
        {place !== undefined && <Places place={place} />}
        {controls}
        {controls && <NameButton />}
        {controls && <Button label="Keys" hotkey="?" kind="quiet" run={showKeys} />}
      </header>
      <div id="banner" role="status">
        {trouble ? <p>{sentence(trouble)}. Trying again…</p> : banner}
      </div>
      <main id="view">{children}</main>
      <Toasts />
    </>
  );
}

function Places({ place }: { place: string }) {
  const visit = (owner: string) => (route.value.owner === owner && !route.value.view) || go(owner);
  useKeys(
    () =>
      PLACES.map(({ owner, title, key }) => ({
        keys: [key],
        help: `Go to ${title}`,
        run: () => visit(owner),
      })),
    "shell",
  );
  return (
    <nav>
      {PLACES.map(({ owner, title, key }) => (
        <a
          key={owner}
          href={link(owner)}
          title={`Key: ${key}`}
          aria-current={owner === place ? "page" : undefined}
        >
          {title}
        </a>
      ))}
    </nav>
  );
}

function NameButton() {
  // If this fails, the first edit asks again.
  useLayoutEffect(() => void knownName().catch(() => {}), []);
  const label = name.value || "Your name";
  return <Button label={label} kind="quiet" title="Your name in the log" run={() => askName()} />;
}

export function Activity({ offline, work }: { offline: boolean; work?: string }) {
  return (
    <span id="activity" class={classes((work || unsaved.value) && "busy")}>
      {unsaved.value ? "Saving…" : offline ? "Offline" : (work ?? "All saved")}
    </span>
  );
}

export function UndoButton(props: { run: () => void; summary?: string }) {
  const { run, summary } = props;
  useKeys(() => [{ keys: ["U", "Ctrl Z"], help: "Undo", run }], "shell");
  const title = summary && `Take back: ${summary}`;
  return <Button label="Undo" hotkey="U" run={run} disabled={!summary} title={title} />;
}

export function NotFound({ text }: { text: string }) {
  return (
    <Shell>
      <div class="rest">
        <h1>{sentence(text)}</h1>
        <p>
          Check the address, or go to <a href={link("")}>the list of sessions</a>.
        </p>
      </div>
    </Shell>
  );
}

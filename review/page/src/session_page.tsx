// One session: its three views, and the controls that they share.

import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { poll } from "./api/reading";
import type { Overview } from "./api/types";
import { askMemory } from "./asking";
import { chooseExport } from "./exporting";
import { HistoryView } from "./history_view";
import { MemoryView } from "./memory/memory_view";
import { QuestionsView } from "./questions/questions_view";
import { Queue } from "./questions/queue";
import { errorsLeft, offerSpotCheck } from "./questions/spot_check";
import { Activity, NotFound, Shell, UndoButton } from "./shell";
import { go, link, type Route, settleOn } from "./state/address";
import { undo } from "./state/editing";
import { ownEdits } from "./state/own_edits";
import { type Session, sessionFor } from "./state/session";
import { Button } from "./ui/button";
import { useOwned } from "./ui/hooks";
import { useKeys } from "./ui/keys";
import { Progress } from "./ui/parts";
import { complain } from "./ui/toasts";
import { counted } from "./ui/words";

const VIEWS = [
  { name: "questions", title: "Questions", key: "Q" },
  { name: "memory", title: "Memory", key: "W" },
  { name: "history", title: "History", key: "E" },
];

export function SessionPage({ owner, view, visit }: Route) {
  const session = sessionFor(owner);
  const [overview, film] = [session.overview.value, session.setting.value?.film];
  const queue = useSignal<Queue | null>(null);
  useLayoutEffect(() => poll(session.refresh), [session]);

  // The address may hold only the start of the id, and no view.
  const id = overview?.status.session;
  const usual = film && (overview?.status.state === "done" ? "memory" : "questions");
  useLayoutEffect(() => {
    if (id && (id !== owner || (!view && usual))) settleOn(id, view || (usual ?? ""));
  }, [id, owner, view, usual]);

  if (session.missing.value) return <NotFound text={session.trouble.value ?? ""} />;
  if (view && !VIEWS.some(({ name }) => name === view))
    return <NotFound text={`a session has no view “${view}”`} />;
  const ready = film && view && id === owner;
  const takeBack = () => (queue.value ? queue.value.undo() : undo(session));
  return (
    <Shell
      title={overview?.name}
      controls={overview && <Controls {...{ session, overview, view, takeBack }} />}
      trouble={session.trouble.value ?? queue.value?.trouble.value}
      banner={overview && <Banner session={session} overview={overview} />}
    >
      {!ready && <p class="nothing">{overview ? "Reading the video…" : "Opening…"}</p>}
      {ready && view === "questions" && <Questions key={visit} session={session} handle={queue} />}
      {ready && view === "memory" && <MemoryView key={visit} session={session} film={film} />}
      {ready && view === "history" && <HistoryView key={visit} session={session} />}
    </Shell>
  );
}

function Questions({ session, handle }: { session: Session; handle: Signal<Queue | null> }) {
  const queue = useOwned(() => new Queue(session));
  useLayoutEffect(() => {
    handle.value = queue;
    return () => {
      if (handle.value === queue) handle.value = null;
    };
  }, [queue, handle]);
  return <QuestionsView queue={queue} />;
}

interface Props {
  session: Session;
  overview: Overview;
}

function Controls({
  session,
  overview,
  view,
  takeBack,
}: Props & { view: string; takeBack(): void }) {
  const { status } = overview;
  const tools = {
    K: { help: "Ask the memory", run: () => askMemory(session) },
    P: { help: "Errors left, and spot check", run: () => offerSpotCheck(session) },
    D: { help: "Export", run: () => chooseExport(session) },
  };
  useKeys(
    () => [
      ...VIEWS.map(({ name, title, key }) => ({
        keys: [key],
        help: `Go to ${title}`,
        run: () => name === view || go(session.id, name),
      })),
      ...Object.entries(tools).map(([key, tool]) => ({ keys: [key], ...tool })),
    ],
    "shell",
  );
  return (
    <>
      <nav>
        {VIEWS.map(({ name, title, key }) => (
          <a
            key={name}
            href={link(session.id, name)}
            title={`Key: ${key}`}
            aria-current={name === view ? "page" : undefined}
          >
            {title}
            {name === "questions" && status.questions > 0 && (
              <b>{status.questions.toLocaleString()}</b>
            )}
          </a>
        ))}
      </nav>
      <Activity offline={Boolean(session.trouble.value)} work={workOf(overview)} />
      <Progress status={status} />
      <Button
        label={errorsLeft(status)}
        hotkey="P"
        kind="quiet"
        title={tools.P.help}
        run={tools.P.run}
      />
      <Button label="Ask" hotkey="K" title={tools.K.help} run={tools.K.run} />
      <UndoButton
        run={takeBack}
        summary={(ownEdits.latest(session.id) ?? overview.undo)?.summary}
      />
      <Button label="Export" hotkey="D" disabled={!status.revision} run={tools.D.run} />
    </>
  );
}

function workOf({ status, activity, built, checking }: Overview): string | undefined {
  if (status.state !== "running") return undefined;
  if (status.queued) return "Waiting for a worker";
  if (!built) return "Building the memory";
  return activity ?? `Checking ${checking ? counted(checking, "claim") : "the tracks"}`;
}

function Banner({ session, overview: { status } }: Props) {
  if (status.superseded_by)
    return (
      <p>
        This video was run again with other annotations.
        <Button label="Open the newer session" run={() => go(status.superseded_by ?? "")} />
      </p>
    );
  if (!session.stopped.value) return null;
  return (
    <p>
      The agents are not running: {status.error}. Nothing is lost.
      <Button label="Resume" run={() => session.resume().catch(complain)} />
    </p>
  );
}

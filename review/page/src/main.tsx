// The page's entry: which part of it the address names.

import "./styles/base.css";
import "./styles/shell.css";
import "./styles/lists.css";
import "./styles/claims.css";
import "./styles/questions.css";
import "./styles/memory.css";
import "./styles/masks.css";
import "./styles/graph.css";
import "./styles/timeline.css";
import "./styles/dataset.css";

import { render } from "preact";
import { ClaimsPage } from "./dataset/claims_view";
import { ClassesPage } from "./dataset/classes_view";
import { GridPage } from "./dataset/grid_view";
import { ReportPage } from "./dataset/report_view";
import { QuestionsView } from "./questions/questions_view";
import { Queue } from "./questions/queue";
import { SessionPage } from "./session_page";
import { SessionsView } from "./sessions_view";
import { Activity, Shell, UndoButton } from "./shell";
import { CLAIMS, CLASSES, GRID, ONE_QUEUE, REPORT, route, SAMPLE } from "./state/address";
import { ownEdits } from "./state/own_edits";
import { useOwned } from "./ui/hooks";

function OneQueuePage() {
  const queue = useOwned(() => new Queue());
  const controls = (
    <>
      <Activity offline={Boolean(queue.trouble.value)} />
      <UndoButton run={() => queue.undo()} summary={ownEdits.latest()?.summary} />
    </>
  );
  return (
    <Shell place={ONE_QUEUE} controls={controls} trouble={queue.trouble.value}>
      <QuestionsView queue={queue} />
    </Shell>
  );
}

function Page() {
  const { owner, view, visit } = route.value;
  if (owner === ONE_QUEUE) return <OneQueuePage key={visit} />;
  if (owner === GRID) return <GridPage key={visit} sample={view === SAMPLE} />;
  if (owner === REPORT) return <ReportPage key={visit} />;
  if (owner === CLAIMS) return <ClaimsPage key={visit} />;
  if (owner === CLASSES) return <ClassesPage key={visit} />;
  if (owner) return <SessionPage key={owner} {...route.value} />;
  return (
    <Shell place="">
      <SessionsView />
    </Shell>
  );
}

document.body.replaceChildren();
render(<Page />, document.body);

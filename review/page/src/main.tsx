// The page's entry: which part of it the address names.

import "./styles/base.css";
import "./styles/shell.css";
import "./styles/lists.css";
import "./styles/claims.css";
import "./styles/questions.css";
import "./styles/memory.css";
import "./styles/graph.css";
import "./styles/timeline.css";

import { render } from "preact";
import { QuestionsView } from "./questions/questions_view";
import { Queue } from "./questions/queue";
import { SessionPage } from "./session_page";
import { SessionsView } from "./sessions_view";
import { Activity, Shell, UndoButton } from "./shell";
import { ONE_QUEUE, route } from "./state/address";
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
    <Shell title="All questions" controls={controls} trouble={queue.trouble.value}>
      <QuestionsView queue={queue} />
    </Shell>
  );
}

function Page() {
  const { owner, visit } = route.value;
  if (owner === ONE_QUEUE) return <OneQueuePage key={visit} />;
  if (owner) return <SessionPage key={owner} {...route.value} />;
  return (
    <Shell>
      <SessionsView />
    </Shell>
  );
}

document.body.replaceChildren();
render(<Page />, document.body);
